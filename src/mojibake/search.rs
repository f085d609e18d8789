//! Tries layers on a line, outermost first, and ranks the drafts that result.

use super::draft::{Cell, Draft, FLATTENED_SPACE, LOST, Patch, cells_of, same_text};
use super::evidence::Evidence;
use super::judge::{Judge, Verdict};
use super::misreader::MISREADERS;
use super::undo::{self, unusual, utf8};
use super::{HOLE, Layer, MAX_LAYERS, leeway, shortlist};
use crate::encoding::Encoding;

/// How many drafts of each depth are taken further.
const BEAM: usize = 3;
/// Drafts this many bits behind the best are forgotten.
const SPREAD: f32 = 40.0;
/// A layer under UTF-8 may only show its worth after the next. A draft this far behind its parent still goes on.
const PATIENCE: f32 = 12.0;
/// A UTF-8 layer that gains this much leaves no room for a legacy one beside it.
const CONCLUSIVE: f32 = 45.0;
/// For each change between damaged and sound text within a line, and more within a word.
const SEAM: f32 = 6.0;
const SEAM_IN_WORD: f32 = 5.0;
/// Once, for a line whose no-break spaces became plain ones.
const FLATTENING: f32 = 7.0;
/// For a flattened no-break space that merged with the space after it.
const MERGED_SPACE: f32 = 3.0;
/// Text that fits no language gains from many changes by chance. So a repair pays for what is still odd in it, at this
/// rate. Bytes seldom form UTF-8 by chance.
const ODDNESS_AFTER_UTF8: f32 = 0.25;
const ODDNESS_AFTER_OTHERS: f32 = 1.5;

/// The part of a gain beyond its leeway that is disallowed. The rest still ranks the readings.
const OVERCLAIM: f32 = 0.8;

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Misread UTF-8 and the chains already met.
    Light,
    Full,
}

/// A draft, with what the judge said of it.
pub(super) struct Node {
    pub draft: Draft,
    pub verdict: Verdict,
    /// Its bits without the price of oddness, which a deeper layer may yet remove.
    promise: f32,
}

impl Node {
    /// Whether nothing in it calls for another look.
    pub(super) fn is_clean(&self) -> bool {
        let (cells, depth) = (&self.draft.cells, self.draft.layers.len().saturating_sub(1));
        let is_whole = cells.iter().all(|cell| cell.c.is_ascii() || cell.c == HOLE || cell.marks[depth] != 0);
        is_whole && self.verdict.oddness(|_| true) < 2.0
    }
}

pub(super) struct Search<'a> {
    pub judge: Judge,
    pub evidence: &'a Evidence,
}

