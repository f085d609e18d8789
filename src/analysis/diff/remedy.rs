//! Works out the `fix` or `convert` command that would remove a difference, which `diff` suggests under it.

use super::cause::{DiffCause, LineEnd, Which};
use super::difference::Difference;
use super::summary::DiffSummary;
use crate::analysis::findings::Kind;
use crate::analysis::repair;
use crate::codec::encoding::Encoding;
use crate::format::readers::Mistake;

/// A mojiscope command to run on one input. It contains no text from the inputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DiffRemedy {
    pub command: &'static str,
    pub input: Which,
    pub options: String,
}

impl DiffSummary {
    /// Returns the command that stores B in the way A is stored, or the reverse if only B is UTF-8.
    ///
    /// There is none if the input to be imitated mixes line endings or lacks the final one.
    pub(crate) fn storage_remedy(&self) -> Option<DiffRemedy> {
        let encodings = [self.outcome.encodings[0]?, self.outcome.encodings[1]?];
        let model = usize::from(!encodings[0].is_unicode() && encodings[1] == Encoding::UTF_8);
        let [to, from] = [encodings[model], encodings[1 - model]];
        let mut options = format!("-f {from} -t {to}");
        let mut line_end = None;
        for (cause, _) in &self.outcome.storage {
            match cause {
                DiffCause::StrayBytes(which, _) => {
                    return Some(DiffRemedy { command: "fix", input: *which, options: String::new() });
                }
                DiffCause::LineEnds(ends) if line_end.is_none_or(|end| end == ends[model]) => {
                    line_end = Some(ends[model])
                }
                DiffCause::Encoding { is_same: false } | DiffCause::Bom(_) => {}
                _ => return None,
            }
        }
        options += match [self.outcome.has_bom[model], self.outcome.has_bom[1 - model]] {
            [true, _] => " --bom add",
            [false, true] => " --bom strip",
            [false, false] => "",
        };
        options += match line_end {
            None => "",
            Some(LineEnd::Lf) => " --eol lf",
            Some(LineEnd::CrLf) => " --eol crlf",
            Some(_) => return None,
        };
        (!self.outcome.storage.is_empty()).then_some(DiffRemedy { command: "convert", input: 1 - model, options })
    }
}

impl Difference {
    /// Returns the command that repairs this difference. A `fix` of one kind is suggested only if it works on this
    /// line.
    pub(crate) fn remedy(&self) -> Option<DiffRemedy> {
        let fix = |input: Which, options: String| {
            let encoding = self.encodings[input];
            let named = if encoding == Encoding::UTF_8 { String::new() } else { format!("-e {encoding} ") };
            DiffRemedy { command: "fix", input, options: named + &options }
        };
        let kind = match &self.cause {
            DiffCause::Mojibake { fits, .. } if fits[0].chain.is_exact() => {
                return Some(fix(fits[0].garbled, format!("--undo {}", fits[0].chain.argument())));
            }
            DiffCause::Normalization { is_canonical: true } => Kind::NotNfc,
            DiffCause::Invisible => Kind::Invisible,
            DiffCause::Space => Kind::OddSpace,
            DiffCause::Confusable => Kind::Confusable,
            DiffCause::Escapes(_) => Kind::Escaped,
            DiffCause::Mojibake { .. } => Kind::Mojibake,
            _ => return None,
        };
        // Both texts get the same context, so that other differences on the line do not count.
        let repairs = |which: &Which| {
            let own = &self.places[*which];
            let other = &self.places[1 - which];
            let repaired = |text: &str| repair::repair_string(&[&own.before, text, &own.after].concat(), &[kind]);
            let unrepaired = repair::repair_string(&[&*own.before, &own.text, &own.after].concat(), &[]);
            let result = repaired(&own.text);
            let wanted = repaired(&other.text);
            result == wanted && result.contains(&other.text) && (kind == Kind::Mojibake || result != unrepaired)
        };
        [1, 0].into_iter().find(repairs).map(|which| fix(which, format!("--only {kind}")))
    }
}

impl Difference {
    /// Returns the input that an earlier program damaged here, and that program's mistake.
    pub(crate) fn mistake(&self) -> Option<(Which, Mistake)> {
        match &self.cause {
            DiffCause::Mojibake { fits, .. } => {
                let first = fits[0].chain.layers().first()?;
                Some((fits[0].garbled, Mistake::Misread { written: first.written, read: first.read }))
            }
            DiffCause::Lost(which) if self.places[*which].text.contains(char::REPLACEMENT_CHARACTER) => {
                let written = self.encodings[1 - which];
                let misread = Mistake::Misread { written, read: Encoding::UTF_8 };
                Some((*which, if written.is_unicode() { Mistake::ReadAsUtf8 } else { misread }))
            }
            DiffCause::Lost(which) => Some((*which, Mistake::WrittenTooNarrow)),
            _ => None,
        }
    }
}
