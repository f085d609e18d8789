//! Turns the ranked drafts of a line into damaged spans, each with its own chain and alternative readings.

use std::ops::Range;

use super::alteration::Alterations;
use super::draft::{Draft, DraftChar};
use super::search::CLOSE;
use super::{Chain, Damage, Doubt, LOST_CHAR, Layer, Reading};

/// The most readings that are returned, and how many bits behind the best they may be.
const MAX_READINGS: usize = 5;
const SPREAD: f32 = 30.0;

/// Returns the damaged spans according to `drafts`, which are best first.
pub(super) fn damage(line: &str, drafts: &[Draft]) -> Vec<Damage> {
    let [best, rivals @ ..] = drafts else { return Vec::new() };
    let rivals = || rivals.iter().take_while(|rival| rival.cost() < best.cost() + SPREAD);
    let is_close = |rival: &Draft| rival.cost() < best.cost() + CLOSE && !rival.is_related(best);
    let damage = |chars: Range<usize>| {
        let group = offset(line, best, chars.start)..offset(line, best, chars.end);
        // A close reading may change letters that the best one keeps.
        let changed = |draft: &Draft| changed_part(line, draft, chars_from(line, draft, &group)?);
        let parts = rivals().filter(|rival| is_close(rival)).filter_map(changed);
        let span = parts.fold(changed_part(line, best, chars)?, |a, b| a.start.min(b.start)..a.end.max(b.end));

        let mut readings = vec![reading(line, best, &span)?];
        let mut doubt = readings[0].chain.has_more.then_some(Doubt::TooDeep);
        for rival in rivals() {
            let is_new =
                |new: &Reading| new.text != line[span.clone()] && readings.iter().all(|old| old.text != new.text);
            if let Some(reading) = reading(line, rival, &span).filter(is_new) {
                doubt = doubt.or(is_close(rival).then_some(Doubt::CloseReadings));
                readings.push(reading);
            }
        }
        readings.truncate(MAX_READINGS);
        Some(Damage { span, readings, doubt })
    };
    groups(best).into_iter().filter_map(damage).collect()
}

/// Returns the runs of characters that went through the same layers, including any ASCII between them.
fn groups(draft: &Draft) -> Vec<Range<usize>> {
    let bridges_ascii = draft.layers.iter().all(|layer| layer.keeps_ascii());
    let mut groups: Vec<Range<usize>> = Vec::new();
    // The layers of the last group, unless an undamaged character has ended it.
    let mut open = None;
    for (index, it) in draft.chars.iter().enumerate() {
        if it.layers == 0 {
            open = open.filter(|_| bridges_ascii && (it.c.is_ascii() || it.c == LOST_CHAR));
            continue;
        }
        let shares_source = index > 0 && draft.chars[index - 1].from == it.from;
        match groups.last_mut() {
            Some(group) if open == Some(it.layers) || open.is_some() && (shares_source || it.c.is_ascii()) => {
                group.end = index + 1;
            }
            _ => {
                groups.push(index..index + 1);
                open = Some(it.layers);
            }
        }
    }
    groups
}

/// Returns the offset in the line that the character at `index` comes from.
fn offset(line: &str, draft: &Draft, index: usize) -> usize {
    draft.chars.get(index).map_or(line.len(), |it| it.from.into())
}

/// Returns the characters that come from `span`, unless one of them crosses an end of it.
fn chars_from(line: &str, draft: &Draft, span: &Range<usize>) -> Option<Range<usize>> {
    let index = |at: usize| {
        Some(draft.chars.partition_point(|it| usize::from(it.from) < at))
            .filter(|&index| offset(line, draft, index) == at)
    };
    Some(index(span.start)?..index(span.end)?)
}

/// Returns the smallest part of the line that contains the changes in `chars`.
fn changed_part(line: &str, draft: &Draft, chars: Range<usize>) -> Option<Range<usize>> {
    let source = |index: usize| offset(line, draft, index)..offset(line, draft, index + 1);
    let is_changed = |&index: &usize| {
        let it = draft.chars[index];
        let shares_source = index > 0 && draft.chars[index - 1].from == it.from;
        it.layers != 0 && (shares_source || !line[source(index)].chars().eq([it.c]))
    };
    Some(source(chars.clone().find(is_changed)?).start..source(chars.rev().find(is_changed)?).end)
}

/// Returns the text of a range of the draft's characters, including what the draft leaves out.
pub(super) fn text_of(line: &str, draft: &Draft, chars: Range<usize>) -> String {
    let mut text = String::new();
    for index in chars {
        match draft.chars[index] {
            DraftChar { layers: 0, .. } => text += &line[offset(line, draft, index)..offset(line, draft, index + 1)],
            DraftChar { c, .. } => text.push(c),
        }
    }
    text
}

fn reading(line: &str, draft: &Draft, span: &Range<usize>) -> Option<Reading> {
    let range = chars_from(line, draft, span)?;
    let chars = &draft.chars[range.clone()];
    let applied = chars.iter().fold(0, |all, it| all | it.layers);
    let mut alterations = chars.iter().fold(Alterations::NONE, |all, it| all.with(it.alterations));
    // Alterations come after the last misreading, so they are attributed to the outermost layer.
    let layers = draft.layers.iter().enumerate().filter(|(depth, _)| applied >> depth & 1 == 1);
    let chain =
        Chain::undone_by(layers.map(|(_, layer)| Layer { alterations: std::mem::take(&mut alterations), ..*layer }));
    (applied != 0).then(|| Reading { text: text_of(line, draft, range), chain })
}

/// Returns the damage in a line that `chain` turns into `undone` as a whole.
pub(super) fn exact_damage(line: &str, mut undone: String, chain: Chain) -> Damage {
    // Between code pages, any unchanged character at either end can be left out of the span. Otherwise only ASCII can.
    let is_bytewise = chain.layers().iter().all(|layer| layer.is_between_code_pages());
    let keeps_ascii = chain.keeps_ascii();
    let is_kept = |&(old, new): &(char, char)| old == new && (is_bytewise || (keeps_ascii && old.is_ascii()));
    let head: usize = line.chars().zip(undone.chars()).take_while(is_kept).map(|(c, _)| c.len_utf8()).sum();
    let ends = line[head..].chars().rev().zip(undone[head..].chars().rev());
    let tail: usize = ends.take_while(is_kept).map(|(c, _)| c.len_utf8()).sum();
    undone.truncate(undone.len() - tail);
    undone.drain(..head);
    Damage { span: head..line.len() - tail, readings: vec![Reading { text: undone, chain }], doubt: None }
}
