//! One problem with its proposed repair, and its line before and after that repair.

use crate::analysis::findings::{Finding, Kind};
use crate::analysis::mojibake::{Doubt, Reading};
use crate::analysis::repair::{RepairMethod, written_in};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::hex;
use crate::codec::unicode::Repertoire;
use crate::tui::inspector::Inspector;
use crate::tui::state::answers::NumberedFinding;
use crate::view::flow::flowed;
use crate::view::{Line, Role, chain};

/// What would be written for a finding.
#[derive(Clone, Debug)]
pub(super) struct ProposedRepair {
    pub way: RepairMethod,
    pub text: String,
    /// How the text was garbled, if it is mojibake.
    pub reading: Option<Reading>,
}

impl ProposedRepair {
    /// Repairs the `bytes` of `finding` in this `way`. Returns `None` if that way does not apply to them.
    pub(super) fn by(way: RepairMethod, finding: &Finding, bytes: &[u8]) -> Option<Self> {
        let text = way.text(finding, bytes)?;
        let chain = if let RepairMethod::Undo(chain) = way { Some(chain) } else { None };
        let undone = chain.and_then(|chain| Some(Reading { text: chain.undo_exactly(finding.text())?, chain }));
        Some(Self { way, text, reading: undone.or_else(|| finding.readings().first().cloned()) })
    }

    /// Names the assumption that the repair rests on.
    pub(super) fn name(&self, finding: &Finding) -> String {
        match (&self.reading, self.way, finding.likely_encoding()) {
            (Some(reading), ..) => reading.chain.to_string(),
            (_, RepairMethod::ReadAs(encoding), _) => format!("read as {encoding}"),
            _ if finding.is_unreadable() => "given up as lost".into(),
            (.., Some(encoding)) => format!("read as {encoding}"),
            _ => "the usual repair".into(),
        }
    }
}

pub(super) struct ReviewedProblem {
    pub at: NumberedFinding,
    pub bytes: Vec<u8>,
    pub repair: Option<ProposedRepair>,
    /// Whether the user chose the repair.
    pub is_chosen: bool,
}

impl ReviewedProblem {
    pub(super) fn new(app: &Inspector, at: NumberedFinding) -> Self {
        let finding = &at.finding;
        let bytes = app.document.source().read(at.finding.span()).unwrap_or_default();
        // Reading the bytes in the encoding that they seem to be in is better than giving them up.
        let rescue = finding.likely_encoding().filter(|_| finding.is_unreadable()).map(RepairMethod::ReadAs);
        let ways = rescue.into_iter().chain((finding.kind() != Kind::ByteOrder).then_some(RepairMethod::Offer));
        let repair = ways.into_iter().find_map(|way| ProposedRepair::by(way, finding, &bytes));
        Self { at, bytes, repair, is_chosen: false }
    }

    pub(super) fn finding(&self) -> &Finding {
        &self.at.finding
    }

    /// Whether the text cannot hold the repair as long as it stays in its encoding.
    pub(super) fn needs_utf8(&self, app: &Inspector) -> bool {
        let is_unfit =
            |repair: &ProposedRepair| written_in(app.document.encoding(), self.finding(), &repair.text).is_none();
        !app.document.answers.converts() && self.repair.as_ref().is_some_and(is_unfit)
    }

    /// How far the repair can be trusted.
    pub(super) fn verdict(&self) -> Line {
        let (finding, Some(repair)) = (self.finding(), &self.repair) else { return Line::new() };
        let is_taken_as_sure = finding.is_safe() && repair.way == RepairMethod::Offer && !self.is_chosen;
        let (words, role) = match finding.doubt() {
            _ if repair.text.contains(char::REPLACEMENT_CHARACTER) && finding.is_lossy() => {
                ("some text is lost", Role::Error)
            }
            _ if self.is_chosen => ("your reading", Role::Strong),
            _ if let Some(caution) = finding.caution() => (caution.summary(), Role::Warning),
            Some(Doubt::MaybeUndamaged) => ("it may be intended", Role::Warning),
            Some(Doubt::CloseReadings) => ("another reading is close", Role::Warning),
            Some(Doubt::Syntax) => ("it may break the syntax", Role::Warning),
            _ if is_taken_as_sure => ("sure", Role::Good),
            _ if finding.guess().is_some() || repair.way != RepairMethod::Offer => ("a guess", Role::Warning),
            _ if finding.is_sure() => ("optional", Role::Strong),
            _ => ("unsure", Role::Warning),
        };
        Line::of(if is_taken_as_sure && role != Role::Good { "sure, but " } else { "" }, role).then(words, role)
    }

    /// How one character was damaged, with a few words under each step.
    pub(super) fn how(&self, host: Encoding, repertoire: Repertoire, width: usize) -> Vec<Line> {
        let Some(repair) = &self.repair else { return Vec::new() };
        let steps = repair.reading.as_ref().and_then(|reading| Some((chain::example(reading)?, reading.chain)));
        let Some((mut values, chain)) = steps else {
            let is_read_otherwise = repair.way != RepairMethod::Offer || self.finding().guess().is_some();
            return Vec::from_iter(
                is_read_otherwise
                    .then(|| Line::plain(format!("the bytes in the file, {}", repair.name(self.finding())))),
            );
        };
        let layers = chain
            .layers()
            .iter()
            .flat_map(|layer| [format!("in {}", layer.written), format!("misread as {}", layer.read)]);
        let captions = std::iter::once("it was".into()).chain(layers).chain([format!("saved in {host}")]);
        let reading_text = repair.reading.as_ref().map_or("", |reading| &reading.text);
        let stages = chain.replay(character_shown_as(values.first(), reading_text));
        let saved = stages.last().and_then(|stage| host.encode(&stage.after).ok());
        values.extend(saved.map(|bytes| Line::plain(hex(&bytes))));
        if repertoire == Repertoire::Ascii {
            // Every second value is text, which would be drawn as question marks.
            let texts =
                stages.first().map(|stage| &stage.before).into_iter().chain(stages.iter().map(|stage| &stage.after));
            values.iter_mut().step_by(2).zip(texts).for_each(|(value, text)| *value = code_points_of(text));
        }
        let widths = |(value, caption): (Line, String)| {
            let width = value.width().max(caption.len());
            (value.fitted(width), Line::of(caption, Role::Faint).fitted(width))
        };
        let (values, captions): (Vec<_>, Vec<_>) = values.into_iter().zip(captions).map(widths).unzip();
        flowed(values, " → ", width)
            .into_iter()
            .zip(flowed(captions, "   ", width))
            .flat_map(<[Line; 2]>::from)
            .collect()
    }
}

/// Finds the character of `text` that is drawn as `shown`, which may be the stand-in for a control character.
fn character_shown_as<'a>(shown: Option<&Line>, text: &'a str) -> &'a str {
    let shown = shown.map(Line::to_string).unwrap_or_default();
    text.split_inclusive(|_| true).find(|char| Line::plain(char).to_string() == shown).unwrap_or_default()
}

fn code_points_of(text: &str) -> Line {
    Line::plain(Vec::from_iter(text.chars().map(|char| format!("U+{:04X}", u32::from(char)))).join(" "))
}
