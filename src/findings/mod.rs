//! What is wrong with a text, where, and why.
//!
//! ```
//! use mojiscope::findings::{Kind, Severity, check};
//!
//! let findings = check("id,city\n1,Málaga\n2,NÃ®mes\n".as_bytes(), None);
//! let finding = &findings[0];
//! assert_eq!((finding.kind(), finding.severity()), (Kind::Mojibake, Severity::Error));
//! assert_eq!((finding.line(), finding.column(), finding.span()), (3, 4, 21..25));
//! assert_eq!(finding.remedy(), Some("î"));
//! assert!(finding.message().starts_with("UTF-8 read as windows-1252"));
//! ```

// Inside the crate, one `Scan` serves `check`, `fix` and the inspector:
//
//     let mut scan = Scan::of_text(&text, is_named, Scope::default());     // or of_text_from(&text, boundary, …)
//     let mut tally = Tally::default();
//     while let Some(batch) = scan.next_batch()? {        // 64 KiB at a time; to stop, just stop asking
//         progress(batch.end);
//         for finding in batch.findings {                 // in order of their offsets
//             tally.add(&finding);                        // tally.verdict(): "2 errors, 1 warning"
//             finding.headline(); finding.advice();       // message() is both
//             finding.text(); finding.remedy();           // as it reads, and as it should
//             finding.readings(); finding.doubt();        // for mojibake; all_readings() gives every alternative
//         }
//     }
//
// `bytes` turns a piece of the input into text, and finds what only the bytes show. `rules` judges that text. `wording`
// is the only place that knows how to say any of it.

mod bytes;
mod cause;
mod cut;
mod declaration;
mod examiner;
mod finding;
mod kind;
mod legacy;
mod rules;
mod scan;
mod tally;
#[cfg(test)]
pub(crate) mod tests;
mod wording;

use std::io::{self, Read};

pub(crate) use bytes::Window;
pub(crate) use cause::Target;
pub(crate) use examiner::{Examiner, Piece};
pub use finding::Finding;
pub(crate) use finding::Spot;
pub(crate) use kind::Kinds;
pub use kind::{Kind, Severity, UnknownKind};
pub(crate) use scan::{Batch, Scan, Scope};
pub(crate) use tally::Tally;

use crate::detect::settle;
use crate::encoding::Encoding;
use crate::source::{Input, Source};

/// Every finding in `bytes`, in order. Without an `encoding` it is detected, and binary data is read as UTF-8.
pub fn check(bytes: &[u8], encoding: Option<Encoding>) -> Vec<Finding> {
    let findings = Findings::of(Input::Seekable(Source::from_bytes(bytes)), encoding);
    // Memory cannot fail to be read.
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
    Findings::of(Input::stream(reader), encoding)
}

/// The findings of a reader, from [`check_reader`]. An error in reading is the last item.
pub struct Findings {
    scan: Option<Scan>,
    ready: std::vec::IntoIter<Finding>,
}

impl Findings {
    fn of(input: Input, encoding: Option<Encoding>) -> io::Result<Self> {
        let (input, encoding, detection) = settle(input, encoding)?;
        let scan = Scan::of_input(input, encoding, detection.as_ref(), Scope::default())?;
        Ok(Self { scan: Some(scan), ready: Default::default() })
    }
}

impl Iterator for Findings {
    type Item = io::Result<Finding>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            match self.scan.as_mut()?.next_batch() {
                Ok(batch) => self.ready = batch?.findings.into_iter(),
                Err(error) => {
                    self.scan = None;
                    return Some(Err(error));
                }
            }
        }
        self.ready.next().map(Ok)
    }
}

impl std::fmt::Debug for Findings {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Findings").finish_non_exhaustive()
    }
}
