//! The simplest functions of the library: check or fix some bytes with the default settings.
//!
//! They are exported from the public modules `findings` and `repair`, and are shorthand for [`Options`].

use std::io::{self, Read, Write};

use super::options::Options;
use crate::analysis::findings::{Finding, Findings, Kind};
use crate::analysis::repair::Report;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};

/// Lists every finding in `bytes`, in order. Without an `encoding` it is detected, and binary data is read as UTF-8.
pub fn check(bytes: &[u8], encoding: Option<Encoding>) -> Vec<Finding> {
    let findings = Options::reading(encoding).check_input(Input::Seekable(Source::from_bytes(bytes)));
    // Reading from memory cannot fail.
    findings.into_iter().flatten().map_while(Result::ok).collect()
}

/// Like [`check`], for input of any size, in bounded memory.
///
/// ```
/// let reader = std::io::Cursor::new("job:\n\u{A0}\u{A0}name: nightly\n");
/// for finding in mojiscope::findings::check_reader(reader, None)? {
///     assert_eq!(finding?.kind().name(), "odd-space");
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check_reader(reader: impl Read + Send + 'static, encoding: Option<Encoding>) -> io::Result<Findings> {
    Options::reading(encoding).check_input(Input::stream(reader))
}

/// Returns the repaired text of `bytes`. Without an `encoding` it is detected, and binary data is read as UTF-8.
///
/// `also` may name the kinds that are repaired only on request: `Bom`, `Invisible`, `Bidi`, `OddSpace`, `Confusable`,
/// `NotNfc`, `Escaped` and `LineEndings`. Bytes that cannot be decoded become U+FFFD. So do those of an SQL dump's
/// BLOBs, which a string cannot hold: [`fix_reader`] keeps them.
pub fn fix(bytes: &[u8], encoding: Option<Encoding>, also: &[Kind]) -> String {
    let mut out = Vec::with_capacity(bytes.len());
    // Reading and writing memory cannot fail.
    let _ = fix_input(Input::Seekable(Source::from_bytes(bytes)), &mut out, encoding, also);
    String::from_utf8_lossy(&out).into_owned()
}

/// Like [`fix`], for input of any size, in bounded memory.
pub fn fix_reader(
    reader: impl Read + Send + 'static,
    mut writer: impl Write,
    encoding: Option<Encoding>,
    also: &[Kind],
) -> io::Result<Report> {
    fix_input(Input::stream(reader), &mut writer, encoding, also)
}

fn fix_input(input: Input, out: &mut impl Write, encoding: Option<Encoding>, also: &[Kind]) -> io::Result<Report> {
    Options::reading(encoding).also(also).fix_input(input, out, &mut |_, _| {})
}
