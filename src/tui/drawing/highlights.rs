//! Which bytes are marked, and how.

use std::ops::Range;

use crate::analysis::diff::DiffCause;
use crate::analysis::findings::Finding;
use crate::analysis::strings::FoundString;
use crate::codec::encoding::{Encoding, Unit};
use crate::format::fields::Field;
use crate::tui::inspector::{Inspector, SideView};
use crate::tui::state::comparison::ComparisonResults;
use crate::tui::state::document::Document;
use crate::view::{Highlights, Marks};

/// A fault in a binary format can reach to the end of the file, so only its start is marked. This covers a CRC-32.
const MARKED_FAULT_LEN: u64 = 4;

/// The marks of each byte in a range.
pub(crate) struct MarkedRange {
    start: u64,
    marks: Vec<Marks>,
    /// In binary data, the characters of the strings that were found.
    found: Vec<(Encoding, Unit)>,
}

impl MarkedRange {
    pub(crate) fn new(range: Range<u64>) -> Self {
        let marks = vec![Marks::NONE; range.end.saturating_sub(range.start) as usize];
        Self { start: range.start, marks, found: Vec::new() }
    }

    /// Marks the damaged characters of `finding` among `units`. Undamaged ASCII between them stays unmarked.
    pub(crate) fn add_finding(&mut self, finding: &Finding, units: &[Unit]) {
        let span = finding.span();
        let marks = finding.severity().into();
        let spares_ascii = match finding.readings().first() {
            Some(reading) => reading.chain.spares_ascii(),
            None => finding.guess().is_some_and(|(encoding, _)| encoding.code_page().is_some()),
        };
        if !spares_ascii {
            return self.add(span, marks);
        }
        let from_start = &units[units.partition_point(|unit| unit.end() <= span.start)..];
        let within = from_start.iter().take_while(|unit| unit.offset < span.end);
        for unit in within.filter(|unit| unit.fault().is_some() || !unit.chars().all(|char| char.is_ascii())) {
            self.add(unit.span(), marks);
        }
    }

    /// Decodes the strings of binary data that overlap `range`.
    fn add_strings(&mut self, document: &Document, range: Range<u64>) {
        let overlap = |a: &Range<u64>, b: &Range<u64>| a.start < b.end && b.start < a.end;
        let chosen = document.chosen_string.iter().filter(|string| overlap(&string.span, &range));
        let mut strings = document.strings.within(range.clone());
        // Typed bytes are shown as they were typed, even if they happen to form text in another encoding.
        strings.retain(|string| {
            let is_edited = document.source().edited_ranges().any(|edited| overlap(&edited, &string.span));
            let is_chosen = chosen.clone().any(|chosen| overlap(&chosen.span, &string.span));
            !is_chosen && (!is_edited || string.encoding == Encoding::UTF_8)
        });
        strings.extend(chosen.cloned());
        strings.sort_by_key(|string| string.span.start);
        for FoundString { span, encoding, .. } in strings {
            let bytes = document.source().read(span.clone()).unwrap_or_default();
            let units = encoding.units_from(span.start, Default::default(), &bytes, true);
            self.found.extend(units.map(|unit| (encoding, unit)));
        }
    }

    /// Marks the bytes of `side` in `range` that differ from the other input.
    fn add_differences(&mut self, side: SideView<'_>, compared: &ComparisonResults, range: Range<u64>) {
        let units = side.document.text().window(range.clone()).map(|window| window.units).unwrap_or_default();
        for (_, difference) in compared.within(side.which, range) {
            let span = difference.places[side.which].span.clone();
            match &difference.cause {
                // The ASCII between garbled letters is the same on both sides.
                DiffCause::Mojibake { fits, .. } if fits[0].chain.spares_ascii() => {
                    let own = units[units.partition_point(|unit| unit.offset < span.start)..].iter();
                    let own = own.take_while(|unit| unit.offset < span.end);
                    own.filter(|unit| !unit.chars().all(|c| c.is_ascii()))
                        .for_each(|unit| self.add(unit.span(), Marks::MATCH));
                }
                _ => self.add(span, Marks::MATCH),
            }
        }
    }

    pub(crate) fn add(&mut self, span: Range<u64>, marks: Marks) {
        let index = |offset: u64| offset.saturating_sub(self.start).min(self.marks.len() as u64) as usize;
        let part = index(span.start)..index(span.end.max(span.start));
        self.marks[part].iter_mut().for_each(|own| *own = *own | marks);
    }
}

impl Highlights for MarkedRange {
    fn at(&self, offset: u64) -> Marks {
        self.marks.get(offset.wrapping_sub(self.start) as usize).copied().unwrap_or_default()
    }

    fn found_unit(&self, offset: u64) -> Option<(Encoding, Unit)> {
        let next = self.found.get(self.found.partition_point(|(_, unit)| unit.end() <= offset));
        next.copied().filter(|(_, unit)| unit.offset <= offset)
    }
}

pub(crate) fn marks_in(app: &Inspector, range: Range<u64>) -> MarkedRange {
    marks_on_side(app, app.side(), range)
}

pub(crate) fn marks_on_side(app: &Inspector, side: SideView<'_>, range: Range<u64>) -> MarkedRange {
    let document = side.document;
    let mut marked = MarkedRange::new(range.clone());
    document.source().edited_ranges().for_each(|edited| marked.add(edited, Marks::EDITED));
    if document.is_binary() {
        marked.add_strings(document, range.clone());
        document.fields.nearby.tinted.iter().for_each(|span| marked.add(span.clone(), Marks::TINT));
        for Field { span, .. } in &document.fields.damage {
            marked.add(span.start..span.end.min(span.start + MARKED_FAULT_LEN), Marks::ERROR);
        }
    }
    if let Some(findings) = document.findings() {
        let mut units = None;
        findings.within(range.clone(), |finding| {
            let visible = || document.text().window(range.clone()).map(|window| window.units).unwrap_or_default();
            marked.add_finding(finding, units.get_or_insert_with(visible));
        });
    }
    if let Some(search) = &app.search {
        let matches = search.query.within(&document.as_text(), range).unwrap_or_default();
        matches.into_iter().for_each(|found| marked.add(found.span, Marks::MATCH));
    } else if let Some(compared) = app.pair.as_ref().and_then(|pair| pair.compared()) {
        marked.add_differences(side, &compared, range);
    }
    if let Some(hidden_answer) = app.course.hidden_answer() {
        hidden_answer.spans.iter().for_each(|span| marked.add(span.clone(), hidden_answer.parts.into()));
    }
    if let Some(selection) = side.viewport.selection(document.text()) {
        marked.add(selection, Marks::SELECTED);
    }
    let cursor = side.viewport.cursor;
    if let Ok(Some(unit)) = document.text_at(cursor).unit_at(cursor) {
        marked.add(unit.span(), Marks::CURRENT);
        marked.add(cursor..cursor + 1, Marks::CURSOR.when(side.is_active));
    }
    marked
}
