//! The mended text: UTF-8, with nothing changed but the faults.
//!
//! ```
//! use mojiscope::findings::Kind;
//! use mojiscope::repair::{fix, fix_reader};
//!
//! assert_eq!(fix("The depotâ€™s cafÃ©\r\n".as_bytes(), None, &[]), "The depot’s café\r\n");
//!
//! let (input, mut output) = (std::io::Cursor::new("ware\u{AD}house caf%C3%A9"), Vec::new());
//! let report = fix_reader(input, &mut output, None, &[Kind::Invisible, Kind::Escaped])?;
//! assert_eq!(output, "warehouse café".as_bytes());
//! assert_eq!((report.mended(Kind::Invisible), report.is_lossy()), (1, false));
//! # Ok::<(), std::io::Error>(())
//! ```

// Inside the crate, as in the inspector:
//
//     let plan = Plan { also: Kinds::of(&[Kind::Bom]), choices: vec![Choice { span: finding.span(), text }] };
//     let mut scan = Scan::of_text(&text, is_named, plan.scope());
//     let report = repair(&mut scan, &plan, &mut output, |batch| go_on(batch.end))?;     // None if it was stopped

mod editor;
mod report;
mod review;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Write};
use std::ops::Range;

pub use report::Report;
use review::Review;

use crate::detect::settle;
use crate::encoding::Encoding;
use crate::findings::{Batch, Finding, Kind, Kinds, Scan, Scope};
use crate::source::{Input, Source};

/// What is mended only on request.
pub(crate) const OPTIONAL: Kinds = {
    use Kind::{Bidi, Bom, Confusable, Escaped, Invisible, NotNfc, OddSpace};
    Kinds::of(&[Bom, Invisible, Bidi, OddSpace, Confusable, NotNfc, Escaped])
};

/// What is always mended, or reported where it cannot be.
const ALWAYS: Kinds = {
    use Kind::{Declaration, Lost, Malformed, Misaligned, MixedEncoding, Mojibake, StrayBom};
    Kinds::of(&[Malformed, Mojibake, MixedEncoding, Misaligned, Declaration, StrayBom, Lost])
};

/// The user's own answer to a finding. To keep the finding as it is, give its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub span: Range<u64>,
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    /// Those of the [`OPTIONAL`] kinds to mend too.
    pub also: Kinds,
    /// For mojibake.
    pub choices: Vec<Choice>,
}

impl Plan {
    /// What the scan has to look for.
    pub(crate) fn scope(&self) -> Scope {
        Scope { kinds: ALWAYS.and(self.also.within(OPTIONAL)), fits: None }
    }

    /// What is written for `finding`, if it is mended.
    pub(crate) fn remedy_for<'a>(&'a self, finding: &'a Finding) -> Option<&'a str> {
        let is_its = |choice: &&Choice| finding.kind() == Kind::Mojibake && choice.span == finding.span();
        self.choices.iter().find(is_its).map(|choice| choice.text.as_str()).or(finding.remedy())
    }
}

#[derive(Debug)]
pub(crate) enum Error {
    Read(io::Error),
    Write(io::Error),
}

impl From<Error> for io::Error {
    fn from((Error::Read(error) | Error::Write(error)): Error) -> Self {
        error
    }
}

/// Writes the mended text of a scan with the plan's scope. `go_on` sees each batch before it is written, and may stop
/// the repair, which then gives `None`.
pub(crate) fn repair(
    scan: &mut Scan,
    plan: &Plan,
    out: &mut impl Write,
    mut go_on: impl FnMut(&Batch<'_>) -> bool,
) -> Result<Option<Report>, Error> {
    let (mut review, mut report) = (Review::new(plan, out), Report::new(scan.encoding()));
    while let Some(batch) = scan.next_batch().map_err(Error::Read)? {
        if !go_on(&batch) {
            return Ok(None);
        }
        report.add(&batch, plan);
        let text = editor::mended_batch(&batch, plan, &mut report);
        review.push(&batch, &text, &mut report).map_err(Error::Write)?;
    }
    review.finish(&mut report).map_err(Error::Write)?;
    Ok(Some(report))
}

/// The mended text of `bytes`. Without an `encoding` it is detected, and binary data is read as UTF-8.
///
/// `also` may name the kinds that are mended only on request: `Bom`, `Invisible`, `Bidi`, `OddSpace`, `Confusable`,
/// `NotNfc` and `Escaped`. Bytes that cannot be decoded become U+FFFD.
pub fn fix(bytes: &[u8], encoding: Option<Encoding>, also: &[Kind]) -> String {
    let mut out = Vec::with_capacity(bytes.len());
    // Memory cannot fail to be read or written.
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
    let (input, encoding, detection) = settle(input, encoding)?;
    let plan = Plan { also: also.iter().copied().collect(), choices: Vec::new() };
    let mut scan = Scan::of_input(input, encoding, detection.as_ref(), plan.scope())?;
    Ok(repair(&mut scan, &plan, out, |_| true)?.unwrap_or_else(|| Report::new(encoding)))
}
