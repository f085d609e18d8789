//! The library's counterpart to the options of `check` and `fix`.

use std::io::{self, Read, Write};
use std::ops::Range;

use super::parts::PartOptions;
use super::{Mode, RepairRequest, TextInput};
use crate::analysis::findings::{Batch, Findings, Kind, Kinds, RepairPolicy, Scope, Target};
use crate::analysis::language::Languages;
use crate::analysis::mojibake::Chain;
use crate::analysis::repair::{Plan, Report};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::codec::unicode::safe_excerpt;
use crate::format::syntax::Syntax;

/// Says how to check or repair a text. Each method is named after the flag that does the same.
///
/// ```
/// use mojiscope::Options;
/// use mojiscope::findings::Kind;
///
/// let repaired = Options::default().also(&[Kind::Invisible]).fix_str("the cafÃ© in the ware\u{AD}house");
/// assert_eq!(repaired.text, "the café in the warehouse");
/// let edit = &repaired.edits[0];
/// assert_eq!((edit.span.clone(), &*edit.text, edit.is_sure, edit.lost), (7..11, "é", true, 0));
///
/// let hungarian = Options::default().undo(&[("cp1250".parse()?, "cp1252".parse()?)])?;
/// assert_eq!(hungarian.fix_str("Erdõs").text, "Erdős");
///
/// let json = String::from(r#"{"price": "5 €"}"#);
/// let options = Options::default().syntax("json")?.languages(&["de"])?.fits("latin1".parse()?);
/// assert_eq!(options.check(json.as_bytes())?.next().unwrap()?.kind(), Kind::Unencodable);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    encoding: Option<Encoding>,
    only: Option<Kinds>,
    also: Kinds,
    ignored: Kinds,
    takes_unsure: bool,
    /// Whether binary data is read as UTF-8, as by the functions in `findings` and `repair`. Otherwise it is refused.
    takes_binary: bool,
    /// What the user has said about the input. Its kinds are not used: the fields above decide them.
    scope: Scope,
}

/// A value that an option cannot take. Its message is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadOption(String);

/// The result of [`Options::fix_str`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repaired {
    /// The repaired text.
    pub text: String,
    /// The edits that were made and those that are only offered, in order.
    pub edits: Vec<Edit>,
    /// The totals, and whether text is missing.
    pub report: Report,
}

/// A change to one span of a string.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// Its range in the bytes of the original string.
    pub span: Range<usize>,
    /// What is wrong there.
    pub kind: Kind,
    /// What takes its place.
    pub text: String,
    /// Whether the text proves it. If not, it is only offered, and made only with [`Options::unsure`].
    pub is_sure: bool,
    /// In how many places `text` has U+FFFD for something that an earlier program destroyed.
    pub lost: usize,
}

impl Options {
    /// Reads the input in `encoding`. Otherwise it is detected, and binary data is refused with [`io::ErrorKind::InvalidData`].
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// Finds and repairs only these kinds.
    pub fn only(self, kinds: &[Kind]) -> Self {
        Self { only: Some(Kinds::of(kinds)), ..self }
    }

    /// Also repairs these kinds, which are otherwise only reported.
    pub fn also(self, kinds: &[Kind]) -> Self {
        Self { also: self.also.union(Kinds::of(kinds).within(Kinds::with_policy(RepairPolicy::OnRequest))), ..self }
    }

    /// Neither reports nor repairs these kinds.
    pub fn ignore(self, kinds: &[Kind]) -> Self {
        Self { ignored: self.ignored.union(Kinds::of(kinds)), ..self }
    }

    /// Also makes the repairs that would only be offered.
    pub fn unsure(self) -> Self {
        Self { takes_unsure: true, ..self }
    }

    /// Finds the characters that `target` cannot hold.
    pub fn fits(mut self, target: Encoding) -> Self {
        self.scope.fits = Some(Target(target));
        self
    }

    /// Undoes this chain wherever that is exact, and tries no other. Each layer is the encoding that the text was written
    /// in and the one that it was read in, in the order in which that happened.
    pub fn undo(mut self, layers: &[(Encoding, Encoding)]) -> Result<Self, BadOption> {
        self.scope.undo = Some(Chain::named(layers).map_err(BadOption)?);
        Ok(self)
    }

    /// Takes the input as `text`, `csv`, `json`, `sql`, `xml`, `html` or `mail`. Otherwise the syntax is detected.
    pub fn syntax(mut self, name: &str) -> Result<Self, BadOption> {
        let unknown = || BadOption(format!("unknown syntax '{}'", safe_excerpt(name, 40)));
        self.scope.syntax =
            Some(Syntax::names().find(|it| it.eq_ignore_ascii_case(name)).map(Syntax::named).ok_or_else(unknown)?);
        Ok(self)
    }

    /// Expects these languages, by their ISO 639-1 codes.
    pub fn languages(mut self, codes: &[&str]) -> Result<Self, BadOption> {
        self.scope.languages = Languages::named(codes).map_err(|error| BadOption(error.to_string()))?;
        Ok(self)
    }

    /// Returns the findings of `reader`.
    ///
    /// It is first read to its end, so it may be borrowed. An input of more than 4 MiB is held in a temporary file.
    pub fn check(&self, reader: impl Read) -> io::Result<Findings> {
        self.check_input(Input::Seekable(Source::copy_of(reader)?))
    }

    /// Writes the repaired text of `reader`, which is read as by [`Self::check`].
    pub fn fix(&self, reader: impl Read, mut writer: impl Write) -> io::Result<Report> {
        self.fix_input(Input::Seekable(Source::copy_of(reader)?), &mut writer, &mut |_, _| {})
    }

