//! Undoes one layer: maps a draft's characters back to bytes, and decodes those in the original encoding.
//!
//! Whatever the layer cannot have produced stays as it is.

mod altered;
pub(super) mod legacy;
mod multi_byte;
pub(super) mod transcoded;
mod utf8;

use super::Layer;
use super::alteration::Alterations;
use super::draft::DraftChar;
use super::misreader::Misreader;
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;

/// What is needed to undo a layer, apart from the text.
#[derive(Clone, Copy)]
pub(super) struct UndoContext<'a> {
    /// The number of layers that are already undone.
    pub depth: usize,
    pub languages: &'a Languages,
    /// The alterations that other values of the file have shown.
    pub expected: Alterations,
}

/// Returns `chars` with `layer` undone. Also returns the layer as it happened, with its alterations.
pub(super) fn undo(chars: &[DraftChar], layer: Layer, context: UndoContext) -> (Vec<DraftChar>, Layer) {
    let depth = context.depth;
    match Misreader::of(layer.read).filter(|_| layer.keeps_ascii()) {
        None => (transcoded::undo(chars, layer, depth), layer),
        Some(reader) if layer.written != Encoding::UTF_8 => (legacy::undo(chars, layer.written, reader, depth), layer),
        Some(reader) if reader.is_multi_byte() => (multi_byte::undo(chars, reader, depth), layer),
        Some(reader) => utf8::undo(chars, reader, context),
    }
}
