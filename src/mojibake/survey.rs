//! Finds out which chains a file went through, before anything is decided.
//!
//! The search for chains is slow, so only the oddest values get it. They are kept in a pool and searched oddest first,
//! which makes the outcome the same in whatever order they came. A chain is proved by one value, or by a field's values
//! joined, if the [`proof`] outweighs the chances that the sound values gave it.

use std::collections::HashMap;

use super::contexts::Contexts;
use super::evidence::{Evidence, Prior, Vote};
use super::judge::Judge;
use super::price::{Node, Pricer};
use super::propose::{is_plain_to_see, only_exact_reading};
use super::sample::Sample;
use super::search::{self, Effort};
use super::tuning::proof::{JOINED, MOST_FOR_OTHERS, MOST_FOR_UTF8, OFFERED, PROVED};
use super::tuning::search::STILL_ODD;
use super::undo::utf8::signs::has_whole_run;
use super::windows::{cut, key, suspect_lines, word_around};
use super::{Chain, HOLE, Layer, MAX_LAYERS, deep, proof, spans};
use crate::plausibility::Languages;
use crate::syntax::Field;

/// The pool is searched and halved when it has this many values. Up to that many, every value gets into it.
const POOL: usize = 1024;
/// This many full searches may prove nothing, and one more for each so many bytes of values.
const FRUITLESS_SEARCHES: f32 = 12.0;
const BYTES_PER_SEARCH: f32 = (4 << 20) as f32;
/// A run that is whole UTF-8 in some code page is searched before any value that is only this odd.
const WHOLE_RUN_BITS: f32 = 256.0;
/// The pool is first searched when this many values had such a run.
const EARLY: usize = 32;
/// After this many values in a row that show nothing new, the less odd ones are not searched.
const PATIENCE: usize = 48;
const MAX_CHAINS: usize = 16;
const MAX_FIELDS: usize = 64;
/// How many fields have their values searched together.
const JOINED_FIELDS: usize = 4;
const MAX_LEADS: usize = 8 << 10;
/// How many values that were left alone are kept, to notice if later evidence speaks of them.
const MAX_EARLIER: usize = 256;

struct Suspect {
    oddness: f32,
    field: Field,
    value: Box<str>,
}

/// The survey of one text.
pub(crate) struct Survey {
    judge: Judge,
    evidence: Evidence,
    proved: Vec<Chain>,
    /// The latest chains that were offered without proof.
    suspected: Vec<Chain>,
    file: Sample,
    fields: HashMap<Field, Sample>,
    /// Of every value so far. A value with nothing new in it is represented by others.
    seen: Contexts,
    pool: Vec<Suspect>,
    whole_runs: usize,
    /// How many searches led to a chain that is not proved.
    surprises: usize,
    searches_left: f32,
    /// How many values there were, and how many chains, at the last conclusion that looked at the samples.
    concluded: (u64, usize),
    earlier: Vec<(Field, Box<str>)>,
    is_overtaken: bool,
}

impl Survey {
    pub(crate) fn new(languages: Languages) -> Self {
        Self {
            judge: Judge { languages },
            evidence: Evidence::none(languages),
            proved: Vec::new(),
            suspected: Vec::new(),
            file: Sample::default(),
            fields: HashMap::new(),
            seen: Contexts::default(),
            pool: Vec::new(),
            whole_runs: 0,
            surprises: 0,
            searches_left: FRUITLESS_SEARCHES,
            concluded: (0, 0),
            earlier: Vec::new(),
            is_overtaken: false,
        }
    }

    /// Takes in a value of `field`, which may have many lines.
    pub(crate) fn add(&mut self, field: Field, text: &str) {
        for mut line in suspect_lines(text) {
            while !line.is_empty() {
                let end = line.start + cut(&text[line.clone()], self.proved.iter()).unwrap_or_else(|len| len);
                self.add_window(field, &text[line.start..end]);
                line.start = end;
            }
        }
    }

