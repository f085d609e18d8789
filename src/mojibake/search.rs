//! Tries layers on a line, outermost first, and ranks the drafts that result.

use super::draft::{Cell, Patch, same_text};
use super::judge::Judge;
use super::misreader::MISREADERS;
use super::price::{Node, Pricer, SEAM};
use super::undo::{self, unusual, utf8};
use super::{Layer, MAX_LAYERS, shortlist};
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

/// How hard to look.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Misread UTF-8 and the chains already met.
    Light,
    Full,
}

/// The drafts with at least one layer undone, best first.
pub(super) fn run(pricer: Pricer, root: &Node, effort: Effort) -> Vec<Node> {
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

/// The draft that `layers` make of the line, if each finds something to undo.
pub(super) fn follow(pricer: Pricer, root: &Node, layers: impl Iterator<Item = Layer>) -> Option<Node> {
    let mut last: Option<Node> = None;
    for layer in layers {
        let parent = last.as_ref().unwrap_or(root);
        let patch = undo::patch(&parent.draft.cells, layer, parent.draft.layers.len());
        patch.pieces.first()?;
        last = Some(pricer.price(parent, pricer.propose(parent, &patch, None), f32::INFINITY)?);
    }
    last
}

fn children(pricer: Pricer, parent: &Node, effort: Effort) -> Vec<Node> {
    let (cells, undone) = (&parent.draft.cells, &parent.draft.layers);
    let depth = undone.len();
    let mut brood = Brood { pricer, parent, tried: Vec::new(), nodes: Vec::new(), best: parent.promise };

    let readers = MISREADERS.iter().filter(|reader| utf8::may_apply(cells, reader));
    let utf8_layers = readers.map(|reader| Layer::new(Encoding::UTF_8, reader.encoding));
    brood.consider_all(utf8_layers.chain(pricer.evidence.layers_under(undone)));

    let is_conclusive = |node: &Node| node.ends_in_utf8() && node.is_exact && node.promise + CONCLUSIVE < parent.promise;
    if effort == Effort::Full && depth < MAX_LAYERS && !brood.nodes.iter().any(is_conclusive) {
        unusual::patches(cells, depth).iter().for_each(|patch| brood.consider(patch));
        let surcharge = pricer.evidence.against_others();
        brood.consider_all(shortlist::legacy_layers(cells, &parent.verdict, &pricer.judge, surcharge).into_iter());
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
    fn consider_all(&mut self, layers: impl Iterator<Item = Layer>) {
        let draft = &self.parent.draft;
        let mut layers: Vec<_> = layers.map(|layer| (self.pricer.evidence.bits_under(&draft.layers, layer), layer)).collect();
        layers.sort_by(|a, b| a.0.total_cmp(&b.0));
        layers.dedup();
        layers.into_iter().for_each(|(_, layer)| self.consider(&undo::patch(&draft.cells, layer, draft.layers.len())));
    }

    /// Adds the better of: all of the patch, and those of its pieces that help.
    fn consider(&mut self, patch: &Patch) {
        let (pricer, parent) = (self.pricer, self.parent);
        let old = &parent.draft.cells;
        if patch.pieces.is_empty() {
            return;
        }
        let whole = pricer.propose(parent, patch, None);
        let is_outdone = |(tried, handicap): &(Vec<Cell>, f32)| *handicap <= whole.handicap && same_text(tried, &whole.cells);
        if same_text(&whole.cells, old) || self.tried.iter().any(is_outdone) {
            return;
        }
        self.tried.push((whole.cells.clone(), whole.handicap));
        let limit = self.best + SPREAD;
        let is_exact_utf8 = patch.layer.is_misread_utf8() && whole.is_exact();
        let whole = pricer.price(parent, whole, if is_exact_utf8 { f32::INFINITY } else { limit });

        let is_divisible = patch.pieces.len() > 1 && whole.as_ref().is_none_or(|node| node.verdict.oddness() > 0.0);
        let taken = is_divisible.then(|| helpful_pieces(&pricer.judge, old, patch));
        let part = taken
            .filter(|taken| taken.contains(&true) && taken.contains(&false))
            .and_then(|taken| pricer.price(parent, pricer.propose(parent, patch, Some(&taken)), limit))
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
