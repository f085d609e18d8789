//! Writes a zip archive with some names and members changed.
//!
//! The members need not lie in the order of the directory. So the first pass prepares a patch for each changed member, the
//! second copies the archive with the patches applied, and the third writes the directory with the new offsets.
//!
//! Ranges such as `8..10` are the offsets of fields in a header, as in PKWARE's APPNOTE.TXT, sections 4.3.7 and 4.3.12.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use super::record::{
    self, CENTRAL_LEN, END_LEN, END64_LEN, EXTRA_UNICODE_COMMENT, EXTRA_UNICODE_PATH, EXTRA_ZIP64, Entry,
    FLAG_DESCRIPTOR, FLAG_UTF8, IN_ZIP64, LOCAL_LEN, LOCATOR_LEN, WIDE_FIELDS, extra_field, extra_fields, number,
    set_number,
};
use super::{COMMENT, LINK_TARGET, NAME, Zip, member, value_id};
use crate::codec::source::Source;
use crate::format::container::{Changes, ContainerError, Log, LogReader, NewValue, Result, copy_range};

/// The versions of the specification that introduced Deflate and Zip64.
const DEFLATE_VERSION: u64 = 20;
const ZIP64_VERSION: u64 = 45;
/// The flags whose meaning depends on the compression method.
const METHOD_FLAGS: u16 = 0b110;

/// Replaces a range of the old archive with a range of the prepared bytes.
struct MemberPatch {
    old: Range<u64>,
    new: Range<u64>,
}

pub(super) fn write(zip: &Zip, changes: &Changes, out: &mut dyn Write) -> Result<()> {
    let mut prepared = Log::default();
    let mut new_entries = Log::default();
    let mut patches = Vec::new();
    let mut values = changes.values();
    let mut parts = changes.parts();
    zip.entries(&mut |index, mut entry| {
        let name = values.get(value_id(index, NAME))?;
        let comment = values.get(value_id(index, COMMENT))?;
        let target = values.get(value_id(index, LINK_TARGET))?.map(|target| Source::from_bytes(target.bytes));
        let content = parts.get(index)?.and_then(|part| part.content).or(target);
        if name.is_some() || comment.is_some() || content.is_some() {
            patches.push(prepare(zip, &mut entry, [name, comment], content, &mut prepared)?);
        }
        Ok(new_entries.push_bytes(&central_record(&entry)?[4..])?)
    })?;
    patches.sort_unstable_by_key(|patch| patch.old.start);

    let prepared = prepared.finish()?;
    let mut out = BufWriter::with_capacity(64 << 10, out);
    let mut copied = 0;
    let mut written = 0;
    for patch in &mut patches {
        copy_range(&zip.source, copied..patch.old.start, &mut out)?;
        copy_range(&prepared, patch.new.clone(), &mut out)?;
        written += patch.old.start - copied;
        // From here on, `new` says where the patch is in the new archive.
        patch.new = written..written + (patch.new.end - patch.new.start);
        written = patch.new.end;
        copied = patch.old.end;
    }
    copy_range(&zip.source, copied..zip.directory.range.start, &mut out)?;
    let moved = |offset: u64| match patches[..patches.partition_point(|patch| patch.old.end <= offset)].last() {
        Some(patch) => offset - patch.old.end + patch.new.end,
        None => offset,
    };

    let base = zip.directory.base;
    let mut new_entries = LogReader::new(&new_entries.finish()?);
    let mut directory_len = 0;
    while !new_entries.is_at_end()? {
        let mut entry = Entry::read(&mut new_entries.bytes()?.as_slice())?;
        entry.offset = moved(entry.offset + base) - base;
        let record = central_record(&entry)?;
        directory_len += record.len() as u64;
        out.write_all(&record)?;
    }
    write_end(zip, moved(zip.directory.range.start) - base, directory_len, &mut out)?;
    Ok(out.flush()?)
}

