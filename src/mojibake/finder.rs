//! Walks a file's text, and decides how closely to look at each line.

use std::ops::Range;

use super::budget::Budget;
use super::draft::Draft;
use super::evidence::Evidence;
use super::familiar::Familiar;
use super::judge::Judge;
use super::price::{Node, Pricer};
use super::search::{self, Effort};
use super::windows::{MARGIN, WINDOW, last_safe_cut, next_jis_run, window_start, word_around};
use super::{Chain, Damage, Doubt, MAX_LAYERS, Reading, deep, spans};

/// The most bytes of a sample that are surveyed.
const SURVEY: usize = 32 * 1024;
/// Skimmed text counts as a sound line for this many characters outside ASCII.
const CHARACTERS_PER_LINE: f32 = 16.0;

/// Misread UTF-8 that is this many bytes longer than its repair did not come about by chance.
const NO_ACCIDENT: usize = 6;
/// The usual chain needs no search where it gains this many bits.
const PLAIN: f32 = 6.0;
/// A reading this many bits short of the line as it stands still hints at its chain.
const NEAR_MISS: f32 = 7.0;
/// A repair this many bits ahead counts as a whole line of evidence.
const CERTAIN: f32 = 16.0;
/// How many bits the language of the lines before may weigh.
const LANGUAGE_MEMORY: i16 = 3;

/// Finds the damage in one file. See the [module's guide](super).
#[derive(Clone)]
pub(crate) struct Finder {
    evidence: Evidence,
    familiar: Familiar,
    judge: Judge,
    budget: Budget,
}

impl Default for Finder {
    fn default() -> Self {
        Self::new()
    }
}

impl Finder {
    pub(crate) fn new() -> Self {
        Self {
            evidence: Evidence::default(),
            familiar: Familiar::new(),
            judge: Judge::default(),
            budget: Budget::default(),
        }
    }

    /// Gathers evidence from a sample of the file's lines, such as its first chunk, without reporting anything.
    pub(crate) fn survey(&mut self, sample: &str) {
        let start = sample.bytes().position(|byte| !byte.is_ascii()).unwrap_or(sample.len());
        let start = sample[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1).max(start.saturating_sub(MARGIN));
        let end = sample.floor_char_boundary(start + SURVEY);
        self.walk(&sample[start..end], end == sample.len());
    }

    /// The damage in the next lines of the file.
    pub(crate) fn find(&mut self, text: &str) -> Vec<Damage> {
        self.walk(text, true).0
    }

    /// Like `find`, for text whose last line goes on. Also gives how many bytes it dealt with, which is all but the last
    /// 2 KiB at most: pass the rest again at the start of the next piece.
    pub(crate) fn find_in_unfinished(&mut self, text: &str) -> (Vec<Damage>, usize) {
        self.walk(text, false)
    }

    /// The damage in a few lines, with every alternative. It uses the evidence so far and adds none.
    pub(crate) fn examine(&self, text: &str) -> Vec<Damage> {
        let (mut found, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let (end, next, deep) = self.window(text, start, true);
            let root = self.pricer().as_it_stands(&text[start..end]);
            let nodes = search::run(self.pricer(), &root, Effort::Full);
            found.extend(damage_at(text, start..end, &nodes).into_iter().chain(deep));
            start = next;
        }
        found
    }

