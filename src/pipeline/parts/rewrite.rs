//! Writes a container with its planned changes, and verifies the result before it replaces anything.
//!
//! An [`Expectation`] records hashes of what each part and value should be afterwards. The new bytes are then opened
//! again as a container and compared with it. A mistake in a format's writer therefore cannot damage a file.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use super::OpenContainer;
use super::open::sidecar_path;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Output, ReplaceRefusal, Source, Stamp};
use crate::format::container::{
    Changes, Container, ContainerError, Correction, Log, LogReader, Opening, PartKind, Protection, Rebuilt, Result,
    Unchecked, copy_range,
};

/// How a part is compared with what it should be.
const BY_STORED_BYTES: u64 = 0;
const BY_DECODED_BYTES: u64 = 1;
const NOT_COMPARED: u64 = 2;

fn unverified(what: impl std::fmt::Display) -> ContainerError {
    ContainerError::Unverified(what.to_string())
}

impl OpenContainer {
    /// Returns the verified bytes of the container with `changes` made.
    pub(crate) fn rebuilt(&self, changes: &Changes) -> Result<(Source, Rebuilt)> {
        let mut log = Log::default();
        let rebuilt = self.rebuild(changes, &mut log)?;
        let source = log.finish()?;
        self.verify(changes, &rebuilt, &source)?;
        Ok((source, rebuilt))
    }

    /// Writes the container with `changes` made to `output`, and commits that. Nothing is written unless it verifies.
    ///
    /// If the output is the file at `path`, a sidecar file is written beside it.
    #[cfg(feature = "program")]
    pub(crate) fn write_copy(&self, changes: &Changes, mut output: Output, path: Option<&Path>) -> Result<Rebuilt> {
        let path = path.filter(|_| output.is_atomic());
        let changes = &Changes::clone(changes).allowing_sidecar(path.is_some());
        if !output.is_atomic() {
            let (source, rebuilt) = self.rebuilt(changes)?;
            copy_range(&source, 0..source.len(), &mut output)?;
            output.commit()?;
            return Ok(rebuilt);
        }
        let rebuilt = self.write_verified(changes, &mut output)?.0;
        let old_sidecar = self.file.sidecar.as_ref().map(|sidecar| &sidecar.bytes);
        let sidecar = self.prepare_sidecar(path, rebuilt.sidecar.as_ref().or(old_sidecar), true)?;
        output.commit()?;
        sidecar.map(Output::commit).transpose()?;
        Ok(rebuilt)
    }

    /// Makes `changes` in the container's own file. `force` replaces it even if it cannot keep its identity.
    pub(crate) fn replace(&self, changes: &Changes, force: bool) -> Result<Rebuilt> {
        let Some(path) = self.file.path.as_deref() else {
            return Err(ContainerError::refused("it is not a regular file"));
        };
        if changes.is_empty() {
            return Ok(Rebuilt::default());
        }
        self.check_protection()?;
        let changes = &Changes::clone(changes).allowing_sidecar(true);
        // A database is not replaced, so only this rule of replacement applies. The system would let root write to it.
        if self.is_database() && !force && path.metadata()?.permissions().readonly() {
            return Err(io::Error::from(ReplaceRefusal::ReadOnly).into());
        }
        if let Some(outcome) = self.update_in_place(changes) {
            return outcome;
        }
        let stamp = self.file.source.stamp_when_opened().or_else(|| Stamp::of(path));
        let mut output = Output::replace(path, stamp.ok_or(io::Error::from(io::ErrorKind::NotFound))?, force)?;
        let (rebuilt, new) = self.write_verified(changes, &mut output)?;
        let sidecar = self.prepare_sidecar(Some(path), rebuilt.sidecar.as_ref(), force)?;
        // If only the sidecar changes, or the format has declined every change, the file itself keeps its time.
        let old = &self.file.source;
        if new.len() != old.len() || checksum_of(&new)? != checksum_of(old)? {
            output.commit()?;
        }
        sidecar.map(Output::commit).transpose()?;
        Ok(rebuilt)
    }

    /// Tries `changes` on a copy, and returns the values that the format would decline, each with the reason.
    pub(super) fn declined_in_trial(&self, changes: &Changes) -> Result<Vec<(u64, &'static str)>> {
        Ok(self.rebuild(changes, &mut io::sink())?.declined)
    }

    pub(super) fn is_database(&self) -> bool {
        self.format.name == "sqlite"
    }

    fn update_in_place(&self, changes: &Changes) -> Option<Result<Rebuilt>> {
        if !self.is_database() {
            return None;
        }
        // The old values are gone once the update has begun, so both outcomes of each change are noted before.
        let expected = match Expectation::of(&*self.container, changes) {
            Ok(expected) => expected,
            Err(error) => return Some(Err(error)),
        };
        self.container.update_in_place(changes, &mut |new, rebuilt| expected.check(new, rebuilt))
    }