    fn add_window(&mut self, field: Field, value: &str) {
        let key = key(value);
        self.file.offer(key, value);
        if field != Field::default() && (self.fields.len() < MAX_FIELDS || self.fields.contains_key(&field)) {
            self.fields.entry(field).or_default().offer(key, value);
        }
        self.searches_left += value.len() as f32 / BYTES_PER_SEARCH;
        let Some(oddness) = self.triage(value) else { return };
        if deep::first(value, 0..value.len(), false).is_some() {
            self.evidence.has_deep_damage = true;
            return;
        }
        self.pool.push(Suspect { oddness, field, value: value.into() });
        let has_whole_run = oddness >= WHOLE_RUN_BITS;
        self.whole_runs += usize::from(has_whole_run);
        // Plain damage is proved early, so that the values after it take the quick way.
        if self.pool.len() == POOL || has_whole_run && self.whole_runs == EARLY {
            self.search_pool(POOL / 2);
        }
    }

    /// How odd a value is, unless it has nothing new to say.
    fn triage(&mut self, value: &str) -> Option<f32> {
        let exact = only_exact_reading(self.proved.iter(), value);
        let (text, known) = exact.as_ref().map_or((value, &self.seen), |(_, text)| (text, &self.evidence.mended));
        let is_among_first = exact.is_none() && self.file.count <= POOL as u64;
        let (mut news, mut from) = (String::new(), 0);
        while let Some(at) = known.first_new(text, from).filter(|_| !is_among_first) {
            let word = word_around(text, from..text.len(), at);
            from = word.end;
            news.extend([&text[word], " "]);
        }
        // Only ISO-2022-JP without its escapes gets here as plain ASCII.
        if news.is_empty() && !is_among_first && (exact.is_some() || !text.is_ascii() || !self.proved.is_empty()) {
            return None;
        }
        let news = if is_among_first { text } else { &news };
        let pricer = Pricer { judge: self.judge, prior: Prior::default() };
        let mut oddness = pricer.as_it_stands(news).verdict.suspicion();
        if value.is_ascii() || has_whole_run(news) {
            oddness += WHOLE_RUN_BITS;
        }
        match &exact {
            Some((chain, text)) if is_plain_to_see(pricer, *chain, value, text) => {
                self.evidence.mended.learn(text);
                (oddness > STILL_ODD).then_some(oddness)
            }
            _ => {
                let is_new = is_among_first || exact.is_none() || self.seen.first_new(value, 0).is_some();
                self.seen.learn(value);
                is_new.then_some(oddness)
            }
        }
    }

    /// Searches the oddest values, and keeps at most `kept` of the others.
    fn search_pool(&mut self, kept: usize) {
        let mut pool = std::mem::take(&mut self.pool);
        pool.sort_unstable_by(|a, b| {
            b.oddness.total_cmp(&a.oddness).then_with(|| (&a.value, a.field).cmp(&(&b.value, b.field)))
        });
        pool.dedup_by(|a, b| (&a.value, a.field) == (&b.value, b.field));
        // In mid-file, the searches are saved for what stands out.
        let least = if kept > 0 { STILL_ODD } else { 0.0 };
        let mut in_vain = 0;
        for (rank, suspect) in pool.into_iter().enumerate() {
            let known = (self.proved.len(), self.surprises);
            let may_search_fully = self.searches_left >= 1.0 && (kept == 0 || rank < FRUITLESS_SEARCHES as usize);
            let is_searched = may_search_fully && suspect.oddness >= least;
            let is_hinted = suspect.oddness > least || kept == 0 && !self.suspected.is_empty();
            let is_done = in_vain < PATIENCE
                && (self.is_settled(&suspect.value)
                    || (is_searched || is_hinted) && self.search(&suspect, is_searched));
            in_vain = if known == (self.proved.len(), self.surprises) { in_vain + usize::from(!is_done) } else { 0 };
            if kept == 0 && self.earlier.len() < MAX_EARLIER {
                self.earlier.push((suspect.field, suspect.value));
            } else if !is_done && self.pool.len() < kept {
                self.pool.push(suspect);
            }
        }
    }