    fn pricer(&self) -> Pricer<'_> {
        Pricer { judge: self.judge, evidence: &self.evidence }
    }

    fn walk(&mut self, text: &str, finished: bool) -> (Vec<Damage>, usize) {
        let (mut found, mut start) = (Vec::new(), 0);
        let mut jis = next_jis_run(text, 0);
        while start < text.len() {
            let from = start;
            if jis < start {
                jis = next_jis_run(text, start);
            }
            if !self.evidence.is_alarming() {
                let (stranger, passed) = self.familiar.first_stranger(text, start..jis);
                self.evidence.add_sound((passed as f32 / CHARACTERS_PER_LINE).floor());
                start = window_start(text, start..stranger.unwrap_or(jis));
                if finished && stranger.is_none() && jis == text.len() {
                    self.budget.earn(jis - from);
                    break;
                }
            }
            let (end, next, deep) = self.window(text, start, finished);
            if end == text.len() && !finished {
                return (found, start);
            }
            self.budget.earn(next - from);
            if jis < end {
                self.look_closely(text, start..end, Some(Effort::Full), &mut found);
            } else if !text[start..end].is_ascii() {
                self.look(text, start..end, &mut found);
            }
            found.extend(deep);
            start = next;
        }
        (found, text.len())
    }

    /// Where the window that starts at `start` ends, where the next one starts, and any deep damage between the two.
    fn window(&self, text: &str, start: usize, finished: bool) -> (usize, usize, Option<Damage>) {
        let limit = text.floor_char_boundary(start + WINDOW);
        let line_end = memchr::memchr2(b'\n', b'\r', &text.as_bytes()[start..limit]).map(|len| start + len);
        if !finished && line_end.is_none() && limit == text.len() {
            return (limit, limit, None);
        }
        if let Some(deep) = deep::first(text, start..line_end.unwrap_or(limit), finished) {
            return (deep.span.start, deep.span.end, Some(deep).filter(|deep| !deep.span.is_empty()));
        }
        if let Some(end) = line_end {
            return (end, end + 1, None);
        }
        let end = if limit == text.len() { limit } else { start + self.cut(&text[start..limit]) };
        (end, end, None)
    }

    /// Where to end a window in mid-line, so that no damaged character is cut in two.
    fn cut(&self, window: &str) -> usize {
        let earliest = window.floor_char_boundary(window.len() - MARGIN);
        let tail = &window[earliest..];
        if let Some(at) = last_safe_cut(tail) {
            return earliest + at;
        }
        if self.familiar.knows(window, 0..window.len()) {
            return window.len();
        }
        let mut ends = tail.char_indices().rev().take(16).map(|(at, _)| earliest + at);
        let exact = |chain: Chain| ends.find(|&end| chain.undo_exactly(&window[..end]).is_some());
        self.evidence.usual().and_then(exact).unwrap_or_else(|| {
            let root = self.pricer().as_it_stands(window);
            let nodes = search::run(self.pricer(), &root, self.effort(&root, true).unwrap_or(Effort::Light));
            let cells = nodes.first().filter(|best| best.draft.lead > 0.0).map(|best| &best.draft.cells);
            // The last character that was undone in full. Those after it may lack their ends.
            let in_tail = cells.into_iter().flatten().filter(|cell| usize::from(cell.from) >= earliest);
            let deepest = in_tail.max_by_key(|cell| (cell.c != super::HOLE, cell.undone()));
            deepest.map_or(window.len(), |cell| cell.from.into())
        })
    }

    /// Settles a line by the file's usual chain where that is plainly right, and searches it otherwise.
    fn look(&mut self, text: &str, range: Range<usize>, found: &mut Vec<Damage>) {
        let Some(chain) = self.evidence.usual() else { return self.look_closely(text, range, None, found) };
        let line = &text[range.clone()];
        let is_familiar = self.familiar.knows(text, range.clone());
        let damage = match chain.undo_exactly(line) {
            // The chain spares this line, so it is evidence of nothing.
            Some(undone) if undone == line && is_familiar => return,
            None if is_familiar => return self.evidence.add_sound(1.0),
            Some(undone) => {
                self.confirm(line, is_familiar, &undone, chain).map(|()| vec![exact_damage(line, undone, chain)])
            }
            None => search::follow(self.pricer(), line, chain).ok_or(None).and_then(|draft| {
                self.confirm(line, false, &draft.text(), chain)?;
                Ok(spans::damage(line, &[&Draft { lead: CERTAIN, ..draft }]))
            }),
        };
        match damage {
            Ok(damage) => {
                self.evidence.add_damaged(chain, 1.0);
                found.extend(moved(damage, range.start));
            }
            Err(effort) => self.look_closely(text, range, effort, found),
        }
    }

    /// Confirms that `chain` made `line` of `undone` and that nothing more is wrong, or says how hard to search if it knows.
    fn confirm(&mut self, line: &str, is_familiar: bool, undone: &str, chain: Chain) -> Result<(), Option<Effort>> {
        let is_utf8 = chain.layers().iter().all(|layer| layer.is_misread_utf8());
        let is_no_accident = is_utf8 && line.len() >= undone.len() + NO_ACCIDENT;
        let is_known = self.familiar.knows(undone, 0..undone.len());
        if undone == line {
            return Err(None);
        } else if is_known && (is_no_accident || !is_familiar) {
            return Ok(());
        }
        if is_no_accident && self.passes_triage(undone, 0..undone.len()) {
            return Ok(());
        }
        let pricer = self.pricer();
        let result = pricer.as_it_stands(undone);
        let oddness = if is_utf8 { 0.0 } else { result.verdict.oddness() };
        if !is_no_accident && pricer.as_it_stands(line).draft.bits < result.draft.bits + oddness + PLAIN {
            return Err(None);
        }
        // The result gets the search that a second run over the repaired file would give it.
        if let Some(effort) = self.effort(&result, false).filter(|_| !is_known) {
            let may_be_another_reader = is_utf8 && !is_no_accident;
            if may_be_another_reader
                || search::run(pricer, &result, effort).first().is_some_and(|deeper| deeper.draft.lead > -NEAR_MISS)
            {
                return Err(Some(effort));
            }
            self.budget.count(effort, result.verdict.suspicion(), false);
        }
        self.accept(undone, 0..undone.len(), &result);
        Ok(())
    }

    /// Scores only the words with something new in them. If those are too ordinary to earn a search, the text is sound.
    fn passes_triage(&mut self, text: &str, range: Range<usize>) -> bool {
        if self.budget.effort(0.0, false).is_some() {
            return false;
        }
        let (mut news, mut from) = (String::new(), range.start);
        while let (Some(stranger), _) = self.familiar.first_stranger(text, from..range.end) {
            let word = word_around(text, from..range.end, stranger);
            from = word.end;
            news.extend([&text[word], " "]);
        }
        let node = self.pricer().as_it_stands(&news);
        let passes = self.effort(&node, false).is_none();
        if passes {
            self.accept(text, range, &node);
        }
        passes
    }

    /// Remembers text as sound.
    fn accept(&mut self, text: &str, range: Range<usize>, node: &Node) {
        self.familiar.learn(text, range);
        self.judge.languages = node.verdict.languages.loosened(LANGUAGE_MEMORY);
    }

    fn effort(&self, node: &Node, is_suspect: bool) -> Option<Effort> {
        self.budget.effort(node.verdict.suspicion(), is_suspect)
    }

    /// Searches a line with `effort`, or with what it deserves, and learns from the outcome.
    fn look_closely(&mut self, text: &str, range: Range<usize>, effort: Option<Effort>, found: &mut Vec<Damage>) {
        if !self.evidence.is_alarming() && is_padding(&text[range.clone()]) {
            return self.familiar.learn(text, range);
        }
        if effort.is_none() && !self.evidence.is_alarming() && self.passes_triage(text, range.clone()) {
            return self.evidence.add_sound(1.0);
        }
        let (pricer, line) = (self.pricer(), &text[range.clone()]);
        let root = pricer.as_it_stands(line);
        let effort = effort.or_else(|| self.effort(&root, self.evidence.is_alarming()));
        let nodes = effort.map(|effort| search::run(pricer, &root, effort)).unwrap_or_default();
        let damage = damage_at(text, range.clone(), &nodes);
        let is_tie = damage.iter().any(|damage| damage.doubt == Some(Doubt::CloseReadings));
        found.extend(damage);

        let (usual, was_alarming) = (self.evidence.usual(), self.evidence.is_alarming());
        let mut is_news = false;
        if let Some(best) = nodes.first().filter(|best| best.draft.lead > -NEAR_MISS) {
            let chain = Chain::undone_by(best.draft.layers.iter().copied().take(MAX_LAYERS));
            if !is_tie {
                self.evidence.add_damaged(chain, ((best.draft.lead + NEAR_MISS) / (CERTAIN + NEAR_MISS)).min(1.0));
            }
            if best.draft.lead >= spans::CLOSE && !is_tie {
                let repaired = best.draft.text();
                self.accept(&repaired, 0..repaired.len(), best);
                is_news = Some(chain) != usual && best.verdict.suspicion() < CERTAIN;
            }
        } else {
            let is_spared = usual.is_some_and(|chain| chain.undo_exactly(line).is_some_and(|undone| undone == line));
            self.evidence.add_sound(if is_spared { 0.0 } else { 1.0 });
            self.accept(text, range, &root);
        }
        if let Some(effort) = effort {
            self.budget.count(
                effort,
                nodes.first().filter(|best| best.draft.lead > 0.0).unwrap_or(&root).verdict.suspicion(),
                is_news,
            );
        }
        // What passed for sound before the damage came to light may not have been.
        let has_new_chain = self.evidence.usual().is_some_and(|chain| Some(chain) != usual);
        if self.evidence.is_alarming() && (has_new_chain || !was_alarming) {
            self.familiar.clear();
        }
    }
}

