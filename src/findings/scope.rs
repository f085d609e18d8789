//! What a scan looks for, and what the user has said about the input.

use std::sync::Arc;

use super::{Kinds, Target};
use crate::mojibake::Chain;
use crate::plausibility::Languages;
use crate::syntax::Syntax;

#[derive(Clone, Debug)]
pub(crate) struct Scope {
    /// A kind that is left out explains nothing: without `mixed-encoding`, a legacy line is `malformed`.
    pub kinds: Kinds,
    pub fits: Option<Target>,
    /// From the user or from the file's name. Otherwise the first records tell it.
    pub syntax: Option<Syntax>,
    /// If there are any, findings outside these columns or keys are left out.
    pub fields: Arc<[String]>,
    pub languages: Languages,
    /// The only mojibake to look for.
    pub undo: Option<Chain>,
    /// How many bytes of a file are surveyed at a time, before any of them is judged.
    pub reach: u64,
}

impl Default for Scope {
    fn default() -> Self {
        Self::of(Kinds::ALL)
    }
}

impl Scope {
    pub(crate) fn of(kinds: Kinds) -> Self {
        let (fields, languages) = (Arc::default(), Languages::default());
        Self { kinds, fits: None, syntax: None, fields, languages, undo: None, reach: u64::MAX }
    }
}