    /// Whether a proved chain plainly mends all of it.
    fn is_settled(&mut self, value: &str) -> bool {
        let Some((chain, text)) = only_exact_reading(self.proved.iter(), value) else { return false };
        let pricer = Pricer { judge: self.judge, prior: Prior::default() };
        let is_good = || !has_whole_run(&text) && pricer.as_it_stands(&text).verdict.suspicion() <= STILL_ODD;
        let is_settled = is_plain_to_see(pricer, chain, value, &text) && is_good();
        if is_settled {
            self.evidence.mended.learn(&text);
        }
        is_settled
    }

    /// Returns whether there is no more to learn from it.
    fn search(&mut self, suspect: &Suspect, may_search_fully: bool) -> bool {
        let hints = [self.proved.as_slice(), &self.suspected].concat();
        let pricer = Pricer { judge: self.judge, prior: Prior { votes: &[], hints: &hints } };
        let root = pricer.as_it_stands(&suspect.value);
        let mut nodes = search::run(pricer, &root, Effort::Light);
        let is_known = |best: &Node| {
            let chain = Chain::undone_by(best.draft.layers.iter().copied());
            best.draft.lead > 0.0 && best.verdict.suspicion() <= STILL_ODD && self.proved.contains(&chain)
        };
        let is_known = nodes.first().is_some_and(is_known);
        if may_search_fully && !is_known {
            nodes = search::run(pricer, &root, Effort::Full);
        }
        let known_before = self.proved.len();
        if let Some(best) = nodes.first().filter(|best| best.draft.lead > 0.0) {
            let proof = proof::bits(pricer.judge, &root, best, pricer.prior.bits(&best.draft.layers));
            let chains = self.weigh(&suspect.value, &nodes, proof, suspect.field);
            if !chains.is_empty() && self.evidence.leads.len() < MAX_LEADS {
                self.surprises += usize::from(!self.proved.contains(&chains[0]));
                self.evidence.leads.insert(key(&suspect.value), chains);
            }
        }
        if may_search_fully && !is_known && self.proved.len() == known_before {
            self.searches_left -= 1.0;
        }
        may_search_fully || is_known
    }

    /// Notes what the best reading proves, and returns the chains that are worth offering.
    fn weigh(&mut self, value: &str, nodes: &[Node], proof: f32, field: Field) -> Vec<Chain> {
        let damage = spans::damage(value, nodes);
        let mut chains = Vec::new();
        for chain in damage.iter().flat_map(|damage| &damage.readings).map(|reading| reading.chain.plain()) {
            chains.extend((!chains.contains(&chain)).then_some(chain));
        }
        let Some(&best) = chains.first().filter(|_| proof > OFFERED) else { return Vec::new() };
        let is_enough = proof >= PROVED && (self.proved.contains(&best) || proof >= PROVED + self.chances(best, field));
        if nodes[0].draft.layers.len() > MAX_LAYERS {
            // A search cannot follow it, so the whole chain is the lead.
            return vec![Chain::undone_by(nodes[0].draft.layers.iter().copied())];
        } else if is_enough && damage.iter().all(|damage| damage.is_sure()) {
            self.note_bereft_leads(value, &nodes[0]);
            for chain in damage.iter().map(|damage| damage.best().chain.plain()) {
                if !self.proved.contains(&chain) && self.proved.len() < MAX_CHAINS {
                    self.proved.push(chain);
                }
            }
        } else if proof + PROVED < self.chances(best, field) + OFFERED {
            return Vec::new();
        } else if !self.suspected.contains(&best) {
            self.suspected.insert(0, best);
            self.suspected.truncate(MAX_CHAINS / 4);
        }
        chains
    }

    fn note_bereft_leads(&mut self, value: &str, best: &Node) {
        let (cells, [layer]) = (&best.draft.cells, &best.draft.layers[..]) else { return };
        let ends = cells.iter().skip(1).map(|next| usize::from(next.from)).chain([value.len()]);
        let holes = cells.iter().zip(ends).filter(|(cell, _)| cell.c == HOLE && layer.is_utf8_in_code_page());
        for lead in holes.filter_map(|(cell, end)| value[cell.from.into()..end].parse::<char>().ok()) {
            if lead.is_uppercase() && self.evidence.bereft_leads.iter().all(|(known, _)| *known != lead) {
                self.evidence.bereft_leads.push((lead, Chain::undone_by([Layer { lossy: true, ..*layer }])));
            }
        }
    }

