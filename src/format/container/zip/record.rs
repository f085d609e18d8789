//! Parses the records of a zip archive, such as its central directory. The byte offsets here are those in PKWARE's
//! APPNOTE.TXT 6.3.

use std::io::Read;
use std::ops::Range;

use crate::codec::source::Source;
use crate::format::container::{ContainerError, Result, Unchecked};

pub(super) const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
pub(super) const CENTRAL_SIGNATURE: &[u8] = b"PK\x01\x02";
pub(super) const END_SIGNATURE: &[u8] = b"PK\x05\x06";
pub(super) const END64_SIGNATURE: &[u8] = b"PK\x06\x06";
pub(super) const LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
pub(super) const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";

pub(super) const LOCAL_LEN: usize = 30;
pub(super) const CENTRAL_LEN: usize = 46;
pub(super) const END_LEN: usize = 22;
pub(super) const END64_LEN: usize = 56;
pub(super) const LOCATOR_LEN: usize = 20;

pub(super) const FLAG_ENCRYPTED: u16 = 1;
pub(super) const FLAG_DESCRIPTOR: u16 = 1 << 3;
pub(super) const FLAG_UTF8: u16 = 1 << 11;

pub(super) const EXTRA_ZIP64: u16 = 0x0001;
pub(super) const EXTRA_UNICODE_PATH: u16 = 0x7075;
pub(super) const EXTRA_UNICODE_COMMENT: u16 = 0x6375;

/// The system that made a member, in the upper byte of its version.
pub(super) const UNIX: u8 = 3;

/// A 32-bit field with this value stands for one in a Zip64 record.
pub(super) const IN_ZIP64: u64 = 0xFFFF_FFFF;

/// Reads the little-endian number at `range`.
pub(super) fn number(bytes: &[u8], range: Range<usize>) -> u64 {
    bytes[range].iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// Writes a little-endian number at `range`, or all ones if it does not fit.
pub(super) fn set_number(bytes: &mut [u8], range: Range<usize>, number: u64) {
    let len = range.len();
    let number = number.min(u64::MAX >> (64 - 8 * len));
    bytes[range].copy_from_slice(&number.to_le_bytes()[..len]);
}

/// Lists the extra fields: the identifier of each, and its range with the four bytes of its header.
pub(super) fn extra_fields(extra: &[u8]) -> impl Iterator<Item = (u16, Range<usize>)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let header = extra.get(next..next + 4)?;
        let range = next..next + 4 + number(header, 2..4) as usize;
        next = range.end;
        (range.end <= extra.len()).then(|| (number(header, 0..2) as u16, range))
    })
}

pub(super) fn extra_field(extra: &[u8], wanted: u16) -> Option<&[u8]> {
    extra_fields(extra).find(|(id, _)| *id == wanted).map(|(_, range)| &extra[range.start + 4..range.end])
}

/// Where the central directory is, as the records at the end of the archive say.
#[derive(Clone, Debug)]
pub(super) struct Directory {
    pub range: Range<u64>,
    pub count: u64,
    /// What is added to each recorded offset. It is the length of a prefix that the offsets do not count.
    pub base: u64,
    /// The offset of the Zip64 end record, if there is one.
    pub end64: Option<u64>,
    /// The offset of the end record.
    pub end: u64,
}

impl Directory {
    /// Finds the end record, which a comment and other bytes may follow.
    pub(super) fn find(source: &Source) -> Result<Option<Self>> {
        // Most archives have no comment, so the search starts with a short read.
        for reach in [END_LEN as u64, 2 << 16] {
            let start = source.len().saturating_sub(reach);
            let tail = source.read(start..source.len())?;
            for at in memchr::memmem::rfind_iter(&tail, END_SIGNATURE) {
                let Some(record) = tail.get(at..at + END_LEN) else { continue };
                if at + END_LEN + number(record, 20..22) as usize <= tail.len()
                    && let Some(directory) = Self::at(source, start + at as u64, record)?
                {
                    return Ok(Some(directory));
                }
            }
        }
        Ok(None)
    }

    fn at(source: &Source, end: u64, record: &[u8]) -> Result<Option<Self>> {
        let end64 = find_end64(source, end)?;
        let [disk, count, len, offset] = match &end64 {
            Some((_, record)) => [16..20, 32..40, 40..48, 48..56].map(|range| number(record, range)),
            None => [4..6, 10..12, 12..16, 16..20].map(|range| number(record, range)),
        };
        let end64 = end64.map(|(offset, _)| offset);
        let Some(latest_start) = end64.unwrap_or(end).checked_sub(len) else { return Ok(None) };
        if disk != 0 {
            return Err(ContainerError::unsupported("several volumes (a split archive)"));
        }
        for start in [latest_start, offset] {
            let is_directory = offset <= start
                && start <= latest_start
                && (len == 0 || source.read(start..start + 4)? == CENTRAL_SIGNATURE);
            if is_directory {
                return Ok(Some(Self { range: start..start + len, count, base: start - offset, end64, end }));
            }
        }
        // Version 2 of the Zip64 end record is only written for a directory that is encrypted.
        if let Some(end64) = end64
            && source.read(end64 + 14..end64 + 15)?.first() >= Some(&62)
        {
            return Err(ContainerError::Unchecked(Unchecked::Encrypted));
        }
        Ok(None)
    }
}

