//! Groups the repeated differences of a comparison, and words the overall verdict, such as "the same text; A is UTF-8,
//! B is UTF-16LE".

use super::cause::{DiffCause, Garbling, NAMES, Which};
use super::comparison::DiffOutcome;
use super::difference::Difference;
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::{counted, grouped};

/// The most groups for each cause. Further differences are only counted.
const MAX_GROUPS: usize = 8;
const MAX_CONTENT_GROUPS: usize = 20;
const MAX_LINES: usize = 6;

/// Differences that have the same cause and the same description.
#[derive(Clone, Debug)]
pub(crate) struct DifferenceGroup {
    /// The first difference. Its cause is updated as later ones rule out chains.
    pub first: Difference,
    pub count: u64,
    /// The places in A of the next few differences: line numbers, or offsets in binary data.
    pub others: Vec<u64>,
    pub has_more_places: bool,
}

/// All the differences of a comparison, in bounded memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct DiffSummary {
    pub groups: Vec<DifferenceGroup>,
    /// How many differences each code has, other than those of storage, and how many of them are in no group.
    pub counts: Vec<(&'static str, u64, u64)>,
    pub outcome: DiffOutcome,
}

/// Returns whether `next` belongs in the group that starts with `first`.
fn is_repeat(first: &Difference, next: &Difference) -> bool {
    let has_same_text =
        || (0..2).all(|which| first.places[which].text == next.places[which].text && !next.places[which].is_cut);
    let is_composed = |it: &Difference| it.places[0].text.chars().count() < it.places[1].text.chars().count();
    match (&first.cause, &next.cause) {
        (DiffCause::Mojibake { family, .. }, DiffCause::Mojibake { family: other, .. }) => family == other,
        (cause, other) if cause != other => false,
        (DiffCause::Normalization { is_canonical: true }, _) => is_composed(first) == is_composed(next),
        (DiffCause::Escapes(_) | DiffCause::Lost(_), _) => true,
        _ => has_same_text(),
    }
}

/// Returns the line of a difference in A, or its offset in binary data.
fn place_in_a(difference: &Difference) -> u64 {
    if difference.is_binary() { difference.places[0].span.start } else { difference.places[0].line }
}

impl DifferenceGroup {
    fn of(first: &Difference) -> Self {
        Self { first: first.clone(), count: 1, others: Vec::new(), has_more_places: false }
    }

    fn add(&mut self, repeat: &Difference) {
        self.count += 1;
        self.first.cause = repeat.cause.clone();
        let last_place = self.others.last().copied().unwrap_or(place_in_a(&self.first));
        if place_in_a(repeat) == last_place {
            return;
        }
        match self.others.len() {
            ..MAX_LINES => self.others.push(place_in_a(repeat)),
            _ => self.has_more_places = true,
        }
    }
}

impl DiffSummary {
    pub(crate) fn add(&mut self, difference: &Difference) {
        if difference.cause.is_storage() {
            return self.groups.push(DifferenceGroup::of(difference));
        }
        let code = difference.cause.code();
        let index = self.counts.iter().position(|(known, ..)| *known == code).unwrap_or(self.counts.len());
        if index == self.counts.len() {
            self.counts.push((code, 0, 0));
        }
        let (_, count, ungrouped) = &mut self.counts[index];
        *count += 1;
        if let Some(group) = self.groups.iter_mut().find(|group| is_repeat(&group.first, difference)) {
            return group.add(difference);
        }
        let most = if code == "content" { MAX_CONTENT_GROUPS } else { MAX_GROUPS };
        let has_room = self.groups.iter().filter(|group| group.first.cause.code() == code).count() < most;
        if has_room || difference.cause == DiffCause::Unaligned {
            self.groups.push(DifferenceGroup::of(difference));
        } else {
            *ungrouped += 1;
        }
    }

    /// Returns the number of differences in the text, not counting those in storage.
    pub(crate) fn total(&self) -> u64 {
        self.counts.iter().map(|(_, count, _)| count).sum()
    }

    pub(crate) fn is_binary(&self) -> bool {
        self.outcome.encodings == [Some(Encoding::BYTES); 2]
    }

    fn causes(&self) -> impl Iterator<Item = &DiffCause> {
        self.groups.iter().map(|group| &group.first.cause).filter(|cause| !cause.is_storage())
    }

    /// Counts the differences by cause, as in `3 space, 1 content`.
    fn breakdown(&self) -> String {
        match self.counts[..] {
            [(code, ..)] => code.into(),
            _ => Vec::from_iter(self.counts.iter().map(|(code, count, _)| format!("{} {code}", grouped(*count))))
                .join(", "),
        }
    }