    /// Repairs one string, and lists the edits.
    pub fn fix_str(&self, text: &str) -> Repaired {
        let input = Input::Seekable(Source::from_bytes(text.as_bytes()));
        let mut bytes = Vec::new();
        let mut edits = Vec::new();
        let report = self.clone().encoding(Encoding::UTF_8).fix_input(input, &mut bytes, &mut |batch, plan| {
            let wanted = batch.findings.iter().filter(|finding| plan.kinds.has(finding.kind()));
            edits.extend(wanted.filter_map(|finding| {
                let text = finding.offer()?.into();
                let span = finding.span().start as usize..finding.span().end as usize;
                let lost =
                    finding.readings().first().map_or(usize::from(finding.is_lossy()), |best| best.holes().count());
                Some(Edit { span, kind: finding.kind(), text, is_sure: finding.is_sure(), lost })
            }));
        });
        Repaired {
            text: String::from_utf8_lossy(&bytes).into_owned(),
            edits,
            report: report.expect("memory can be read and written"),
        }
    }

    pub(crate) fn reading(encoding: Option<Encoding>) -> Self {
        Self { encoding, takes_binary: true, ..Self::default() }
    }

    fn open(&self, input: Input) -> io::Result<TextInput> {
        let text = TextInput::open(String::new(), input, self.encoding, self.scope.languages)?;
        match text.binary_evidence().filter(|_| !self.takes_binary) {
            Some(evidence) => {
                Err(io::Error::new(io::ErrorKind::InvalidData, format!("it is binary, since {evidence}")))
            }
            None => Ok(text),
        }
    }

    pub(super) fn part_options(&self) -> PartOptions {
        PartOptions::new(self.encoding, self.scope.languages)
    }

    /// Returns what a check looks for, and the kinds that it does not report.
    pub(super) fn check_scope(&self) -> (Scope, Kinds) {
        let kinds = self.only.unwrap_or(Kinds::ALL).union(Kinds::of(&[Kind::Unencodable]));
        (Scope { kinds, ..self.scope.clone() }, self.ignored)
    }

    /// Tests whether the caller has named `kind` as one to repair.
    pub(super) fn requests(&self, kind: Kind) -> bool {
        self.only.unwrap_or_default().union(self.also).has(kind)
    }

    pub(super) fn repair_request(&self, mode: Mode) -> RepairRequest {
        let mut plan =
            Plan::of_kinds(self.only.unwrap_or(Plan::default().kinds).union(self.also).without(self.ignored));
        plan.takes_unsure = self.takes_unsure;
        let mut request = RepairRequest::new(plan, mode);
        request.scope = Scope { kinds: request.scope.kinds, ..self.scope.clone() };
        request
    }

    pub(crate) fn check_input(&self, input: Input) -> io::Result<Findings> {
        let (scope, ignored) = self.check_scope();
        Ok(Findings::of(super::scan(self.open(input)?, &scope)?, ignored))
    }

    pub(crate) fn fix_input(
        &self,
        input: Input,
        out: &mut dyn Write,
        watch: &mut dyn FnMut(&Batch<'_>, &Plan),
    ) -> io::Result<Report> {
        let request = self.repair_request(Mode::Copy);
        let outcome = super::repair(self.open(input)?, &request, &mut |part| out.write_all(part.new), &mut |batch| {
            watch(batch, &request.plan);
            true
        })?;
        out.flush().map(|()| outcome.report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_says_what_was_lost() {
        let repaired = Options::default().fix_str("He said â€œthe cafÃ© is closedâ€\u{FFFD} today");
        assert_eq!(repaired.text, "He said “the café is closed\u{FFFD} today");
        assert_eq!((repaired.edits.iter().map(|edit| edit.lost).sum::<usize>(), repaired.report.is_lossy()), (1, true));
    }

    #[test]
    fn a_borrowed_reader_may_be_longer_than_memory_is_spent_on() {
        let text = "plain line\n".repeat(400_000) + "Un cafÃ© crÃ¨me\n";
        let mut out = Vec::new();
        let report = Options::default().fix(text.as_bytes(), &mut out).unwrap();
        assert!(out.ends_with("line\nUn café crème\n".as_bytes()) && out.len() == text.len() - 4);
        assert_eq!(report.mended(Kind::Mojibake), 1);
        assert_eq!(
            Options::default().ignore(&[Kind::Mojibake]).check("Un cafÃ© crÃ¨me".as_bytes()).unwrap().count(),
            0
        );
    }

    #[test]
    fn binary_data_is_refused_unless_its_encoding_is_named() {
        let picture = &b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\xFF"[..];
        let mut out = Vec::new();
        let error = Options::default().fix(picture, &mut out).unwrap_err();
        assert_eq!((error.kind(), out.len()), (io::ErrorKind::InvalidData, 0));
        assert!(Options::default().encoding(Encoding::UTF_8).fix(picture, &mut out).unwrap().has_changes());
    }

    #[test]
    fn a_bad_value_is_named() {
        let options = Options::default;
        let utf8 = Encoding::UTF_8;
        let errors = [
            options().syntax("yaml"),
            options().languages(&["xx"]),
            options().undo(&[(utf8, utf8)]),
            options().undo(&[]),
        ];
        for (error, words) in errors.into_iter().zip(["'yaml'", "'xx'", "changes nothing", "at most 4 layers"]) {
            assert!(error.unwrap_err().to_string().contains(words));
        }
    }
}
