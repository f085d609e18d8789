//! Answers the questions that a review asks about a finding: what else it may mean, why its repair is in doubt, and
//! which findings are like it.

use super::Finding;

use super::rules::mojibake::Mojibake;
use super::{Caution, Kind};
use crate::analysis::mojibake::{Chain, Damage, Doubt, Evidence, Reading};
use crate::format::syntax::Quoting;
use std::borrow::Cow;

/// What findings must have in common for one answer in a review to apply to all of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Similarity {
    kind: Kind,
    topic: Cow<'static, str>,
    chain: Option<Chain>,
    is_sure: bool,
    is_lossy: bool,
}

impl Finding {
    /// Lists [`Self::readings`], and then those that only a full search of its text finds. That takes about a
    /// millisecond.
    pub(crate) fn all_readings(&self) -> Vec<Reading> {
        let mut readings = self.readings().to_vec();
        let found = if readings.is_empty() { Vec::new() } else { Evidence::default().all_readings(self.text()) };
        for Damage { span, readings: others, .. } in found {
            for mut other in others {
                other.text = [&self.text()[..span.start], &other.text, &self.text()[span.end..]].concat();
                if readings.iter().all(|known| known.text != other.text) {
                    readings.push(other);
                }
            }
        }
        readings
    }

    /// Says why the repair of mojibake is only offered.
    pub(crate) fn doubt(&self) -> Option<Doubt> {
        let Mojibake { damage, .. } = self.problem.cause_as()?;
        let doubt_of = |caution: Caution| if caution.suggests_intent() { Doubt::MaybeUndamaged } else { Doubt::Syntax };
        damage.doubt.or(self.caution().map(doubt_of))
    }

    pub(crate) fn similarity(&self) -> Similarity {
        let chain = self.readings().first().map(|best| best.chain.plain());
        let topic = if chain.is_some() { "".into() } else { self.topic() };
        Similarity { kind: self.kind(), topic, chain, is_sure: self.is_sure(), is_lossy: self.is_lossy() }
    }

    /// Returns one of its readings with the escapes that this place needs, or `None` if it cannot be written here.
    pub(crate) fn written(&self, reading: &Reading) -> Option<String> {
        match self.problem.cause_as()? {
            Mojibake { damage, .. } if damage.best() == reading => self.offer().map(String::from),
            Mojibake { quoting: Quoting::Unknown, .. } => Some(reading.text.clone()),
            Mojibake { quoting, .. } => quoting.spelled(&reading.text, self.text()),
        }
    }

    /// Returns [`Self::text`] if that is complete.
    pub(crate) fn whole_text(&self) -> Option<&str> {
        (self.text().chars().count() == self.length).then_some(self.text())
    }

    /// Whether `fix` repairs it by default, and loses nothing by that.
    pub(crate) fn is_safe(&self) -> bool {
        self.is_sure() && !self.is_lossy() && self.kind().policy() == super::RepairPolicy::ByDefault
    }
}
