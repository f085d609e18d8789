//! Compares a project's declarations with what detection found in a file's own bytes.

use super::{Declared, ProjectEncoding};
use crate::analysis::detect::{Basis, Detection, Neighbours, detect_among};
use crate::analysis::language::Languages;
use crate::codec::source::Source;
use std::io;

impl Declared {
    /// Uses the declared encoding as evidence, if the file's own bytes gave only a guess.
    pub(crate) fn weigh(&self, source: &Source, own: Detection, languages: Languages) -> io::Result<Detection> {
        /// A declaration counts as much as this many neighbouring files.
        const WEIGHT: u64 = 1 << 10;
        let legacy = self.encodings.iter().find_map(|it| Some((it, it.encoding.filter(|it| !it.is_unicode())?)));
        let Some((declared, encoding)) = legacy.filter(|_| own.basis == Basis::Statistics) else { return Ok(own) };
        let weighed = detect_among(source, languages, Neighbours::all_in(encoding, WEIGHT))?;
        if !weighed.follows_neighbours || weighed.basis != Basis::Statistics {
            return Ok(own);
        }
        Ok(Detection {
            basis: Basis::Declaration,
            evidence: format!("{} says {}, and the bytes agree", declared.file, declared.setting),
            is_tie: false,
            follows_neighbours: false,
            names_rival: false,
            ..weighed
        })
    }

    /// Returns the first declaration under which the file would be read as another text than `detection` found.
    pub(crate) fn contradicted_by(&self, detection: &Detection) -> Option<&ProjectEncoding> {
        let best = detection.candidates.first().filter(|_| !detection.is_binary && !self.is_binary)?;
        self.encodings.iter().find(|declared| {
            let Some(encoding) = declared.encoding else { return false };
            let agrees = declared.names(best.encoding)
                || best.equivalents.iter().any(|equivalent| declared.names(*equivalent))
                || detection.is_ascii && encoding.keeps_plain_ascii();
            // Even a weak guess shows that a file is not Unicode, but not that it is in no other code page.
            !agrees && (encoding.is_unicode() || !detection.is_doubtful())
        })
    }
}
