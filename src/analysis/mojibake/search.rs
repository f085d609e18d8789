//! Searches for the layers that a line went through, outermost first.
//!
//! Each step makes a draft for every layer that may apply, and asks `decision` for the odds that the cheapest is right. If
//! it is sure, and the text is still odd, the next step starts from that draft.

use std::sync::LazyLock;

use super::decision::{self, OFFERED, SURE};
use super::draft::{Draft, DraftChar, MAX_DRAFT_LAYERS, same_text};
use super::evidence::ChainPrior;
use super::features::{AsciiText, RepairFeatures};
use super::misreader::{Misreader, is_western, readers};
use super::undo::{self, UndoContext, transcoded};
use super::{Chain, LOST_CHAR, Layer, has_bare_jis, screening, shortlist};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;

/// Two readings that are closer than this many bits cannot be told apart.
pub(super) const CLOSE: f32 = 1.5;
/// The cost of a switch between damaged and undamaged text within a line.
const SEAM: f32 = 6.0;
/// The cost of windows-1252 giving C1 controls for bytes that it has symbols for, as Latin-1 does.
const LATIN1_CONTROLS: f32 = 3.0;
/// The cost of combining accents in UTF-8 that a reader other than a Western one misread. Many pairs of letters give one.
const LOOSE_ACCENTS: f32 = 10.0;
/// The most different texts that are scored for misread UTF-8, and for legacy layers.
const MAX_UTF8_TEXTS: usize = 4;
const MAX_LEGACY_TEXTS: usize = 5;
/// The most legacy layers that are undone to find those texts.
const MAX_LEGACY_LAYERS: usize = 16;
/// If most of a field went through a chain, its repair is still offered for a value that it makes less plausible by up to
/// this many bits.
const LEFTOVER: f32 = 8.0;
/// Above this oddness, a line counts as nonsense, and the layers that also change ASCII (UTF-16 and EBCDIC) are tried.
const NONSENSE: f32 = 12.0;
/// If exact UTF-8 gains this many bits, no other kind of layer is tried.
const CONCLUSIVE: f32 = 30.0;

/// The chains in which a legacy misreading lies on top of misread UTF-8. The text between their layers looks no better than
/// the damaged text, so they are tried as a whole. A spreadsheet on a Mac opens UTF-8 as windows-1252 and saves it as Mac
/// Roman, which is then opened as windows-1252 again: `é` becomes `Ì©`, and then `í©`.
static STACKED_CHAINS: LazyLock<Vec<Chain>> = LazyLock::new(|| {
    let opened = (Encoding::UTF_8, Encoding::WINDOWS_1252);
    let saved = (Encoding::MAC_ROMAN, Encoding::WINDOWS_1252);
    [&[opened, saved][..], &[opened, saved, saved]].into_iter().filter_map(Chain::of).collect()
});

/// Which layers are tried.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SearchEffort {
    /// Only those of the expected chains, and repeats of them.
    Expected,
    Full,
}

/// The search in one line.
pub(super) struct LineSearch<'a> {
    line: &'a str,
    languages: Languages,
    ascii_text: AsciiText,
    prior: ChainPrior<'a>,
    effort: SearchEffort,
}

/// The result of a search.
pub(super) struct SearchOutcome {
    /// The best draft, and then its rivals.
    pub drafts: Vec<Draft>,
    /// The log₂-odds that the best one is right.
    pub odds: f32,
}

impl<'a> LineSearch<'a> {
    pub(super) fn new(line: &'a str, languages: Languages, prior: ChainPrior<'a>, effort: SearchEffort) -> Self {
        let (ascii_text, languages) = AsciiText::of(line, languages);
        Self { line, languages, ascii_text, prior, effort }
    }

    pub(super) fn unchanged(&self) -> Draft {
        Draft::of(self.line, self.languages)
    }

