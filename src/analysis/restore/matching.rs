//! Matches a window of the damaged text with a window of the reference, to find what its holes were.
//!
//! Each possible [`Loss`] is applied to the reference. A damaged line that then equals a line of the reference is
//! restored from it. Lines that were also edited are matched word by word. Lines that occur once in both texts are
//! called anchors, and keep the two aligned.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::loss::{HOLES, Loss, LossyText, LostRun, has_hole};
use super::pairing::{IndexPair, gaps, longest_in_order, pair_by_count};
use super::words::{STRONG_EVIDENCE, evidence, restore_words};
use crate::codec::encoding::Encoding;

type FastMap<K, V> = HashMap<K, V, foldhash::fast::FixedState>;
type FastSet<T> = HashSet<T, foldhash::fast::FixedState>;

/// What two windows have in common.
pub(super) struct WindowMatch {
    /// The runs to restore, in order. Their `damaged` ranges are in the damaged window.
    pub pieces: Vec<LostRun>,
    pub is_related: bool,
    /// Whether the damaged window ends in its first half, after the last place where the texts agree.
    pub is_cut_early: bool,
    /// The index in each window at which the next one should start.
    pub ends: [usize; 2],
}

/// The lines of a text that are not blank, without their indentation and their line endings.
struct TrimmedLines<'a> {
    ranges: Vec<Range<usize>>,
    texts: Vec<&'a str>,
}

impl<'a> TrimmedLines<'a> {
    fn of(text: &'a str) -> Self {
        let trimmed = text.trim_start_matches('\u{FEFF}').split(['\n', '\r']).map(str::trim_ascii);
        let texts = Vec::from_iter(trimmed.filter(|line| !line.is_empty()));
        let start = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
        Self { ranges: texts.iter().map(|line| start(line)..start(line) + line.len()).collect(), texts }
    }

    /// Returns whether a quarter of the shorter text is in lines that the other has too.
    fn is_related_to(&self, other: &Self) -> bool {
        let known = FastSet::from_iter(other.texts.iter().copied());
        let len = |lines: &Self| lines.texts.iter().map(|line| line.len()).sum::<usize>();
        let shared: usize = self.texts.iter().filter(|line| known.contains(*line)).map(|line| line.len()).sum();
        shared > 0 && 4 * shared >= len(self).min(len(other))
    }
}

/// What is known about one line of the damaged text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineState {
    /// The reference has this line as it is.
    Intact,
    Restored,
    /// It equals several lines of the reference after a loss, and they differ in what was lost.
    Ambiguous,
    Unmatched,
}

/// Matches windows in turn, and remembers which losses have happened to this text.
pub(super) struct Matcher {
    /// Those that have restored something come first.
    losses: Vec<Loss>,
    proven_count: usize,
    /// Whether the previous window was cut early. The next one then is not, which keeps the time linear.
    was_cut_early: bool,
}

impl Matcher {
    pub(super) fn new(damaged: Encoding, reference: Encoding) -> Self {
        Self { losses: Loss::candidates(damaged, reference), proven_count: 0, was_cut_early: false }
    }

    /// If the damaged window `is_last`, all of it is matched. Otherwise its end may be left to the next window.
    pub(super) fn match_windows(&mut self, damaged: &str, reference: &str, is_last: bool) -> WindowMatch {
        let mut windows = WindowPair::new(damaged, reference);
        for hole in HOLES {
            self.restore_lines_with(hole, &mut windows);
        }
        // One loss accounts for each kind of hole. Others would only fit by coincidence.
        let mut explained = Vec::from_iter(self.losses[..self.proven_count].iter().map(|loss| loss.hole));
        for (index, loss) in self.losses.iter().enumerate() {
            if (index < self.proven_count || !explained.contains(&loss.hole)) && windows.restore_edited_lines(*loss) {
                explained.push(loss.hole);
            }
        }
        let found = windows.finish(is_last, !self.was_cut_early);
        self.was_cut_early = found.is_cut_early;
        found
    }