    fn check_protection(&self) -> Result<()> {
        match self.protection() {
            Some(Protection::Signed) => Err(ContainerError::Unchecked(Unchecked::Signed)),
            Some(Protection::ReadOnly(reason)) => Err(ContainerError::refused(reason)),
            None => Ok(()),
        }
    }

    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        // A database may have data in a journal beside it, which only its own format can copy.
        if changes.is_empty() && !self.is_database() {
            copy_range(&self.file.source, 0..self.file.source.len(), out)?;
            return Ok(Rebuilt::default());
        }
        if !changes.is_empty() {
            self.check_protection()?;
        }
        self.container.rebuild(changes, out)
    }

    /// Rebuilds the container in an atomic `output`, and returns the verified bytes.
    fn write_verified(&self, changes: &Changes, output: &mut Output) -> Result<(Rebuilt, Source)> {
        let rebuilt = self.rebuild(changes, output)?;
        let written = output.written()?.ok_or_else(|| unverified("the output cannot be read back"))?;
        self.verify(changes, &rebuilt, &written)?;
        Ok((rebuilt, written))
    }

    /// Writes the sidecar file of the container at `path`, but does not commit it.
    fn prepare_sidecar(&self, path: Option<&Path>, bytes: Option<&Vec<u8>>, force: bool) -> Result<Option<Output>> {
        let (Some(path), Some(extension), Some(bytes)) = (path, self.format.sidecar, bytes) else { return Ok(None) };
        let path = sidecar_path(path, extension);
        let mut output = match Stamp::of(&path) {
            Some(stamp) => Output::replace(&path, stamp, force)?,
            None => Output::create(&path)?,
        };
        output.write_all(bytes)?;
        Ok(Some(output))
    }

    fn verify(&self, changes: &Changes, rebuilt: &Rebuilt, new: &Source) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let expected = Expectation::of(&*self.container, changes)?;
        let old_sidecar = self.file.sidecar.as_ref().map(|sidecar| sidecar.bytes.as_slice());
        let sidecar = rebuilt.sidecar.as_deref().or(old_sidecar);
        match (self.format.open)(&Opening { source: new, name: &self.file.name, path: None, sidecar }) {
            Ok(Some(container)) => expected.check(&*container, rebuilt),
            Ok(None) => Err(unverified(format_args!("the result is no {}", self.format.title))),
            Err(error) => Err(unverified(error)),
        }
    }
}

/// What a container must hold once its changes are made.
struct Expectation {
    /// The sum of the hashes of the values, which does not depend on their order.
    values: u64,
    /// For each value that changes: its number, and what to add to the sum if the format declines the change.
    declined_values: Source,
    /// For each part: how it is compared, its checksum, and the hashes of its name and of its new label.
    parts: Source,
    compares_names: bool,
    fixed_checksum: u64,
}

fn hash_of(item: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}

fn hash_of_value(field: &str, bytes: &[u8], encoding: Encoding) -> u64 {
    match encoding.borrow_text(bytes).filter(|text| text.len() == bytes.len()) {
        Some(text) => hash_of((field, text)),
        None => hash_of((field, encoding.decode_lossy(bytes).as_str())),
    }
}

/// Combines the CRC-32 and the length of all that `reader` gives.
fn checksum(reader: impl io::Read, buffer_len: u64) -> io::Result<u64> {
    let (crc, len) = crc_of(reader, buffer_len)?;
    Ok(u64::from(crc.finalize()) ^ len.rotate_left(32))
}

fn crc_of(mut reader: impl io::Read, buffer_len: u64) -> io::Result<(crc32fast::Hasher, u64)> {
    let mut buffer = vec![0; buffer_len.clamp(1 << 10, 64 << 10) as usize];
    let mut crc = crc32fast::Hasher::new();
    let mut len = 0;
    loop {
        let count = crate::codec::source::read_once(&mut reader, &mut buffer)?;
        if count == 0 {
            return Ok((crc, len));
        }
        crc.update(&buffer[..count]);
        len += count as u64;
    }
}

/// Gives the same result as [`checksum`], on all cores.
fn checksum_of(source: &Source) -> io::Result<u64> {
    const PIECE_LEN: u64 = 1 << 20;
    let len = source.len();
    let starts = Vec::from_iter((0..len).step_by(PIECE_LEN as usize));
    let mut whole = crc32fast::Hasher::new();
    for piece in crate::codec::parallel::map(&starts, len as usize, &|start| {
        crc_of(source.reader(*start..len.min(start + PIECE_LEN)), len)
    }) {
        whole.combine(&piece?.0);
    }
    Ok(u64::from(whole.finalize()) ^ len.rotate_left(32))
}