    /// The bits that the sound values beside it add to the proof that `chain` needs.
    fn chances(&self, chain: Chain, field: Field) -> f32 {
        let sound = |sample: &Sample| {
            let votes = sample.vote(&[&[chain], self.proved.as_slice()].concat(), self.judge).votes;
            votes.iter().map(|vote| vote.noes).fold(f32::INFINITY, f32::min) * sample.scale()
        };
        let most = if chain.is_utf8_in_code_pages() { MOST_FOR_UTF8 } else { MOST_FOR_OTHERS };
        // A field of its own is one chance among the fields, but one value makes no field.
        let own = self.fields.get(&field).filter(|sample| sample.count > 1);
        let chances = own.map_or_else(|| sound(&self.file), |own| sound(own) + self.fields.len() as f32 - 1.0);
        (1.0 + chances).log2().min(most)
    }

    /// Values that prove nothing alone may do so together, if one chain takes all of them.
    fn search_joined(&mut self) {
        let pricer = Pricer { judge: self.judge, prior: Prior::default() };
        let fields = self.fields.iter().filter(|(_, sample)| sample.count < self.file.count);
        let samples = fields.map(|(field, sample)| (*field, sample)).chain([(Field::default(), &self.file)]);
        let open =
            samples.filter(|(_, sample)| !sample.vote(&self.proved, self.judge).votes.iter().any(Vote::is_carried));
        let mut lines = Vec::from_iter(open.filter_map(|(field, sample)| {
            let line = sample.joined()?;
            Some((pricer.as_it_stands(&line), line, field))
        }));
        lines.sort_unstable_by(|a, b| b.0.verdict.suspicion().total_cmp(&a.0.verdict.suspicion()).then(a.2.cmp(&b.2)));
        for (root, line, field) in lines.into_iter().take(JOINED_FIELDS) {
            let nodes = search::run(pricer, &root, Effort::Full);
            if let Some(best) = nodes.first().filter(|best| best.draft.assumed == 0.0) {
                let proof = proof::bits(pricer.judge, &root, best, pricer.prior.bits(&best.draft.layers)) - JOINED;
                self.weigh(&line, &nodes, proof, field);
            }
        }
    }

    /// What the values so far show. More can be added afterwards, as a pipe goes on.
    pub(crate) fn conclude(&mut self) -> &Evidence {
        let (earlier, known_before) = (self.earlier.len(), self.concluded.1);
        self.searches_left = self.searches_left.max(1.0);
        self.search_pool(0);
        let has_doubled = self.file.count > 2 * self.concluded.0;
        if has_doubled {
            self.search_joined();
            self.concluded.0 = self.file.count;
        }
        if has_doubled || self.proved.len() > known_before {
            let before = (earlier > 0).then(|| self.evidence.clone());
            self.count_votes();
            let sure = |evidence: &Evidence, (field, value): &(Field, Box<str>)| {
                evidence.propose(*field, value, true).0.iter().filter(|damage| damage.is_sure()).count()
            };
            let is_overtaken = |before: Evidence| {
                self.earlier[..earlier].iter().any(|it| sure(&self.evidence, it) > sure(&before, it))
            };
            self.is_overtaken |= before.is_some_and(is_overtaken);
        }
        self.concluded.1 = self.proved.len();
        &self.evidence
    }

    fn count_votes(&mut self) {
        let file = self.file.vote(&self.proved, self.judge);
        let fields = self.fields.iter().filter(|_| !self.proved.is_empty()).map(|(field, sample)| {
            let mut own = sample.vote(&self.proved, self.judge);
            // The rest of the file counts as one more value.
            for (vote, all) in own.votes.iter_mut().zip(&file.votes) {
                let share = all.ayes / (all.ayes + all.noes).max(1.0);
                (vote.ayes, vote.noes) = (vote.ayes + share, vote.noes + 1.0 - share);
            }
            (*field, own)
        });
        self.evidence.fields = fields.collect();
        self.evidence.file = file;
    }

    /// Whether values that came after a conclusion showed damage in ones that it had left alone.
    pub(crate) fn is_overtaken(&self) -> bool {
        self.is_overtaken
    }
}