    /// Returns the best reading of the line, if it is worth offering.
    pub(super) fn run(&self) -> Option<SearchOutcome> {
        let mut outcome = self.step(&self.unchanged()).filter(|first| first.odds > OFFERED)?;
        while let best = &outcome.drafts[0]
            && outcome.odds >= SURE
            && best.layers.len() < MAX_DRAFT_LAYERS
            && (best.oddness() > 0.0 || !self.prior.layers_under(&best.layers).is_empty())
            // No text is meant to have C1 controls, so less is needed to repair those that a repair has left.
            && let has_controls = best.chars.iter().any(|it| matches!(it.c, '\u{80}'..='\u{9F}'))
            && let Some(next) = self.step(best).filter(|next| next.odds >= SURE - f32::from(has_controls))
        {
            outcome.drafts = next.drafts;
        }
        Some(outcome)
    }

    /// Returns whether some layer makes the text enough more plausible to be worth a closer look.
    pub(super) fn is_promising(&self) -> bool {
        let unchanged = self.unchanged();
        let ranked = self.ranked_children(&unchanged);
        ranked.iter().any(|draft| draft.cost() - draft.chain_bits / 4.0 < unchanged.cost())
    }

    /// Undoes one more step on `parent`. Returns the resulting drafts, cheapest first, and the log-odds that the first is
    /// right. Returns `None` if no layer changes the text.
    fn step(&self, parent: &Draft) -> Option<SearchOutcome> {
        let drafts = self.ranked_children(parent);
        let best = drafts.first()?;
        let depth = parent.layers.len();
        let gain = parent.cost() - best.cost();
        let is_expected = self.prior.needs_no_proof(&best.layers, depth, best.assumed == parent.assumed);
        let odds = if is_expected && gain >= CLOSE {
            f32::INFINITY
        } else if !is_expected && gain < -LEFTOVER {
            f32::NEG_INFINITY
        } else {
            // By Bayes' rule, the odds rise by as much as the field's votes have made the layers cheaper.
            let features = self.features(parent, &drafts);
            let discount = features.chain_cost - (best.chain_bits - parent.chain_bits);
            let odds = decision::log_odds(&features);
            if gain > 0.0 { odds + discount } else { odds }
                .max(if is_expected { gain + LEFTOVER } else { f32::MIN }.min(SURE - 1.0))
        };
        Some(SearchOutcome { drafts, odds })
    }

    /// Returns the features of the step from `parent` to the first of its `ranked` children.
    pub(super) fn features(&self, parent: &Draft, ranked: &[Draft]) -> RepairFeatures {
        let best = &ranked[0];
        let rival = ranked.iter().find(|rival| !rival.is_related(best) && !same_text(&rival.chars, &best.chars));
        RepairFeatures::of(parent, best, rival.map(|rival| rival.cost() - best.cost()), self.ascii_text)
    }

    /// Returns the drafts that one step can make of `parent`, cheapest first.
    pub(super) fn ranked_children(&self, parent: &Draft) -> Vec<Draft> {
        let is_full = self.effort == SearchEffort::Full;
        let expected = self.prior.next_layers(&parent.layers);
        let mut utf8 = Vec::from_iter(expected.iter().copied().filter(|layer| layer.is_misread_utf8()));
        if is_full {
            let more = Vec::from_iter(utf8_layers(&parent.chars).filter(|layer| !utf8.contains(layer)));
            utf8.extend(more);
        }
        let mut drafts = self.children(parent, utf8, MAX_UTF8_TEXTS);
        self.add_repeats(&mut drafts);

        let is_conclusive =
            |it: &Draft| it.assumed == parent.assumed && it.cost() + CONCLUSIVE + 2.0 * it.oddness() < parent.cost();
        let tries_all = is_full && !drafts.iter().any(is_conclusive);
        let mut others = Vec::from_iter(expected.iter().copied().filter(|layer| !layer.is_misread_utf8()));
        // The layers that change ASCII too turn a text into nonsense.
        let oddness = if tries_all { parent.oddness() } else { 0.0 };
        if oddness > NONSENSE || tries_all && has_bare_jis(self.line) {
            others.extend(transcoded::possible_layers(&parent.chars));
        }
        drafts.extend(self.children(parent, others, usize::MAX));
        if tries_all {
            let legacy =
                shortlist::legacy_layers(parent, self.languages).into_iter().filter(|it| !expected.contains(it));
            drafts.extend(self.children(parent, legacy.take(MAX_LEGACY_LAYERS).collect(), MAX_LEGACY_TEXTS));
        }
        let is_tried = |chain: &&Chain| oddness > 0.0 || self.prior.chains().any(|expected| expected == *chain);
        let stacked = STACKED_CHAINS.iter().filter(is_tried).filter(|_| parent.layers.is_empty());
        drafts.extend(stacked.filter_map(|chain| self.follow_exactly(parent, *chain)));
        drafts.sort_by(|one, other| one.cost().total_cmp(&other.cost()));
        drafts
    }