    /// Restores the whole lines that have `hole`, by the losses that explain most of them.
    fn restore_lines_with(&mut self, hole: &str, windows: &mut WindowPair<'_>) {
        let total = windows.unmatched_lines_with(hole).count();
        let mut is_secondary = false;
        // If only a few lines are left, they were edited, and another loss would fit them only by coincidence.
        while 4 * windows.unmatched_lines_with(hole).count() > total
            && let Some(index) = self.best_loss(hole, windows)
            && windows.restore_lines(self.losses[index], is_secondary)
        {
            is_secondary = true;
            if index >= self.proven_count {
                self.losses[self.proven_count..=index].rotate_right(1);
                self.proven_count += 1;
            }
        }
    }

    /// Returns the index of the loss that explains the most lines with `hole`.
    ///
    /// Two losses may agree on nearly every line, so the search only stops early at one that explains them all.
    fn best_loss(&self, hole: &str, windows: &WindowPair<'_>) -> Option<usize> {
        let total = windows.unmatched_lines_with(hole).count();
        let mut best = None;
        let mut most = 0;
        for (index, loss) in self.losses.iter().enumerate().filter(|(_, loss)| loss.hole == hole) {
            let Some(lossy) = windows.lossy_reference(*loss) else { continue };
            let lines = FastSet::from_iter(TrimmedLines::of(&lossy.text).texts);
            let count = windows.unmatched_lines_with(hole).filter(|line| lines.contains(line)).count();
            if count > most {
                best = Some(index);
                most = count;
            }
            if most == total {
                break;
            }
        }
        best
    }

    /// Returns where the lines of `damaged` start in `reference`, if it has them. Only the likeliest losses are tried.
    pub(super) fn find_start(&self, damaged: &str, reference: &str) -> Option<usize> {
        let own = TrimmedLines::of(damaged);
        let surviving = surviving_characters(damaged);
        let likeliest = self.losses.iter().filter(|loss| damaged.contains(loss.hole)).take(self.proven_count.max(2));
        let mut versions =
            [reference.into()].into_iter().chain(likeliest.map(|it| it.apply(reference, &surviving).text));
        let first_shared = versions.find_map(|version: String| {
            let other = TrimmedLines::of(&version);
            let known = FastSet::from_iter(own.texts.iter().filter(|line| evidence(line) >= STRONG_EVIDENCE));
            own.is_related_to(&other).then(|| other.texts.iter().position(|line| known.contains(line)).unwrap_or(0))
        })?;
        Some(TrimmedLines::of(reference).ranges[first_shared].start)
    }
}

fn surviving_characters(damaged: &str) -> HashSet<char> {
    damaged.chars().filter(|char| !char.is_ascii()).collect()
}

/// Two windows while they are being matched.
struct WindowPair<'a> {
    damaged: &'a str,
    reference: &'a str,
    /// The lines of the damaged text, and those of the reference.
    own: TrimmedLines<'a>,
    other: TrimmedLines<'a>,
    surviving: HashSet<char>,
    states: Vec<LineState>,
    /// For each line of the reference, whether a line has been restored from it.
    is_used: Vec<bool>,
    pieces: Vec<LostRun>,
    is_related: bool,
    /// The most anchors that any loss gave.
    best_anchors: Vec<IndexPair>,
}

impl<'a> WindowPair<'a> {
    fn new(damaged: &'a str, reference: &'a str) -> Self {
        let own = TrimmedLines::of(damaged);
        let other = TrimmedLines::of(reference);
        let known = FastSet::from_iter(other.texts.iter().copied());
        let state = |line: &&str| if known.contains(line) { LineState::Intact } else { LineState::Unmatched };
        Self {
            damaged,
            reference,
            surviving: surviving_characters(damaged),
            states: own.texts.iter().map(state).collect(),
            is_used: vec![false; other.texts.len()],
            pieces: Vec::new(),
            is_related: own.is_related_to(&other),
            best_anchors: anchors([&own.texts, &other.texts]),
            own,
            other,
        }
    }

