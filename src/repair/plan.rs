//! Which edits are taken. `check`, `fix`, `--diff` and the inspector all ask the same plan.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::findings::{Finding, Kind, Kinds, Mending, Scope, Spot};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// The kinds that are mended. With `not-utf8` among them, the text is converted.
    pub kinds: Kinds,
    /// Whether what is only offered is taken too.
    pub takes_unsure: bool,
    /// The user's own answers, which go before all that: what to write, or nothing to leave the finding as it is.
    choices: BTreeMap<(u64, u64, Kind), Option<String>>,
}

impl Default for Plan {
    fn default() -> Self {
        Self::mending(Kinds::mended(Mending::Unasked))
    }
}

fn key(finding: &Finding) -> (u64, u64, Kind) {
    let Range { start, end } = finding.span();
    (start, end, finding.kind())
}

impl Plan {
    pub(crate) fn mending(kinds: Kinds) -> Self {
        Self { kinds, takes_unsure: false, choices: BTreeMap::new() }
    }

    /// What a scan has to look for. A fault that is left must still be known, or it would pass for another.
    pub(crate) fn scope(&self) -> Scope {
        let chosen = self.choices.keys().map(|(.., kind)| *kind).collect();
        let kinds = Kinds::mended(Mending::Unasked).union(self.kinds).union(chosen).union(Kinds::of(&[Kind::Lost]));
        Scope::of(kinds.without(Kinds::of(&[Kind::NotUtf8])))
    }

    pub(crate) fn choose(&mut self, finding: &Finding, text: Option<String>) {
        self.choices.insert(key(finding), text);
    }

    pub(crate) fn has_choices(&self) -> bool {
        !self.choices.is_empty()
    }

    /// What is written for `finding`, unless it is left as it is.
    pub(crate) fn decide<'a>(&'a self, finding: &'a Finding) -> Option<&'a str> {
        self.choices.get(&key(finding)).map_or_else(|| self.by_rule(&finding.spot), Option::as_deref)
    }

    pub(super) fn by_rule<'a>(&self, spot: &'a Spot) -> Option<&'a str> {
        spot.offer().filter(|_| self.kinds.has(spot.kind()) && (spot.is_sure() || self.takes_unsure))
    }

    /// Whether the output is UTF-8, whatever the input is.
    pub(crate) fn converts(&self) -> bool {
        self.kinds.has(Kind::NotUtf8)
    }
}