impl Search<'_> {
    pub(super) fn as_it_stands(&self, line: &str) -> Node {
        let cells = cells_of(line);
        let verdict = self.judge.verdict(&cells, f32::INFINITY).expect("nothing passes an infinite limit");
        let draft = Draft { cells, layers: Vec::new(), assumed: 0.0, bits: verdict.bits };
        Node { promise: draft.bits, draft, verdict }
    }

    /// The drafts with at least one layer undone, best first.
    pub(super) fn run(&self, root: &Node, effort: Effort) -> Vec<Node> {
        let mut nodes = self.children(root, effort);
        let mut level = 0..nodes.len();
        let mut bar = root.promise;
        for _ in 0..MAX_LAYERS {
            nodes[level.clone()].sort_by(|a, b| a.promise.total_cmp(&b.promise));
            let mut deeper = Vec::new();
            for (rank, node) in nodes[level.clone()].iter().enumerate().take(BEAM) {
                let under_utf8 = node.draft.layers.last().is_some_and(|layer| layer.written == Encoding::UTF_8);
                if node.promise < bar + if under_utf8 { PATIENCE } else { 0.0 } {
                    let is_best = rank == 0 && node.promise < bar;
                    deeper.extend(self.children(node, if is_best { effort } else { Effort::Light }));
                }
                bar = bar.min(node.promise);
            }
            level = nodes.len()..nodes.len() + deeper.len();
            nodes.extend(deeper);
        }
        nodes.sort_by(|a, b| a.draft.bits.total_cmp(&b.draft.bits));
        nodes
    }

    /// The draft that `layers` make of the line, if each finds something to undo.
    pub(super) fn follow(&self, root: &Node, layers: impl Iterator<Item = Layer>) -> Option<Node> {
        let mut last: Option<Node> = None;
        for layer in layers {
            let parent = last.as_ref().unwrap_or(root);
            let patch = undo::patch(&parent.draft.cells, layer, parent.draft.layers.len());
            let cells = Some(patch.apply(&parent.draft.cells, |_| true)).filter(|_| !patch.pieces.is_empty())?;
            last = Some(self.node(parent, &patch, cells, |_| true, f32::INFINITY)?);
        }
        last
    }

    fn children(&self, parent: &Node, effort: Effort) -> Vec<Node> {
        let (cells, undone) = (&parent.draft.cells, &parent.draft.layers);
        let depth = undone.len();
        let odds =
            |layer: Layer| self.evidence.bits(&[undone.as_slice(), &[layer]].concat()) - self.evidence.bits(undone);
        let mut brood = Brood { search: self, parent, tried: Vec::new(), nodes: Vec::new(), best: parent.promise };

        let readers = MISREADERS.iter().filter(|reader| utf8::may_apply(cells, reader));
        let utf8_layers = readers.map(|reader| Layer::new(Encoding::UTF_8, reader.encoding));
        let mut layers: Vec<_> =
            utf8_layers.chain(self.evidence.layers_under(undone)).map(|layer| (odds(layer), layer)).collect();
        layers.sort_by(|a, b| a.0.total_cmp(&b.0));
        layers.dedup();
        layers.into_iter().for_each(|(_, layer)| brood.consider(&undo::patch(cells, layer, depth)));

        let is_settled = brood.nodes.iter().any(|node| {
            let is_utf8 = node.draft.layers[depth].written == Encoding::UTF_8;
            is_utf8 && node.draft.assumed == parent.draft.assumed && node.promise + CONCLUSIVE < parent.promise
        });
        if effort == Effort::Full && !is_settled && depth < MAX_LAYERS {
            unusual::patches(cells, depth).iter().for_each(|patch| brood.consider(patch));
            if !parent.verdict.words.is_empty() {
                let mut layers = shortlist::legacy_layers(cells, &parent.verdict, &self.judge, odds);
                layers.sort_by_cached_key(|&layer| (odds(layer) * 8.0) as i32);
                layers.into_iter().for_each(|layer| brood.consider(&undo::patch(cells, layer, depth)));
            }
        }
        brood.nodes
    }

    /// Prices `cells`, which are the parent's with the pieces that `taken` picks.
    fn node(
        &self,
        parent: &Node,
        patch: &Patch,
        mut cells: Vec<Cell>,
        taken: impl Fn(usize) -> bool,
        limit: f32,
    ) -> Option<Node> {
        let depth = parent.draft.layers.len();
        let layers = [parent.draft.layers.as_slice(), &[patch.layer]].concat();
        let pieces = patch.pieces.iter().enumerate().filter(|&(index, _)| taken(index));
        let mut assumed =
            parent.draft.assumed + pieces.map(|(_, piece)| piece.bits).sum::<f32>() + seams(&cells, depth);
        if cells.iter().any(|cell| cell.marks[depth] & FLATTENED_SPACE != 0) {
            assumed += FLATTENING + self.respace(&mut cells, depth);
        }
        let is_mixed_up =
            |cell: &Cell| cell.c.is_control() && !cell.c.is_ascii() && patch.layer.read.encode_char(cell.c).is_err();
        if patch.layer.read == Encoding::WINDOWS_1252
            && parent.draft.cells.iter().any(|cell| {
                !matches!(cell.c, '\u{81}' | '\u{8d}' | '\u{8f}' | '\u{90}' | '\u{9d}') && is_mixed_up(cell)
            })
        {
            assumed += 3.0;
        }
        let mut overhead = assumed + self.evidence.bits(&layers);
        let verdict = self.judge.verdict(&cells, limit - overhead)?;
        let rate = if patch.layer.written == Encoding::UTF_8 && patch.layer.keeps_ascii() {
            ODDNESS_AFTER_UTF8
        } else {
            ODDNESS_AFTER_OTHERS
        };
        let oddness = verdict.oddness(|word| cells[word.cells.clone()].iter().any(|cell| cell.marks[depth] != 0));
        if rate == ODDNESS_AFTER_OTHERS && patch.layer.keeps_ascii() && !patch.layer.lost_escapes() {
            let gain = parent.verdict.bits - verdict.bits;
            let overclaimed = (gain - leeway::most_for_layer(&parent.draft.cells, patch, &taken)).max(0.0) * OVERCLAIM;
            (assumed, overhead) = (assumed + overclaimed, overhead + overclaimed);
        }
        let promise = verdict.bits + overhead;
        Some(Node { draft: Draft { cells, layers, assumed, bits: promise + rate * oddness }, verdict, promise })
    }

    /// A space that ended a sequence may have been a space as well, or only a space after a dropped byte. Takes what
    /// reads best at each, and returns the bits for assuming so.
    fn respace(&self, cells: &mut Vec<Cell>, depth: usize) -> f32 {
        const CONTEXT: usize = 8;
        let mut assumed = 0.0;
        for at in (0..cells.len()).rev() {
            let cell = cells[at];
            let ends_in_space = cell.marks[depth] & FLATTENED_SPACE != 0 && u32::from(cell.c) & 0x3F == 0x20;
            if !ends_in_space || cell.c == '\u{A0}' {
                continue;
            }
            let space = Cell { c: ' ', ..cell };
            let mut options = vec![(0.0, vec![cell])];
            if cell.c < '\u{250}' && cells.get(at + 1).is_some_and(|next| next.c != ' ') {
                options.push((MERGED_SPACE, vec![cell, space]));
            } else if cell.c.len_utf8() == 3 && !cell.c.is_alphabetic() {
                options.push((utf8::DROPPED_BYTE, vec![cell.becomes(HOLE, depth, LOST), space]));
            }
            let (before, after) =
                (&cells[at.saturating_sub(CONTEXT)..at], &cells[at + 1..cells.len().min(at + CONTEXT)]);
            let cost = |(bits, middle): &(f32, Vec<Cell>)| bits + self.judge.bits(&[before, middle, after].concat());
            if let Some((bits, middle)) = options.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))) {
                assumed += bits;
                cells.splice(at..=at, middle);
            }
        }
        assumed
    }
}