/// Whether all that is not ASCII is one character in long runs, as in a rule or in test data. Repeating a character
/// multiplies its cost but adds no evidence.
fn is_padding(line: &str) -> bool {
    const LEAST_RUN: usize = 4;
    let mut others = line.chars().filter(|char| !char.is_ascii());
    others
        .next()
        .is_some_and(|first| others.all(|char| char == first) && line.contains(&String::from(first).repeat(LEAST_RUN)))
}

fn damage_at(text: &str, line: Range<usize>, nodes: &[Node]) -> Vec<Damage> {
    if nodes.first().is_none_or(|best| best.draft.lead <= 0.0) {
        return Vec::new();
    }
    let drafts: Vec<_> = nodes.iter().map(|node| &node.draft).collect();
    moved(spans::damage(&text[line.clone()], &drafts), line.start).collect()
}

fn moved(found: Vec<Damage>, by: usize) -> impl Iterator<Item = Damage> {
    found.into_iter().map(move |damage| Damage { span: damage.span.start + by..damage.span.end + by, ..damage })
}

/// The damage in a line that `chain` turns into `undone` as a whole.
fn exact_damage(line: &str, mut undone: String, chain: Chain) -> Damage {
    // Between code pages each character stands alone. Otherwise only ASCII does, if anything.
    let stands_alone =
        chain.layers().iter().all(|layer| layer.written.code_page().is_some() && layer.read.code_page().is_some());
    let keeps_ascii = chain.layers().iter().all(|layer| layer.keeps_ascii());
    let is_kept = |&(old, new): &(char, char)| old == new && (stands_alone || (keeps_ascii && old.is_ascii()));
    let head: usize = line.chars().zip(undone.chars()).take_while(is_kept).map(|(c, _)| c.len_utf8()).sum();
    let ends = line[head..].chars().rev().zip(undone[head..].chars().rev());
    let tail: usize = ends.take_while(is_kept).map(|(c, _)| c.len_utf8()).sum();
    undone.truncate(undone.len() - tail);
    undone.drain(..head);
    let readings = vec![Reading { text: undone, chain, bits: CERTAIN }];
    Damage { span: head..line.len() - tail, readings, doubt: None }
}
