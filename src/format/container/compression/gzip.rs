//! Reads and writes gzip files (RFC 1952) with the flate2 crate. A rewritten file keeps the name, time and comment in
//! its header.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::bufread::GzDecoder;

use crate::codec::source::Source;
use crate::format::container::{ContainerError, Result, copy_range};

const HAS_EXTRA_FIELD: u8 = 4;

/// Reads all the members of a file. Like gzip itself, it allows zeros after the last one.
pub(super) struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    pub(super) fn new(input: R) -> Self {
        Self(Some(GzDecoder::new(input)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 {
                return Ok(count);
            }
            let input = member.get_mut();
            while let zeros @ 1.. = input.fill_buf()?.iter().take_while(|byte| **byte == 0).count() {
                input.consume(zeros);
            }
            self.0 = match input.fill_buf()?.first() {
                None => None,
                Some(0x1F) => self.0.take().map(|member| GzDecoder::new(member.into_inner())),
                Some(_) => return Err(ContainerError::corrupt("other data follows the end of the gzip stream").into()),
            };
        }
        Ok(0)
    }
}

/// Tests whether the header belongs to BGZF or dictzip, which record the sizes of their blocks there.
pub(super) fn is_indexed(head: &[u8]) -> bool {
    head.get(3).is_some_and(|flags| flags & HAS_EXTRA_FIELD != 0) && matches!(head.get(12..14), Some(b"BC" | b"RA"))
}

/// Writes one member with the name, time, comment and level of the first member of `old`.
pub(super) fn encode(old: &Source, content: &Source, out: &mut dyn Write) -> Result<()> {
    let decoder = GzDecoder::new(BufReader::new(old.reader(0..old.len())));
    let header = decoder.header().ok_or_else(|| ContainerError::corrupt("the gzip header cannot be read"))?;
    let mut builder = flate2::GzBuilder::new().mtime(header.mtime()).operating_system(header.operating_system());
    if let Some(name) = header.filename() {
        builder = builder.filename(name);
    }
    if let Some(comment) = header.comment() {
        builder = builder.comment(comment);
    }
    if let Some(extra) = header.extra() {
        builder = builder.extra(extra);
    }
    let level = match old.read(8..9)?[..] {
        [2] => flate2::Compression::best(),
        [4] => flate2::Compression::fast(),
        _ => flate2::Compression::default(),
    };
    let mut encoder = builder.write(out, level);
    copy_range(content, 0..content.len(), &mut encoder)?;
    encoder.finish()?;
    Ok(())
}