    /// Returns how input `which` is stored, as far as that differs: `UTF-16LE with a BOM and CRLF`.
    fn storage_of(&self, which: Which) -> String {
        let storage = &self.outcome.storage;
        let commonest_ends =
            storage.iter().filter(|(cause, _)| matches!(cause, DiffCause::LineEnds(_))).max_by_key(|(_, count)| count);
        let mut traits: Vec<String> = Vec::new();
        for entry @ (cause, _) in storage {
            let words = match cause {
                DiffCause::Bom(has) if *has == which => "a BOM".into(),
                // LF is the default, and is not mentioned.
                DiffCause::LineEnds(ends) if Some(entry) == commonest_ends && ends[which].name() != "LF" => {
                    ends[which].name().into()
                }
                DiffCause::FinalLineEnd(has) if *has != which => "no final line end".into(),
                DiffCause::StrayBytes(has, written) if *has == which => format!("words in {written}"),
                DiffCause::Encoding { is_same: true } if which == 1 => "other bytes for the same characters".into(),
                _ => continue,
            };
            traits.push(words);
        }
        let encoding = self.outcome.encodings[which].map_or("", Encoding::name);
        match traits.split_last() {
            None => encoding.into(),
            Some((only, [])) => format!("{encoding} with {only}"),
            Some((last, others)) => format!("{encoding} with {} and {last}", others.join(", ")),
        }
    }

    /// Returns the chain that explains all the differences, if a single one does.
    fn only_garbling(&self) -> Option<Garbling> {
        let mut garblings =
            self.causes().filter(|cause| !matches!(cause, DiffCause::Lost(_))).map(|cause| match cause {
                DiffCause::Mojibake { fits, .. } => Some(fits[0]),
                _ => None,
            });
        let first = garblings.next()??;
        garblings
            .all(|it| it.is_some_and(|it| (it.garbled, it.chain.plain()) == (first.garbled, first.chain.plain())))
            .then_some(first)
    }

    /// Returns the verdict as one phrase, without a capital or a full stop.
    pub(crate) fn verdict(&self) -> String {
        let places = counted(self.total(), "place");
        let subject = if self.is_binary() { "bytes" } else { "texts" };
        let all = |holds: &dyn Fn(&DiffCause) -> bool| self.causes().all(holds);
        let text = match self.only_garbling() {
            _ if self.total() == 0 && self.outcome.is_same_bytes => return "the same bytes".into(),
            _ if self.total() == 0 => "the same text".into(),
            Some(Garbling { garbled, chain }) => {
                format!("{} is {} garbled: {chain}", NAMES[garbled], NAMES[1 - garbled])
            }
            _ if all(&DiffCause::is_look_alike) => {
                format!("the texts look the same, but differ in {places} ({})", self.breakdown())
            }
            _ if let Some(which) = (0..2).find(|which| all(&|cause| *cause == DiffCause::Lost(*which))) => {
                format!("{} has lost characters of {} in {places}", NAMES[which], NAMES[1 - which])
            }
            _ if self.has_nothing_in_common() => format!("the {subject} have nothing in common"),
            _ if self.causes().any(|cause| *cause == DiffCause::Unaligned) => {
                format!("the {subject} differ in at least {places}")
            }
            _ if all(&|cause| *cause == DiffCause::Content) => format!("the {subject} differ in {places}"),
            _ => format!("the {subject} differ in {places} ({})", self.breakdown()),
        };
        match self.outcome.storage.is_empty() {
            true => text,
            false => format!("{text}; A is {}, B is {}", self.storage_of(0), self.storage_of(1)),
        }
    }

    /// Returns whether one long difference takes in nearly all of both, and all of it was compared.
    fn has_nothing_in_common(&self) -> bool {
        let is_all = |it: &Difference| {
            it.cause == DiffCause::Content
                && (0..2).all(|which| it.places[which].is_cut && it.places[which].len() + 8 >= self.outcome.lens[which])
        };
        self.total() == 1 && self.groups.iter().any(|group| is_all(&group.first))
    }

    /// Returns the verdict in short parts for a header, the most important first.
    pub(crate) fn headline(&self) -> Vec<String> {
        let storage = (!self.outcome.storage.is_empty())
            .then(|| format!("{} against {}", self.storage_of(0), self.storage_of(1)));
        let (first, second) = match (self.total(), self.only_garbling()) {
            (0, _) => {
                (if self.outcome.is_same_bytes && storage.is_none() { "same bytes" } else { "same text" }.into(), None)
            }
            (total, Some(it)) => {
                (counted(total, "difference"), Some(format!("{} is garbled: {}", NAMES[it.garbled], it.chain)))
            }
            (total, None) => (counted(total, "difference"), Some(self.breakdown()).filter(|words| words != "content")),
        };
        [Some(first), second, storage].into_iter().flatten().collect()
    }
}