    /// Adds the drafts that undo misread UTF-8 again, by the same reader or a Western one. A program that misreads a file
    /// once often does so again, and the text in between can look worse than the damaged text.
    fn add_repeats(&self, drafts: &mut Vec<Draft>) {
        let mut level = 0;
        while level < drafts.len() {
            let mut deeper = Vec::new();
            for parent in drafts[level..].iter().filter(|it| it.layers.len() < MAX_DRAFT_LAYERS) {
                let last = parent.layers[parent.layers.len() - 1];
                let may_repeat = |reader: &&Misreader| reader.encoding == last.read || reader.is_western();
                let readers = screening::readers_with_sequence(parent.chars.iter().map(|it| it.c)).iter();
                let layers = readers.filter(may_repeat).map(|reader| Layer::new(Encoding::UTF_8, reader.encoding));
                deeper.extend(self.children(parent, layers.collect(), 2));
            }
            level = drafts.len();
            drafts.extend(deeper);
        }
    }

    /// Undoes each of `layers` on `parent`, and scores the `most` likeliest different texts.
    fn children(&self, parent: &Draft, layers: Vec<Layer>, most: usize) -> Vec<Draft> {
        let depth = parent.layers.len();
        let mut texts = Vec::new();
        for (rank, layer) in layers.into_iter().enumerate() {
            let (chars, layer) = undo::undo(&parent.chars, layer, self.undo_context(depth));
            let is_expected = || self.prior.next_layers(&parent.layers).contains(&layer.plain());
            if !same_text(&chars, &parent.chars) && (!is_accident(&parent.chars, &chars, layer, depth) || is_expected())
            {
                // UTF-8 shortens the text, and the right reader shortens it most.
                let cost = self.layer_bits(parent, &chars, layer) + assumed_bits(&chars, depth);
                let order = if layer.is_misread_utf8() { cost + 2.0 * SEAM * chars.len() as f32 } else { rank as f32 };
                texts.push((order, cost, chars, layer));
            }
        }
        texts.sort_by(|one, other| one.0.total_cmp(&other.0));
        // Text that is valid UTF-8 throughout has lost no bytes.
        let is_whole =
            |chars: &[DraftChar]| chars.iter().all(|it| it.c.is_ascii() || it.is_undone(depth) && it.assumed == 0);
        if texts.iter().any(|(_, _, chars, layer)| layer.is_utf8_in_code_page() && is_whole(chars)) {
            texts.retain(|(.., layer)| !layer.alterations.is_lossy());
        }
        let mut chosen: Vec<(f32, Vec<DraftChar>, Layer)> = Vec::new();
        for (_, cost, chars, layer) in texts {
            match chosen.iter().position(|(_, other, _)| same_text(other, &chars)) {
                Some(twin) if cost < chosen[twin].0 => chosen[twin] = (cost, chars, layer),
                None if chosen.len() < most => chosen.push((cost, chars, layer)),
                _ => {}
            }
        }
        let child = |(_, chars, layer): (f32, Vec<DraftChar>, Layer)| {
            self.helpful_part(parent, self.child(parent, chars, &[layer]))
        };
        chosen.into_iter().map(child).collect()
    }

