//! Applies the rules to a new version of a text that is already complete, such as one that the inspector has edited.

use super::{Original, ProposedChange};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::labels::find_labels;
use crate::format::readers::Storage;
use crate::format::readers::{Reader, ReaderChoice};
use crate::format::syntax::Syntax;
use crate::pipeline::verify::{RewriteVerifier, Tolerance, for_each_piece, text_start};
use crate::pipeline::{Overrides, Refusal};
use std::io;

impl Original {
    /// Verifies a new version that is already complete, and then applies the rules to it.
    pub(in crate::pipeline) fn check_finished(
        &self,
        new: &Source,
        new_encoding: Encoding,
        verifies_structure: bool,
        audience: Audience,
        overrides: Overrides,
    ) -> io::Result<Option<Refusal>> {
        let Self { source: old, encoding, .. } = self;
        let storage = Storage::of(new_encoding, &new.read(0..4)?);
        let syntax = self.path.as_deref().and_then(Syntax::of_path);
        let mut verifier = RewriteVerifier::new(syntax, &text_start(old, *encoding)?, *encoding, storage.encoding)
            .finding_mentions(true);
        let mut has_nul = false;
        for_each_piece(old, old.len(), |piece| {
            has_nul = has_nul || encoding.keeps_ascii() && memchr::memchr(0, piece).is_some();
            verifier.push_old(piece);
        })?;
        for_each_piece(new, new.len(), |piece| verifier.push_new(piece))?;
        let tolerance =
            Tolerance { structure: !verifies_structure, malformed: !verifies_structure || has_nul, characters: true };
        let mut kept_labels = find_labels(text_start(new, storage.encoding)?.as_bytes(), storage.encoding, false);
        kept_labels
            .retain(|label| label.encoding.is_some() && label.names(*encoding) && !label.names(storage.encoding));
        let change = ProposedChange::new(storage, verifier.finish(tolerance), old.len() != new.len());
        self.check(&ProposedChange { has_nul, kept_labels, audience, ..change }, overrides)
    }
}

/// Which programs must be able to read the new version.
#[derive(Clone, Copy)]
pub(in crate::pipeline) enum Audience {
    /// Those that the file's name and content suggest.
    Assumed,
    /// The same, but the user has also named this one, and the caller has checked the result against it.
    Named(ReaderChoice),
    /// Those that read an older copy. The text gets that copy's encoding back, so none is checked.
    Unchanged,
}

impl Audience {
    pub(super) fn includes(self, assumed: &Reader) -> bool {
        match self {
            Self::Assumed => true,

            Self::Named(choice) => !choice.replaces(assumed),

            Self::Unchanged => false,
        }
    }
}