    fn unmatched_lines_with(&self, hole: &str) -> impl Iterator<Item = &'a str> {
        let lines = self.own.texts.iter().zip(&self.states);
        lines.filter(move |(line, state)| **state == LineState::Unmatched && line.contains(hole)).map(|(line, _)| *line)
    }

    /// Applies `loss` to the reference, unless it could not explain any line that is still unmatched.
    fn lossy_reference(&self, loss: Loss) -> Option<LossyText> {
        let is_needed = self.unmatched_lines_with(loss.hole).next().is_some();
        is_needed.then(|| loss.apply(self.reference, &self.surviving)).filter(|lossy| !lossy.runs.is_empty())
    }

    /// Restores the lines that equal a line of the reference after `loss`. Returns whether one of them had a hole.
    ///
    /// `is_secondary` says that another loss has explained more lines.
    fn restore_lines(&mut self, loss: Loss, is_secondary: bool) -> bool {
        let Some(lossy) = self.lossy_reference(loss) else { return false };
        let after = TrimmedLines::of(&lossy.text);
        let own_texts = self.own.texts.clone();
        let items = [&own_texts[..], &after.texts[..]];
        let anchors = anchors(items);
        let is_related = self.own.is_related_to(&after);
        self.is_related |= is_related;

        // For each line after the loss, its first place, unless it stands for several different lines.
        let mut sources = FastMap::<&str, Option<usize>>::default();
        for (index, line) in after.texts.iter().enumerate() {
            let source = sources.entry(*line).or_insert(Some(index));
            source.take_if(|first| self.other.texts[*first] != self.other.texts[index]);
        }
        let partners = lines_in_same_place(items, &anchors, &sources);

        let mut has_filled_hole = false;
        for (index, line) in own_texts.iter().enumerate() {
            let Some(source) = sources.get(line).filter(|_| self.states[index] == LineState::Unmatched) else {
                continue;
            };
            // A line that has moved, or that is in a text with little else in common, must be distinctive.
            let is_distinctive = evidence(line) >= STRONG_EVIDENCE;
            let in_place = partners.get(&index).copied().filter(|_| is_related && !is_secondary || is_distinctive);
            match in_place.or(source.filter(|_| is_distinctive)) {
                Some(partner) => {
                    self.take_line(index, partner, &lossy, &after.ranges[partner]);
                    has_filled_hole |= has_hole(line);
                }
                None if source.is_none() => self.states[index] = LineState::Ambiguous,
                None => {}
            }
        }
        if anchors.len() > self.best_anchors.len() {
            self.best_anchors = anchors;
        }
        has_filled_hole
    }

    /// Restores line `index` from the reference's line `partner`, which is at `range` in `lossy`.
    fn take_line(&mut self, index: usize, partner: usize, lossy: &LossyText, range: &Range<usize>) {
        self.states[index] = LineState::Restored;
        self.is_used[partner] = true;
        let start = self.own.ranges[index].start;
        self.pieces.extend(lossy.runs_in(range).iter().map(|run| LostRun {
            damaged: start + (run.damaged.start - range.start)..start + (run.damaged.end - range.start),
            original: run.original.clone(),
        }));
    }

    /// Restores what it can in the lines that were also edited. Returns whether that was anything.
    fn restore_edited_lines(&mut self, loss: Loss) -> bool {
        let Some(lossy) = self.lossy_reference(loss) else { return false };
        let after = TrimmedLines::of(&lossy.text);
        let present = FastSet::from_iter(self.own.texts.iter().copied());
        let count_before = self.pieces.len();
        for [own, other] in gaps(&self.best_anchors, &[0..self.states.len(), 0..after.texts.len()]) {
            let edited = own.filter(|index| matches!(self.states[*index], LineState::Unmatched | LineState::Ambiguous));
            let edited = Vec::from_iter(edited);
            if !edited.iter().any(|index| self.own.texts[*index].contains(loss.hole)) {
                continue;
            }
            let unused = other.filter(|index| !self.is_used[*index] && !present.contains(self.other.texts[*index]));
            let reference_lines = Vec::from_iter(unused.map(|index| after.ranges[index].clone()));
            let lines = Vec::from_iter(edited.iter().map(|index| self.own.ranges[*index].clone()));
            let mut restored = restore_words(self.damaged, &lines, &lossy, &reference_lines);
            restored.retain(|(line, _)| self.states[edited[*line]] == LineState::Unmatched);
            for (line, run) in restored {
                self.states[edited[line]] = LineState::Restored;
                self.pieces.push(run);
            }
        }
        self.pieces.len() > count_before
    }

    /// Returns the result. The window is cut after its last certain match, but in its first half only if `may_cut_early`.
    fn finish(mut self, is_last: bool, may_cut_early: bool) -> WindowMatch {
        self.pieces.sort_by_key(|run| run.damaged.start);
        let len = self.damaged.len();
        let is_certain = |pair: &&IndexPair| self.is_related || evidence(self.own.texts[pair[0]]) >= STRONG_EVIDENCE;
        let anchor = self.best_anchors.iter().rfind(is_certain).copied();
        let by_anchor = anchor.map(|[own, other]| [self.own.ranges[own].end, self.other.ranges[other].end]);
        let by_run = self.pieces.last().map(|run| [run.damaged.end, run.original.end]);
        let is_allowed = |ends: &[usize; 2]| ends[0] >= len / 2 || may_cut_early;
        let ends = match by_anchor.filter(is_allowed) {
            _ if is_last => [len, 0],
            Some(ends) => ends,
            // In text without unique lines, assume that both advance by the same number of lines.
            None if self.is_related && self.own.texts.len() > 1 => {
                let [own, other] = anchor.unwrap_or_default();
                let next = self.other.ranges.get(other + self.own.texts.len() - own);
                [len, next.map_or(self.reference.len(), |line| line.start)]
            }
            // The second half is tried again, since the texts may agree from somewhere in it.
            None => by_run.filter(is_allowed).unwrap_or_else(|| {
                let middle = self.own.ranges.iter().map(|line| line.end).find(|end| *end >= len / 2);
                [middle.unwrap_or(len), by_anchor.max(by_run).map_or(0, |ends| ends[1])]
            }),
        };
        let is_related = self.is_related || !self.pieces.is_empty();
        self.pieces.retain(|run| run.damaged.end <= ends[0]);
        WindowMatch { pieces: self.pieces, is_related, is_cut_early: ends[0] < len / 2, ends }
    }
}

