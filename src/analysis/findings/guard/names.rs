//! Finds the repairs that would give two keys, columns or attributes the same name.

use std::collections::{HashMap, HashSet};

use super::{Caution, ParsedPiece, changes_text, repaired, starting_in};
use crate::analysis::findings::{Kinds, Problem};
use crate::format::syntax::{Name, name_hash};

/// How many names are remembered. Beyond that, a merge is caught when the result is verified.
const MAX_REMEMBERED: usize = 200_000;

/// Identifies a name together with its group.
fn identity(name: &Name, text: &str) -> u64 {
    name_hash(text.as_bytes(), name.quoting) ^ name.group.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// The names in the groups that span more than one piece. The survey collects them, so that later pieces count too.
#[derive(Clone, Default)]
pub(in crate::analysis::findings) struct LongGroupNames(HashSet<u64>);

impl LongGroupNames {
    pub(in crate::analysis::findings) fn add(&mut self, text: &str, names: &[Name]) {
        let room = MAX_REMEMBERED - self.0.len();
        let names = names.iter().filter(|name| name.is_in_long_group).take(room);
        self.0.extend(names.filter_map(|name| Some(identity(name, text.get(name.range.clone())?))));
    }
}

#[derive(Default)]
pub(super) struct MergeSearch {
    /// For each repaired name in a long group, the name that it had before.
    repaired_earlier: HashMap<u64, u64>,
}

impl MergeSearch {
    /// Adds a caution to the problems in each name whose repaired form is taken. `applied` are the kinds that are repaired.
    pub(super) fn review(
        &mut self,
        problems: &mut [Problem],
        piece: ParsedPiece<'_>,
        others: &LongGroupNames,
        applied: Kinds,
    ) {
        if problems.is_empty() {
            return;
        }
        // For each name in the piece, and each that a repair makes, the name that it comes from.
        let mut taken = HashMap::new();
        for name in piece.names {
            let own = starting_in(problems, &name.range);
            let Some(source) = piece.text.get(name.range.clone()).filter(|_| !own.is_empty()) else { continue };
            if taken.is_empty() {
                taken = unrepaired_names(problems, piece);
            }
            let old = old_identity(name, source, problems);
            let by_default = repaired(piece.text, name.range.clone(), problems, |problem| {
                problem.is_sure() && applied.has(problem.kind())
            });
            let in_full = repaired(piece.text, name.range.clone(), problems, |_| true);
            let results = [&by_default, &in_full].map(|result| identity(name, result));
            let is_taken = |new: &u64| {
                let owner = taken.get(new).or_else(|| self.repaired_earlier.get(new));
                *new != old && owner.map_or_else(|| others.0.contains(new), |owner| *owner != old)
            };
            if results.iter().any(is_taken) {
                let repairs = problems[own].iter_mut().filter(|problem| changes_text(problem));
                repairs.for_each(|problem| problem.add_caution(Caution::MergesNames));
                continue;
            }
            taken.extend(results.map(|new| (new, old)));
            if name.is_in_long_group && self.repaired_earlier.len() < MAX_REMEMBERED {
                self.repaired_earlier.extend(results.map(|new| (new, old)));
            }
        }
    }
}

/// Identifies a name as the file has it. If it had to be read in another encoding, that is not as its text has it.
fn old_identity(name: &Name, source: &str, problems: &[Problem]) -> u64 {
    let was_recoded = problems[starting_in(problems, &name.range)]
        .iter()
        .any(|problem| problem.is_repaired_in_decoding() && changes_text(problem));
    identity(name, source) ^ u64::from(was_recoded && !name.is_in_long_group)
}

fn unrepaired_names(problems: &[Problem], piece: ParsedPiece<'_>) -> HashMap<u64, u64> {
    let identities =
        piece.names.iter().filter_map(|name| Some(old_identity(name, piece.text.get(name.range.clone())?, problems)));
    identities.map(|identity| (identity, identity)).collect()
}