fn find_end64(source: &Source, end: u64) -> Result<Option<(u64, Vec<u8>)>> {
    let Some(locator_start) = end.checked_sub(LOCATOR_LEN as u64) else { return Ok(None) };
    let locator = source.read(locator_start..end)?;
    if locator.len() < LOCATOR_LEN || !locator.starts_with(LOCATOR_SIGNATURE) {
        return Ok(None);
    }
    // After a prefix the locator's offset is wrong, and the record is found by its usual length.
    let Some(usual_start) = locator_start.checked_sub(END64_LEN as u64) else { return Ok(None) };
    for start in [usual_start, number(&locator, 8..16).min(usual_start)] {
        let record = source.read(start..start + END64_LEN as u64)?;
        if record.len() == END64_LEN && record.starts_with(END64_SIGNATURE) {
            return Ok(Some((start, record)));
        }
    }
    Ok(None)
}

/// One member's record in the central directory.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub fixed: [u8; CENTRAL_LEN],
    pub name: Vec<u8>,
    pub extra: Vec<u8>,
    pub comment: Vec<u8>,
    pub len: u64,
    pub compressed_len: u64,
    /// The offset of the local header as it is recorded, without [`Directory::base`].
    pub offset: u64,
}

/// Where an entry's length, compressed length and offset are, in the order in which the Zip64 field holds them.
pub(super) const WIDE_FIELDS: [Range<usize>; 3] = [24..28, 20..24, 42..46];

impl Entry {
    /// Reads the rest of an entry whose first four bytes have been read.
    pub(super) fn read(directory: &mut impl Read) -> Result<Self> {
        let mut read = |buffer: &mut [u8]| {
            directory.read_exact(buffer).map_err(|error| match error.kind() {
                std::io::ErrorKind::UnexpectedEof => {
                    ContainerError::corrupt("the zip's directory ends inside an entry")
                }
                _ => error.into(),
            })
        };
        let mut fixed = [0; CENTRAL_LEN];
        fixed[..4].copy_from_slice(CENTRAL_SIGNATURE);
        read(&mut fixed[4..])?;
        let [mut name, mut extra, mut comment] = [28, 30, 32].map(|at| vec![0; number(&fixed, at..at + 2) as usize]);
        read(&mut name)?;
        read(&mut extra)?;
        read(&mut comment)?;
        let mut wide = extra_field(&extra, EXTRA_ZIP64).unwrap_or_default().chunks_exact(8);
        let [len, compressed_len, offset] = WIDE_FIELDS.map(|range| match number(&fixed, range) {
            IN_ZIP64 => wide.next().map_or(IN_ZIP64, |bytes| number(bytes, 0..8)),
            narrow => narrow,
        });
        Ok(Self { fixed, name, extra, comment, len, compressed_len, offset })
    }

    pub(super) fn flags(&self) -> u16 {
        number(&self.fixed, 8..10) as u16
    }

    pub(super) fn method(&self) -> u16 {
        number(&self.fixed, 10..12) as u16
    }

    pub(super) fn crc(&self) -> u32 {
        number(&self.fixed, 16..20) as u32
    }

    pub(super) fn is_encrypted(&self) -> bool {
        self.flags() & FLAG_ENCRYPTED != 0
    }

    pub(super) fn is_folder(&self) -> bool {
        self.len == 0 && self.name.ends_with(b"/")
    }

    /// Tests whether it is a symbolic link from Unix, whose content is its target.
    pub(super) fn is_link(&self) -> bool {
        const LONGEST_PATH: u64 = 4096;
        self.fixed[5] == UNIX && number(&self.fixed, 40..42) & 0o170_000 == 0o120_000 && self.len <= LONGEST_PATH
    }

    /// Returns the bytes of the name that readers use, and whether they are declared to be UTF-8.
    pub(super) fn effective_name(&self) -> (&[u8], bool) {
        self.effective(&self.name, EXTRA_UNICODE_PATH)
    }

    pub(super) fn effective_comment(&self) -> (&[u8], bool) {
        self.effective(&self.comment, EXTRA_UNICODE_COMMENT)
    }

    /// Info-ZIP's Unicode field replaces `raw` only while it still has the checksum of `raw`.
    fn effective<'a>(&'a self, raw: &'a [u8], field: u16) -> (&'a [u8], bool) {
        if self.flags() & FLAG_UTF8 != 0 {
            return (raw, true);
        }
        match extra_field(&self.extra, field) {
            Some([1, a, b, c, d, text @ ..]) if [*a, *b, *c, *d] == crc32fast::hash(raw).to_le_bytes() => {
                (if text.is_empty() { raw } else { text }, true)
            }
            _ => (raw, false),
        }
    }
}