/// Hashes what `encoding` makes of a sample of bytes. Two names of one encoding give the same hash.
fn hash_of_label(encoding: Option<Encoding>) -> u64 {
    hash_of(
        encoding.map(|encoding| encoding.decode_lossy(b"a\xA4\xA2\xB0\xC1\xC3\xA9\xD0\xE4\xF1\xFD\x82\xA0\x9C\x80")),
    )
}

impl Expectation {
    fn of(old: &dyn Container, changes: &Changes) -> Result<Self> {
        let mut values = 0u64;
        let mut declined_values = Log::default();
        let mut new_values = changes.values();
        old.values(&mut |value| {
            let label = changes.label.filter(|_| value.declared.correction == Correction::Relabel);
            let mut hash = hash_of_value(value.field, value.bytes, label.unwrap_or(value.declared.encoding));
            if let Some(new) = new_values.get(value.id)? {
                let new_hash = hash_of((value.field, new.text.as_str()));
                declined_values.push_number(value.id)?;
                declined_values.push_number(hash.wrapping_sub(new_hash))?;
                hash = new_hash;
            }
            values = values.wrapping_add(hash);
            Ok(())
        })?;

        let changes_values = changes.has_values() || changes.label.is_some();
        let mut parts = Log::default();
        let mut new_parts = changes.parts();
        old.parts(&mut |part| {
            let new = new_parts.get(part.id)?.unwrap_or_default();
            let (method, sum) = match &new.content {
                Some(content) => (BY_DECODED_BYTES, checksum_of(content)?),
                // Such a part holds the values, which are compared themselves.
                None if changes_values && matches!(part.kind, PartKind::Structure) => (NOT_COMPARED, 0),
                None => (BY_STORED_BYTES, checksum_of(part.content.stored())?),
            };
            let label = new.label.map(|label| hash_of_label(Some(label)));
            [method, sum, hash_of(&part.name), label.unwrap_or(0)]
                .into_iter()
                .try_for_each(|it| parts.push_number(it))?;
            Ok(())
        })?;
        Ok(Self {
            values,
            declined_values: declined_values.finish()?,
            parts: parts.finish()?,
            compares_names: !changes_values,
            fixed_checksum: old.fixed_checksum()?,
        })
    }

    fn check(&self, new: &dyn Container, rebuilt: &Rebuilt) -> Result<()> {
        let outcome = self.check_values(new, rebuilt).and_then(|()| self.check_parts(new)).and_then(|()| {
            let is_same = new.fixed_checksum()? == self.fixed_checksum;
            if is_same { Ok(()) } else { Err(unverified("something other than its text has changed")) }
        });
        outcome.map_err(|error| match error {
            ContainerError::Io(_) | ContainerError::Unverified(_) => error,
            other => unverified(other),
        })
    }

    fn check_values(&self, new: &dyn Container, rebuilt: &Rebuilt) -> Result<()> {
        let mut remaining = self.values;
        let mut changed = LogReader::new(&self.declined_values);
        while !rebuilt.declined.is_empty() && !changed.is_at_end()? {
            let id = changed.number()?;
            let correction = changed.number()?;
            if rebuilt.declined.binary_search_by_key(&id, |(id, _)| *id).is_ok() {
                remaining = remaining.wrapping_add(correction);
            }
        }
        new.values(&mut |value| {
            remaining = remaining.wrapping_sub(hash_of_value(value.field, value.bytes, value.declared.encoding));
            Ok(())
        })?;
        if remaining == 0 {
            Ok(())
        } else {
            Err(unverified("its names or values do not read back as they were planned"))
        }
    }

    fn check_parts(&self, new: &dyn Container) -> Result<()> {
        let mut expected = LogReader::new(&self.parts);
        new.parts(&mut |part| {
            if expected.is_at_end()? {
                return Err(unverified("it has gained a part"));
            }
            let [method, sum, name, label] =
                [expected.number()?, expected.number()?, expected.number()?, expected.number()?];
            let has_bytes = match method {
                BY_STORED_BYTES => checksum_of(part.content.stored())? == sum,
                BY_DECODED_BYTES => checksum(part.content.reader()?, part.content.stored().len())? == sum,
                _ => true,
            };
            let has_label = label == 0 || label == hash_of_label(part.declared.as_ref().map(|it| it.encoding));
            let has_name = !self.compares_names || name == hash_of(&part.name);
            match has_bytes && has_label && has_name {
                true => Ok(()),
                false => Err(unverified(format_args!("the part {} does not read back as it was planned", part.name))),
            }
        })?;
        if expected.is_at_end()? { Ok(()) } else { Err(unverified("it has lost a part")) }
    }
}
