//! Sets of characters, and the names that they go by.

use std::ops::RangeInclusive;

use icu_properties::props::{Block, ChangesWhenCasemapped, Emoji, GeneralCategoryGroup, Script, WhiteSpace};
use icu_properties::{CodePointSetData, PropertyParser};

use crate::unicode::{self, BlockRange, Facts, is_invisible};

#[derive(Clone, Debug)]
pub(super) enum Class {
    /// Sorted, and not empty.
    OneOf(Vec<char>),
    Range(RangeInclusive<u32>),
    Script(Script),
    Category(GeneralCategoryGroup),
    Block(Block),
    Passing(fn(char) -> bool),
    /// No character, but bytes that decode to none.
    Malformed,
}

/// Our own classes: their names, what they are in words, and the class.
const NAMED: [(&[&str], &str, Class); 7] = [
    (&["non-ascii"], "a character outside ASCII", Class::Range(0x80..=0x10FFFF)),
    (&["ascii"], "an ASCII character", Class::Range(0..=0x7F)),
    (&["four-byte", "4-byte", "astral"], "a character of four bytes in UTF-8", Class::Range(0x10000..=0x10FFFF)),
    (&["malformed", "invalid"], "malformed bytes", Class::Malformed),
    (&["invisible"], "an invisible character", Class::Passing(is_invisible)),
    (&["space"], "white space", Class::Passing(|char| CodePointSetData::new::<WhiteSpace>().contains(char))),
    // Digits, # and * have the property too, for the sake of keycaps.
    (
        &["emoji"],
        "an emoji",
        Class::Passing(|char| !char.is_ascii() && CodePointSetData::new::<Emoji>().contains(char)),
    ),
];

impl Class {
    pub(super) fn exactly(char: char) -> Self {
        Self::OneOf(vec![char])
    }

    /// `char` in every case. One character always stands for one, so ß is not SS.
    pub(super) fn in_any_case(char: char) -> Self {
        fn folded(char: char) -> char {
            let upper = Some(char.to_uppercase()).filter(|upper| upper.len() == 1).and_then(|mut upper| upper.next());
            upper.unwrap_or(char).to_lowercase().next().unwrap_or(char)
        }
        static CASED: std::sync::LazyLock<Vec<(char, char)>> = std::sync::LazyLock::new(|| {
            let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
            cased.filter_map(char::from_u32).map(|char| (char, folded(char))).collect()
        });
        let wanted = folded(char);
        let kin = CASED.iter().filter(|(_, folded)| *folded == wanted).map(|(char, _)| *char);
        Self::one_of(kin.collect()).unwrap_or_else(|| Self::exactly(char))
    }

    /// One of our classes, or a general category, a script or a block, and what it is in words.
    pub(super) fn named(name: &str) -> Option<(Self, String)> {
        let key = |name: &str| name.replace(['-', '_', ' '], "").to_ascii_lowercase();
        let ours = NAMED.into_iter().find(|(names, ..)| names.iter().any(|known| key(known) == key(name)));
        if let Some((_, words, class)) = ours {
            return Some((class, words.into()));
        }
        let category = || PropertyParser::new().get_loose(name).map(Self::Category);
        let script = || PropertyParser::new().get_loose(name).map(Self::Script);
        let class = category().or_else(script).or_else(|| PropertyParser::new().get_loose(name).map(Self::Block))?;
        let words = match class {
            Self::Script(script) => format!("a character of the {} script", unicode::long_name(script)),
            Self::Category(group) => format!("a character of the category {}", category_name(group, name)),
            _ => {
                let is_it =
                    |block: &&BlockRange| char::from_u32(block.first).is_some_and(|first| class.contains(first));
                format!("a character of the block {}", BlockRange::all().iter().find(is_it)?.name())
            }
        };
        Some((class, words))
    }

    pub(super) fn own_names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|(names, ..)| names[0])
    }

    pub(super) fn one_of(mut chars: Vec<char>) -> Option<Self> {
        chars.sort_unstable();
        (!chars.is_empty()).then_some(Self::OneOf(chars))
    }

    pub(super) fn only_char(&self) -> Option<char> {
        match self {
            Self::OneOf(chars) if chars.len() == 1 => Some(chars[0]),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn contains(&self, char: char) -> bool {
        let facts = Facts(char.into());
        match self {
            Self::OneOf(chars) => chars.binary_search(&char).is_ok(),
            Self::Range(range) => range.contains(&facts.0),
            Self::Script(script) => facts.script() == *script,
            Self::Category(group) => group.contains(facts.category()),
            Self::Block(block) => facts.block() == *block,
            Self::Passing(test) => test(char),
            Self::Malformed => false,
        }
    }
}

/// The library has names for single categories, but not for their groups.
fn category_name(group: GeneralCategoryGroup, typed: &str) -> String {
    use GeneralCategoryGroup as Group;
    let groups = [
        (Group::Letter, "Letter"),
        (Group::CasedLetter, "Cased Letter"),
        (Group::Mark, "Mark"),
        (Group::Number, "Number"),
        (Group::Punctuation, "Punctuation"),
        (Group::Symbol, "Symbol"),
        (Group::Separator, "Separator"),
        (Group::Other, "Other"),
    ];
    let single = || PropertyParser::<icu_properties::props::GeneralCategory>::new().get_loose(typed);
    let of_group = groups.iter().find(|(known, _)| *known == group).map(|(_, name)| (*name).to_owned());
    of_group.or_else(|| single().map(unicode::long_name)).unwrap_or_else(|| typed.into())
}