/// Makes the changes in `entry`, and appends the member's new local header and new content to `prepared`.
fn prepare(
    zip: &Zip,
    entry: &mut Entry,
    [name, comment]: [Option<NewValue>; 2],
    content: Option<Source>,
    prepared: &mut Log,
) -> Result<MemberPatch> {
    let start = entry.offset + zip.directory.base;
    let data = zip.data_range(entry)?;
    let mut header = zip.source.read(start..data.start)?;
    let mut extra = header.split_off(LOCAL_LEN + number(&header, 26..28) as usize);
    let mut local_name = header.split_off(LOCAL_LEN);
    let mut flags = entry.flags();
    let mut old_end = data.start;

    if name.is_some() || comment.is_some() {
        store_names_as_utf8(zip, entry, [name, comment], &mut extra);
        local_name.clone_from(&entry.name);
        flags |= FLAG_UTF8;
    }

    let mut compressed = Log::default();
    if let Some(content) = content {
        let is_wide = extra_field(&extra, EXTRA_ZIP64).is_some();
        old_end = data.end + descriptor_len(zip, entry, data.end..zip.end_limit(start), is_wide)?;
        let method = member::compress(entry.method(), &zip.source.slice(data), &content, &mut compressed)?;
        if method != entry.method() {
            // Readers refuse a member that asks for a later version than theirs, whatever its method.
            let version = if is_wide || extra_field(&entry.extra, EXTRA_ZIP64).is_some() {
                ZIP64_VERSION
            } else {
                DEFLATE_VERSION
            };
            set_number(&mut entry.fixed, 6..8, version);
            set_number(&mut header, 4..6, version);
        }
        flags &= !(FLAG_DESCRIPTOR | METHOD_FLAGS);
        entry.len = content.len();
        entry.compressed_len = compressed.len();
        let crc = checksum(&content)?;
        set_number(&mut entry.fixed, 10..12, method.into());
        set_number(&mut entry.fixed, 16..20, crc.into());
        set_number(&mut header, 8..10, method.into());
        set_number(&mut header, 14..18, crc.into());
        let is_wide = is_wide || entry.len.max(entry.compressed_len) >= IN_ZIP64;
        set_number(&mut header, 18..22, if is_wide { IN_ZIP64 } else { entry.compressed_len });
        set_number(&mut header, 22..26, if is_wide { IN_ZIP64 } else { entry.len });
        if is_wide {
            set_extra_field(
                &mut extra,
                EXTRA_ZIP64,
                [entry.len, entry.compressed_len].map(u64::to_le_bytes).as_flattened(),
            );
            header[4] = header[4].max(ZIP64_VERSION as u8);
        }
    }

    set_number(&mut entry.fixed, 8..10, flags.into());
    set_number(&mut header, 6..8, flags.into());
    set_length(&mut header, 26, &local_name)?;
    set_length(&mut header, 28, &extra)?;
    let new_start = prepared.len();
    prepared.write_all(&[header, local_name, extra].concat())?;
    let compressed = compressed.finish()?;
    copy_range(&compressed, 0..compressed.len(), prepared)?;
    Ok(MemberPatch { old: start..old_end, new: new_start..prepared.len() })
}

/// Sets the new name and comment of `entry`. One flag covers both, so the one that does not change becomes UTF-8 too.
fn store_names_as_utf8(
    zip: &Zip,
    entry: &mut Entry,
    [name, comment]: [Option<NewValue>; 2],
    local_extra: &mut Vec<u8>,
) {
    let in_utf8 = |new: Option<NewValue>, (old, is_utf8): (&[u8], bool)| match new {
        Some(new) => new.bytes,
        None if is_utf8 => old.to_vec(),
        None => zip.in_default.encoding.decode_lossy(old).into_bytes(),
    };
    entry.name = in_utf8(name, entry.effective_name());
    entry.comment = in_utf8(comment, entry.effective_comment());
    for extra in [&mut entry.extra, local_extra] {
        set_extra_field(extra, EXTRA_UNICODE_COMMENT, &[]);
        set_extra_field(extra, EXTRA_UNICODE_PATH, &[]);
        // Info-ZIP's unzip ignores the flag of a member from Windows that has no extra field at all.
        if extra.is_empty() && entry.fixed[5] != record::UNIX && entry.name.len() < 0xFF00 {
            let field = [&[1], &crc32fast::hash(&entry.name).to_le_bytes()[..], &entry.name].concat();
            set_extra_field(extra, EXTRA_UNICODE_PATH, &field);
        }
    }
}

fn checksum(content: &Source) -> io::Result<u32> {
    let mut writer = flate2::CrcWriter::new(io::sink());
    copy_range(content, 0..content.len(), &mut writer)?;
    Ok(writer.crc().sum())
}

