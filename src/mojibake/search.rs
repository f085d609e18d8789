//! Tries layers on a line, outermost first, and ranks the drafts that result.

use super::draft::{Cell, Draft, Patch, same_text};
use super::judge::Judge;

use super::price::{Node, Pricer, Proposal, SEAM};
use super::spans::CLOSE;
use super::undo::{self, unusual, utf8};
use super::{Chain, HOLE, Layer, MAX_LAYERS, shortlist};
use crate::encoding::Encoding;

/// How many drafts of each depth are taken further for their promise, and how many more for being exact UTF-8: a layer
/// in the middle of a chain can look worse than the damage around it.
const BEAM: usize = 2;
const EXACT_BEAM: usize = 4;
/// Drafts this many bits behind the best are forgotten.
const SPREAD: f32 = 32.0;
/// Misread UTF-8 this far behind the best still goes on.
const PATIENCE: f32 = 12.0;
/// Exact UTF-8 that gains this much leaves no room for a legacy layer beside it.
const CONCLUSIVE: f32 = 30.0;

/// The most readings as UTF-8 that are scored for one draft, and what a character is taken to cost in choosing them.
const UTF8_TRIED: usize = 6;
const BITS_PER_CHARACTER: f32 = 12.0;

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Misread UTF-8 and the chains already met.
    Light,
    Full,
}

/// The drafts with at least one layer undone, best first. Nothing more would be done to the best one's text.
pub(super) fn run(pricer: Pricer, root: &Node, effort: Effort) -> Vec<Node> {
    let mut nodes = ranked(pricer, root, effort);
    // In a line with several faults, one repair can make room for another that did not pay beside it.
    while let Some(best) =
        nodes.first().filter(|best| best.draft.lead >= CLOSE && best.draft.layers.len() <= MAX_LAYERS)
    {
        if best.draft.assumed == 0.0 && best.verdict.oddness() == 0.0 {
            break;
        }
        let again = pricer.as_it_stands(&best.draft.text());
        let Some(more) = ranked(pricer, &again, effort).into_iter().next().filter(|more| more.draft.lead > 0.0) else {
            break;
        };
        nodes = vec![Node { draft: best.draft.continued(&more.draft), ..more }];
    }
    nodes
}

fn ranked(pricer: Pricer, root: &Node, effort: Effort) -> Vec<Node> {
    let mut nodes = children(pricer, root, effort);
    let (mut level, mut bar) = (0, root.promise);
    for _ in 0..MAX_LAYERS {
        nodes[level..].sort_by(|a, b| a.promise.total_cmp(&b.promise));
        let (mut deeper, mut exact, mut full) = (Vec::new(), 0..EXACT_BEAM, effort);
        for (rank, node) in nodes[level..].iter().enumerate() {
            let is_exact_utf8 = node.ends_in_utf8() && node.is_exact && exact.next().is_some();
            if is_exact_utf8 || (rank < BEAM && node.promise < bar + if node.ends_in_utf8() { PATIENCE } else { 0.0 }) {
                let deserves_full = node.promise < bar + PATIENCE;
                let effort = if deserves_full { std::mem::replace(&mut full, Effort::Light) } else { Effort::Light };
                deeper.extend(children(pricer, node, effort));
            }
            bar = bar.min(node.promise);
        }
        level = nodes.len();
        nodes.extend(deeper);
    }
    nodes.sort_by(|a, b| a.draft.bits.total_cmp(&b.draft.bits));
    nodes
}

/// The draft that `chain` makes of `line`, unscored, if each layer takes every character outside ASCII.
pub(super) fn follow(pricer: Pricer, line: &str, chain: Chain) -> Option<Draft> {
    let mut draft = Draft::of(line);
    for &layer in chain.layers().iter().rev() {
        let depth = draft.layers.len();
        let patch = undo::patch(&draft.cells, layer, depth);
        draft.cells = pricer.propose(&draft, &patch, None).cells;
        draft.layers.push(layer);
        let is_left = |cell: &Cell| !cell.c.is_ascii() && cell.c != HOLE && cell.marks[depth] == 0;
        if patch.pieces.is_empty() || draft.cells.iter().any(is_left) {
            return None;
        }
    }
    Some(draft)
}

fn children(pricer: Pricer, parent: &Node, effort: Effort) -> Vec<Node> {
    let (cells, undone) = (&parent.draft.cells, &parent.draft.layers);
    let mut brood = Brood { pricer, parent, tried: Vec::new(), nodes: Vec::new(), best: parent.promise };
    let patch = |layer: Layer| undo::patch(cells, layer, undone.len());

    let readers = utf8::likely_readers(cells).map(|reader| Layer::new(Encoding::UTF_8, reader.encoding));
    let met = pricer.evidence.layers_under(undone).filter(|layer| !layer.is_misread_utf8());
    brood.consider_all(&readers.chain(met).map(patch).collect::<Vec<_>>(), UTF8_TRIED);

    if effort == Effort::Full && undone.len() < MAX_LAYERS && !brood.is_settled() {
        brood.consider_all(&unusual::patches(cells, undone.len()), usize::MAX);
        let layers = shortlist::legacy_layers(cells, &parent.verdict, &pricer.judge, pricer.evidence.against_others());
        brood.consider_all(&layers.into_iter().map(patch).collect::<Vec<_>>(), usize::MAX);
    }
    brood.nodes
}