    fn undo_context(&self, depth: usize) -> UndoContext<'_> {
        UndoContext { depth, languages: &self.languages, expected: self.prior.alterations }
    }

    /// Returns the prior cost of `layer` having made `parent` out of `chars`.
    fn layer_bits(&self, parent: &Draft, chars: &[DraftChar], layer: Layer) -> f32 {
        let is_latin1_control = |it: &DraftChar| {
            matches!(it.c, '\u{80}'..='\u{9F}')
                && layer.read.code_page().is_some_and(|page| page.char(it.c as u8).is_some())
        };
        let is_really_latin1 = layer.read == Encoding::WINDOWS_1252 && parent.chars.iter().any(is_latin1_control);
        let is_new_accent = |it: &DraftChar| matches!(it.c, '\u{300}'..'\u{370}') && it.is_undone(parent.layers.len());
        let has_loose_accent = layer.is_misread_utf8() && !is_western(layer.read) && chars.iter().any(is_new_accent);
        self.prior.bits_under(&parent.layers, layer)
            + LATIN1_CONTROLS * f32::from(is_really_latin1)
            + LOOSE_ACCENTS * f32::from(has_loose_accent)
    }

    /// Scores `chars`, which is `parent` with `layers` undone.
    fn child(&self, parent: &Draft, chars: Vec<DraftChar>, layers: &[Layer]) -> Draft {
        let depth = parent.layers.len();
        let assumed = parent.assumed + assumed_bits(&chars, depth);
        let all = [&parent.layers, layers].concat();
        let inner_bits = (depth + 1..all.len()).map(|at| self.prior.bits_under(&all[..at], all[at])).sum::<f32>();
        let chain_bits = parent.chain_bits + self.layer_bits(parent, &chars, layers[0]) + inner_bits;
        Draft { layers: all, assumed, chain_bits, ..Draft::scored(chars, self.languages) }
    }

    /// Undoes all of `chain` on `parent`, wherever it can. Returns `None` if one of its layers applies nowhere.
    pub(super) fn follow(&self, parent: &Draft, chain: Chain) -> Option<Draft> {
        let mut chars = parent.chars.clone();
        let mut layers = Vec::new();
        for (depth, layer) in chain.outermost_first().enumerate() {
            let (undone, layer) = undo::undo(&chars, layer, self.undo_context(depth));
            chars = Some(undone).filter(|undone| undone.iter().any(|it| it.is_undone(depth)))?;
            layers.push(layer);
        }
        Some(self.child(parent, chars, &layers))
    }

    /// Undoes `chain` on the words that it fits exactly, if there are any.
    fn follow_exactly(&self, parent: &Draft, chain: Chain) -> Option<Draft> {
        let fits = |chars: &[DraftChar]| {
            let has_pair = chars.windows(2).any(|pair| pair.iter().all(|it| !it.c.is_ascii()));
            has_pair && chain.undo_exactly(&String::from_iter(chars.iter().map(|it| it.c))).is_some()
        };
        parent.words.iter().find(|word| fits(&parent.chars[word.chars.clone()]))?;
        let whole = self.follow(parent, chain)?;
        let pairs = parent.aligned_with(&whole);
        let taken = Vec::from_iter(pairs.iter().map(|pair| fits(&parent.chars[parent.chars_in(&pair.old)])));
        taken.contains(&true).then(|| self.spliced(parent, &whole, &taken))
    }

    /// Returns `child`, or only some of its changes if that is cheaper. This is the Viterbi algorithm, with one state for
    /// words that are changed and one for words that are left.
    fn helpful_part(&self, parent: &Draft, child: Draft) -> Draft {
        let depth = parent.layers.len();
        let pairs = parent.aligned_with(&child);
        // Leaving a word unrepaired costs more if the layer is misread UTF-8, or if most of the field went through it.
        let is_usual = child.layers[depth].plain().is_misread_utf8() || child.chain_bits < parent.chain_bits;
        let seam = if is_usual { 2.0 * SEAM } else { SEAM };
        let (mut left, mut changed) = (0.0_f32, 0.0_f32);
        // For each pair and each of its states, whether the cheapest way to it comes from a changed word.
        let mut follows_change = Vec::with_capacity(pairs.len());
        for pair in &pairs {
            let chars = &child.chars[child.chars_in(&pair.new)];
            if chars.iter().any(|it| it.is_undone(depth)) {
                let gain = parent.bits_of(&pair.old) - child.bits_of(&pair.new) - assumed_bits(chars, depth);
                follows_change.push([changed + seam < left, changed <= left + seam]);
                (left, changed) = (left.min(changed + seam), changed.min(left + seam) - gain);
            } else {
                follows_change.push([false, true]);
            }
        }
        let mut taken = vec![changed <= left; pairs.len()];
        for at in (1..taken.len()).rev() {
            taken[at - 1] = follows_change[at][usize::from(taken[at])];
        }
        if !taken.contains(&true) || !taken.contains(&false) {
            return child;
        }
        let part = self.spliced(parent, &child, &taken);
        if part.cost() < child.cost() && !same_text(&part.chars, &parent.chars) { part } else { child }
    }

    /// Returns `child` with the words of `parent` in place of the aligned words that are not `taken`.
    fn spliced(&self, parent: &Draft, child: &Draft, taken: &[bool]) -> Draft {
        let mut chars = Vec::with_capacity(parent.chars.len());
        for (pair, is_taken) in parent.aligned_with(child).iter().zip(taken) {
            let (draft, words) = if *is_taken { (child, &pair.new) } else { (parent, &pair.old) };
            chars.extend_from_slice(&draft.chars[draft.chars_in(words)]);
        }
        self.child(parent, chars, &child.layers[parent.layers.len()..])
    }
}