/// Measures the data descriptor at the start of `gap`. Its signature is optional, and its lengths take four bytes or eight.
fn descriptor_len(zip: &Zip, entry: &Entry, gap: Range<u64>, is_wide: bool) -> Result<u64> {
    if entry.flags() & FLAG_DESCRIPTOR == 0 {
        return Ok(0);
    }
    let gap_len = gap.end - gap.start;
    let signature_len = if zip.source.read(gap.start..gap.start + 4)? == record::DESCRIPTOR_SIGNATURE { 4 } else { 0 };
    let is_wide = is_wide || gap_len == signature_len + 20;
    Ok(gap_len.min(signature_len + if is_wide { 20 } else { 12 }))
}

/// Replaces an extra field or adds it at the start. Empty `data` removes it.
fn set_extra_field(extra: &mut Vec<u8>, id: u16, data: &[u8]) {
    let old = extra_fields(extra).find(|(other, _)| *other == id).map_or(0..0, |(_, range)| range);
    let field = [&id.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat();
    extra.splice(old, if data.is_empty() { Vec::new() } else { field });
}

fn set_length(record: &mut [u8], at: usize, field: &[u8]) -> Result<()> {
    let len = u16::try_from(field.len()).map_err(|_| ContainerError::refused("a name would be too long for a zip"))?;
    set_number(record, at..at + 2, len.into());
    Ok(())
}

/// Serializes an entry. A number goes into the Zip64 field if it was there before, or no longer fits.
fn central_record(entry: &Entry) -> Result<Vec<u8>> {
    let mut record = Vec::with_capacity(CENTRAL_LEN + entry.name.len() + entry.extra.len() + entry.comment.len());
    record.extend(entry.fixed);
    let mut wide = Vec::new();
    for (range, value) in WIDE_FIELDS.into_iter().zip([entry.len, entry.compressed_len, entry.offset]) {
        let is_wide = number(&record, range.clone()) == IN_ZIP64 || value >= IN_ZIP64;
        set_number(&mut record, range, if is_wide { IN_ZIP64 } else { value });
        if is_wide {
            wide.extend(value.to_le_bytes());
        }
    }
    let mut extra = entry.extra.clone();
    if !extra_field(&extra, EXTRA_ZIP64).unwrap_or_default().starts_with(&wide) {
        set_extra_field(&mut extra, EXTRA_ZIP64, &wide);
        record[6] = record[6].max(ZIP64_VERSION as u8);
    }
    for (at, field) in [(28, &entry.name), (30, &extra), (32, &entry.comment)] {
        set_length(&mut record, at, field)?;
        record.extend(field);
    }
    Ok(record)
}

/// Writes the end records for a directory of `len` bytes at the recorded `offset`, then the comment and what follows it.
fn write_end(zip: &Zip, offset: u64, len: u64, out: &mut impl Write) -> Result<()> {
    let directory = &zip.directory;
    let gap = directory.range.end..directory.end64.unwrap_or(directory.end);
    copy_range(&zip.source, gap.clone(), out)?;
    if directory.end64.is_some() || offset.max(len) >= IN_ZIP64 {
        let mut record = [0; END64_LEN];
        record[..4].copy_from_slice(record::END64_SIGNATURE);
        let count = zip.starts.len() as u64;
        for (range, value) in [
            (4..12, END64_LEN as u64 - 12),
            (12..14, ZIP64_VERSION),
            (14..16, ZIP64_VERSION),
            (24..32, count),
            (32..40, count),
            (40..48, len),
            (48..56, offset),
        ] {
            set_number(&mut record, range, value);
        }
        let mut locator = [0; LOCATOR_LEN];
        locator[..4].copy_from_slice(record::LOCATOR_SIGNATURE);
        set_number(&mut locator, 8..16, offset + len + (gap.end - gap.start));
        set_number(&mut locator, 16..20, 1);
        out.write_all(&[&record[..], &locator].concat())?;
    }
    let mut end = zip.source.read(directory.end..zip.source.len())?;
    if end.len() < END_LEN {
        return Err(ContainerError::truncated("the zip archive"));
    }
    for (range, value) in [(12..16, len), (16..20, offset)] {
        if number(&end, range.clone()) != IN_ZIP64 {
            set_number(&mut end, range, value);
        }
    }
    Ok(out.write_all(&end)?)
}