/// Returns the pairs of lines that are unique on both sides and in the same order.
fn anchors(items: [&[&str]; 2]) -> Vec<IndexPair> {
    longest_in_order(&pair_by_count(items, &items.map(|lines| 0..lines.len()), 1))
}

/// Pairs lines of the damaged text with the equal lines at the same place in the reference, using the `anchors`.
///
/// `sources` has the first place of each line in the reference, unless its copies lost different characters.
fn lines_in_same_place(
    items: [&[&str]; 2],
    anchors: &[IndexPair],
    sources: &FastMap<&str, Option<usize>>,
) -> FastMap<usize, usize> {
    let mut partners = FastMap::from_iter(anchors.iter().map(|[own, other]| (*own, *other)));
    for gap in gaps(anchors, &items.map(|lines| 0..lines.len())) {
        partners.extend(pair_by_count(items, &gap, usize::MAX).into_iter().map(|[own, other]| (own, other)));
        // If some copies of a line were deleted, the rest can still be restored as long as all had the same text.
        let mut surplus = FastMap::<&str, isize>::default();
        gap[0].clone().for_each(|index| *surplus.entry(items[0][index]).or_default() += 1);
        gap[1].clone().for_each(|index| *surplus.entry(items[1][index]).or_default() -= 1);
        let partly_deleted = gap[0].clone().filter(|index| surplus[items[0][*index]] < 0);
        partners.extend(partly_deleted.filter_map(|index| Some((index, sources[items[0][index]]?))));
    }
    partners
}