/// Returns the layers of misread UTF-8 that may apply to `chars`. windows-1252 always may, because alterations can hide it.
fn utf8_layers(chars: &[DraftChar]) -> impl Iterator<Item = Layer> {
    let code_pages = screening::readers_with_sequence(chars.iter().map(|it| it.c));
    let has_wide = chars.iter().any(DraftChar::is_wide);
    let may_apply = move |reader: &&Misreader| {
        code_pages.has(reader) || reader.encoding == Encoding::WINDOWS_1252 || has_wide && reader.is_multi_byte()
    };
    readers().filter(may_apply).map(|reader| Layer::new(Encoding::UTF_8, reader.encoding))
}

/// Returns whether a layer of misread UTF-8 only covers what is valid by chance: less than half of the non-ASCII characters,
/// and no whole word. Most undamaged text has several such layers, and scoring them would take most of the time.
fn is_accident(old: &[DraftChar], new: &[DraftChar], layer: Layer, depth: usize) -> bool {
    if !layer.is_misread_utf8() || is_western(layer.read) {
        return false;
    }
    let untouched = new.iter().filter(|it| !it.c.is_ascii() && !it.is_undone(depth)).count();
    let is_restored =
        |run: &[DraftChar]| !run.is_empty() && run.iter().all(|it| it.is_undone(depth) && it.assumed == 0);
    let is_long = |run: &[DraftChar]| run.len() > 2;
    untouched * 2 > old.iter().filter(|it| !it.c.is_ascii()).count()
        && !new.split(|it| it.c.is_ascii()).any(is_restored)
        && !new.split(|it| !it.is_undone(depth) || it.assumed > 0).any(is_long)
}

/// Returns the cost of what the layers from `depth` on assume: their alterations, and each switch between the non-ASCII
/// characters that they changed and those that they left.
fn assumed_bits(chars: &[DraftChar], depth: usize) -> f32 {
    let mut bits = 0.0;
    let mut was_undone = None;
    // What an outer layer left alone has been paid for.
    for it in chars.iter().filter(|it| depth == 0 || it.layers != 0) {
        let is_undone = it.is_undone(depth);
        bits += if is_undone { f32::from(it.assumed) } else { 0.0 };
        if !it.c.is_ascii()
            && !matches!(it.c, LOST_CHAR | '\u{FEFF}')
            && was_undone.replace(is_undone) == Some(!is_undone)
        {
            bits += SEAM;
        }
    }
    bits
}
