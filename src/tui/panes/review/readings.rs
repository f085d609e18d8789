//! The other readings of one problem: those that the search found, and one for every encoding that the user may name.

use super::proposal::{ProposedRepair, ReviewedProblem};
use crate::analysis::findings::Finding;
use crate::analysis::language::Scorer;
use crate::analysis::repair::RepairMethod;
use crate::codec::encoding::Encoding;
use crate::tui::input::key::Key;
use crate::tui::input::line_editor::LineEditor;
use crate::tui::inspector::Inspector;
use crate::tui::panes::{move_in_list, moves_in_filtered_list};
use crate::view::flow::{list, row_name};
use crate::view::{Line, Role};

/// This many bytes of each alternative are scored and shown.
const SCORED_LEN: usize = 256;

pub(super) struct AlternativeList {
    /// Likeliest first, each with the encoding that it takes the text to have been written in.
    all: Vec<(ProposedRepair, Option<Encoding>)>,
    filter: LineEditor,
    /// Indexes into `all`.
    shown: Vec<usize>,
    pub chosen: usize,
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(SCORED_LEN)]
}

/// Sorts the repairs of `finding` by how well each reads between the words around it, the best first.
fn sort_by_plausibility(repairs: &mut [(ProposedRepair, Option<Encoding>)], app: &Inspector, finding: &Finding) {
    const CONTEXT_LEN: u64 = 32;
    let text_of = |range| {
        String::from_iter(app.text().window(range).iter().flat_map(|it| &it.units).flat_map(|unit| unit.chars()))
    };
    let span = finding.span();
    let before = text_of(span.start.saturating_sub(CONTEXT_LEN)..span.start);
    let after = text_of(span.end..span.end + CONTEXT_LEN);
    repairs.sort_by_cached_key(|(repair, _)| {
        let mut scorer = Scorer::expecting(app.document.languages);
        [&before, start_of(&repair.text), &after].into_iter().for_each(|text| scorer.push_str(text));
        scorer.finish().bits as u64
    });
}

impl AlternativeList {
    pub(super) fn of(app: &Inspector, proposal: &ReviewedProblem) -> Self {
        let finding = proposal.finding();
        let host = app.document.encoding();
        let found = finding.all_readings().into_iter().filter_map(|reading| {
            let way = RepairMethod::Undo(reading.chain);
            let written = reading.chain.layers()[0].written;
            Some((ProposedRepair { way, text: finding.written(&reading)?, reading: Some(reading) }, Some(written)))
        });
        let own =
            ProposedRepair::by(RepairMethod::Offer, finding, &proposal.bytes).filter(|_| finding.readings().is_empty());
        let assuming = |encoding| {
            Some((
                ProposedRepair::by(RepairMethod::assuming(encoding, finding, host), finding, &proposal.bytes)?,
                Some(encoding),
            ))
        };
        let mut named = Vec::from_iter(
            app.table
                .into_iter()
                .chain(Encoding::all())
                .filter(|it| *it != host || !finding.readings().is_empty())
                .filter_map(assuming),
        );
        sort_by_plausibility(&mut named, app, finding);
        let own = own.map(|repair| (repair, finding.guess().map(|(encoding, _)| encoding)));
        let all = found.chain(own).chain(named).collect();
        let mut readings = Self { all, filter: LineEditor::default(), shown: Vec::new(), chosen: 0 };
        readings.refilter();
        let is_proposed =
            |index: &usize| proposal.repair.as_ref().is_some_and(|it| it.text == readings.all[*index].0.text);
        readings.chosen = readings.shown.iter().position(is_proposed).unwrap_or_default();
        readings
    }

    /// Without a filter, each text is listed once. With one, each encoding is.
    fn refilter(&mut self) {
        let typed = self.filter.text();
        let all = &self.all;
        let rank = |index: &usize| if typed.is_empty() { Some(0) } else { all[*index].1?.match_rank(typed) };
        let is_repeat = |index: usize| {
            all[..index].iter().any(|(earlier, encoding)| {
                earlier.text == all[index].0.text && (typed.is_empty() || *encoding == all[index].1)
            })
        };
        self.shown = (0..all.len()).filter(|index| rank(index).is_some() && !is_repeat(*index)).collect();
        self.shown.sort_by_cached_key(rank);
        self.chosen = 0;
    }

    pub(super) fn repair(&self) -> Option<&ProposedRepair> {
        self.shown.get(self.chosen).map(|index| &self.all[*index].0)
    }

    pub(super) fn press(&mut self, app: &Inspector, key: Key) {
        if moves_in_filtered_list(key) {
            move_in_list(app, &mut self.chosen, self.shown.len(), key);
        } else if self.filter.press(key) {
            self.refilter();
        }
    }

    pub(super) fn paste(&mut self, text: &str) {
        self.filter.insert(text);
        self.refilter();
    }

    pub(super) fn lines(&self, proposal: &ReviewedProblem, (width, height): (usize, usize)) -> Vec<Line> {
        let advice =
            if self.filter.text().is_empty() { " type to name an encoding, or a word like turkish" } else { "" };
        let filter = Line::of("It was written in: ", Role::Key)
            .followed_by(self.filter.line(width / 2))
            .then(advice, Role::Faint);
        let mut rows = list(self.shown.len(), self.chosen, (width, height.saturating_sub(1)), |index| {
            let repair = &self.all[self.shown[index]].0;
            let text = row_name(start_of(&repair.text), width / 2, index == self.chosen);
            text.then(format!(" {}", repair.name(proposal.finding())), Role::Faint)
        });
        rows.extend(self.shown.is_empty().then(|| Line::of("  No such encoding can read it.", Role::Faint)));
        [vec![filter], rows].concat()
    }
}