/// The children of one draft.
struct Brood<'a> {
    search: &'a Search<'a>,
    parent: &'a Node,
    /// Several layers often give the same text. The likeliest comes first and is the one kept.
    tried: Vec<(Vec<Cell>, f32)>,
    nodes: Vec<Node>,
    best: f32,
}

impl Brood<'_> {
    /// Adds the better of: all of the patch, and those of its pieces that help.
    fn consider(&mut self, patch: &Patch) {
        let (search, parent) = (self.search, self.parent);
        let old = &parent.draft.cells;
        if patch.pieces.is_empty() {
            return;
        }
        let cells = patch.apply(old, |_| true);
        let depth = parent.draft.layers.len();
        let handicap = seams(&cells, depth)
            + self.search.evidence.bits(&[parent.draft.layers.as_slice(), &[patch.layer]].concat())
            - if patch.layer.read == Encoding::ISO_8859_1 && old.iter().any(|cell| cell.c.is_control()) {
                3.0
            } else {
                0.0
            };
        if same_text(&cells, old)
            || self.tried.iter().any(|(tried, bits)| *bits <= handicap && same_text(tried, &cells))
        {
            return;
        }
        self.tried.push((cells.clone(), handicap));
        let limit = self.best + SPREAD;
        let whole = search.node(parent, patch, cells, |_| true, limit);
        let is_clean = whole.as_ref().is_some_and(|node| node.verdict.oddness(|_| true) == 0.0);
        let taken = (patch.pieces.len() > 1 && !is_clean).then(|| helpful_pieces(&search.judge, old, patch));
        let part = taken.filter(|taken| taken.contains(&true) && taken.contains(&false)).and_then(|taken| {
            search.node(parent, patch, patch.apply(old, |index| taken[index]), |index| taken[index], limit)
        });
        // What is still odd after UTF-8 may be the next layer, which needs every piece.
        let key = |node: &Node| if patch.layer.written == Encoding::UTF_8 { node.promise } else { node.draft.bits };
        if let Some(node) = whole.into_iter().chain(part).min_by(|a, b| key(a).total_cmp(&key(b))) {
            self.best = self.best.min(node.promise);
            self.nodes.extend((!same_text(&node.draft.cells, old)).then_some(node));
        }
    }
}

/// The bits for leaving some characters outside ASCII as they were.
fn seams(cells: &[Cell], depth: usize) -> f32 {
    let (mut bits, mut last, mut same_word) = (0.0, None, false);
    for cell in cells {
        same_word &= !cell.is_separator();
        if cell.c.is_ascii() || cell.c == HOLE {
            continue;
        }
        // What an outer layer left alone has been paid for.
        let undone = cell.marks[depth] != 0;
        if !undone && depth > 0 && cell.marks[..depth].iter().all(|&marks| marks == 0) {
            continue;
        }
        if last.replace(undone).is_some_and(|last| last != undone) {
            bits += SEAM + if same_word { SEAM_IN_WORD } else { 0.0 };
        }
        same_word = true;
    }
    bits
}

/// The cheapest choice of pieces, given what each gains and that neighbours tend to share their fate.
fn helpful_pieces(judge: &Judge, old: &[Cell], patch: &Patch) -> Vec<bool> {
    let (mut before, mut after) = (judge.start(), judge.start());
    let (mut done, mut gained) = (0, 0.0);
    // The best choice so far that leaves, and that takes, the last piece; and how each piece got there.
    let (mut costs, mut came_from) = ([0.0_f32; 2], Vec::new());
    for (index, piece) in patch.pieces.iter().enumerate() {
        let next = patch.pieces.get(index + 1).map_or(old.len(), |next| next.old.start);
        let word_end = (piece.old.end..next).find(|&at| old[at].is_separator()).map_or(next, |at| at + 1);
        before.push(&old[done..word_end]);
        for part in [&old[done..piece.old.start], &patch.cells[piece.new.clone()], &old[piece.old.end..word_end]] {
            after.push(part);
        }
        done = word_end;
        let total = before.bits_if_ended() - after.bits_if_ended();
        let gain = total - std::mem::replace(&mut gained, total) - piece.bits;
        let from = [costs[1] + SEAM < costs[0], costs[1] <= costs[0] + SEAM];
        costs = [costs[0].min(costs[1] + SEAM), costs[1].min(costs[0] + SEAM) - gain];
        came_from.push(from);
    }
    let mut state = costs[1] <= costs[0];
    let mut taken: Vec<bool> = came_from
        .iter()
        .rev()
        .map(|from| {
            let taken = state;
            state = from[usize::from(state)];
            taken
        })
        .collect();
    taken.reverse();
    taken
}