/// The children of one draft.
struct Brood<'a> {
    pricer: Pricer<'a>,
    parent: &'a Node,
    /// Each text, and its handicap. Several layers often give the same text, and only the likeliest matters.
    tried: Vec<(Vec<Cell>, f32)>,
    nodes: Vec<Node>,
    best: f32,
}

impl Brood<'_> {
    /// Whether one child is so good that only its like need be tried.
    fn is_settled(&self) -> bool {
        self.nodes
            .iter()
            .any(|node| node.ends_in_utf8() && node.is_exact && node.promise + CONCLUSIVE < self.parent.promise)
    }

    /// Scores the `most` likeliest different texts that `patches` give.
    fn consider_all(&mut self, patches: &[Patch], most: usize) {
        let draft = &self.parent.draft;
        let proposals = patches
            .iter()
            .filter(|patch| !patch.pieces.is_empty())
            .map(|patch| self.pricer.propose(draft, patch, None));
        let mut proposals: Vec<_> = proposals.filter(|proposal| !same_text(&proposal.cells, &draft.cells)).collect();
        // UTF-8 shortens the text, and the right reader shortens it most.
        let rank = |proposal: &Proposal| proposal.handicap + BITS_PER_CHARACTER * proposal.cells.len() as f32;
        proposals.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let mut room = most;
        for proposal in proposals {
            let is_outdone = |(cells, handicap): &(Vec<Cell>, f32)| {
                *handicap <= proposal.handicap && same_text(cells, &proposal.cells)
            };
            let is_utf8 = proposal.patch.layer.is_misread_utf8();
            let is_wanted = (room > 0 || !is_utf8) && ((is_utf8 && proposal.is_exact()) || !self.is_settled());
            if is_wanted && !self.tried.iter().any(is_outdone) {
                self.tried.push((proposal.cells.clone(), proposal.handicap));
                self.consider(proposal);
                room = room.saturating_sub(1);
            }
        }
    }

    /// Adds the better of: the whole proposal, and those of its pieces that help.
    fn consider(&mut self, whole: Proposal) {
        let (pricer, parent, patch) = (self.pricer, self.parent, whole.patch);
        let old = &parent.draft.cells;
        let limit = self.best + SPREAD;
        let is_exact_utf8 = patch.layer.is_misread_utf8() && whole.is_exact();
        let whole = pricer.price(parent, whole, if is_exact_utf8 { f32::INFINITY } else { limit });

        let is_conclusive =
            |node: &Node| is_exact_utf8 && node.promise + CONCLUSIVE * patch.pieces.len() as f32 / 4.0 < parent.promise;
        let is_divisible = patch.pieces.len() > 1
            && !whole.as_ref().is_some_and(is_conclusive)
            && whole.as_ref().is_none_or(|node| node.verdict.oddness() > 0.0);
        let taken = is_divisible.then(|| helpful_pieces(&pricer.judge, old, patch));
        let part = taken
            .filter(|taken| taken.contains(&true) && taken.contains(&false))
            .and_then(|taken| pricer.price(parent, pricer.propose(&parent.draft, patch, Some(&taken)), limit))
            .filter(|part| whole.as_ref().is_none_or(|whole| part.draft.bits < whole.draft.bits))
            .filter(|part| !same_text(&part.draft.cells, old));
        let whole = whole.filter(|_| part.is_none() || is_exact_utf8);
        for node in whole.into_iter().chain(part) {
            self.best = self.best.min(node.promise);
            self.nodes.push(node);
        }
    }
}

/// The cheapest choice of pieces, given what each gains and that neighbours tend to share their fate.
fn helpful_pieces(judge: &Judge, old: &[Cell], patch: &Patch) -> Vec<bool> {
    let (mut before, mut after) = (judge.start(), judge.start());
    let (mut done, mut gained) = (0, 0.0);
    // The best choice so far that leaves the last piece, and that takes it; and whether each took the piece before.
    let (mut costs, mut took_last) = ([0.0_f32; 2], Vec::new());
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
        took_last.push([costs[1] + SEAM < costs[0], costs[1] <= costs[0] + SEAM]);
        costs = [costs[0].min(costs[1] + SEAM), costs[1].min(costs[0] + SEAM) - gain];
    }
    let mut taken = vec![costs[1] <= costs[0]; took_last.len()];
    for index in (1..taken.len()).rev() {
        taken[index - 1] = took_last[index][usize::from(taken[index])];
    }
    taken
}
