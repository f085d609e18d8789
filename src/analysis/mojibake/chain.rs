//! Describes what happened to a text as data, which can be displayed, replayed, or turned into a command.

use std::fmt;

use super::alteration::{Alteration, Alterations};
use super::misreader::Misreader;
use super::{LOST_CHAR, MAX_LAYERS};
use crate::codec::encoding::{Encoding, Group, State};

const ESC: u8 = 0x1B;

/// One misreading: text was written in one encoding and read in another. ISO-2022-JP that was read as US-ASCII also
/// lost its ESC bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layer {
    pub written: Encoding,
    pub read: Encoding,
    /// What then happened to the misread text.
    pub alterations: Alterations,
}

/// One or more layers of damage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Chain {
    layers: [Layer; MAX_LAYERS],
    len: u8,
    /// Whether there are more layers under these.
    pub has_more: bool,
}

/// The effect of one layer: `before` was written as `bytes`, which were read as `after`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stage {
    pub layer: Layer,
    pub before: String,
    /// The bytes of lost characters are unknown, and left out.
    pub bytes: Vec<u8>,
    pub after: String,
}

impl Layer {
    pub(super) const fn new(written: Encoding, read: Encoding) -> Self {
        Self { written, read, alterations: Alterations::NONE }
    }

    #[cfg(feature = "program")]
    pub(super) fn with(self, alteration: Alteration) -> Self {
        Self { alterations: self.alterations.with(alteration), ..self }
    }

    /// Returns the same misreading without any later alterations.
    pub(crate) fn plain(self) -> Self {
        Self::new(if self.written == Encoding::CESU_8 { Encoding::UTF_8 } else { self.written }, self.read)
    }

    pub(super) fn lost_escapes(self) -> bool {
        self.written == Encoding::ISO_2022_JP
    }

    pub(super) fn is_misread_utf8(self) -> bool {
        self.written == Encoding::UTF_8 && self.keeps_ascii()
    }

    /// Returns whether this is UTF-8 that was read in a single-byte encoding. Undamaged text hardly ever looks like
    /// that.
    pub(super) fn is_utf8_in_code_page(self) -> bool {
        self.is_misread_utf8() && self.read.code_page().is_some()
    }

    /// Returns whether both encodings are single-byte encodings.
    pub(super) fn is_between_code_pages(self) -> bool {
        self.written.code_page().is_some() && self.read.code_page().is_some()
    }

    /// Returns whether the layer leaves ASCII text unchanged.
    pub(crate) fn keeps_ascii(self) -> bool {
        let is_wide = |encoding: Encoding| encoding.code_unit_len() > 1;
        let is_ebcdic = |encoding: Encoding| encoding.group() == Group::Ebcdic;
        ![self.written, self.read].into_iter().any(|encoding| is_wide(encoding) || is_ebcdic(encoding))
    }

    /// Returns the bytes that this layer's reader decoded as `text`, or `None` if the layer cannot have produced `text`.
    pub(super) fn bytes_read_as(self, text: &str) -> Option<Vec<u8>> {
        match Misreader::of(self.read) {
            Some(misreader) if self.is_utf8_in_code_page() && !misreader.starts_like_utf8(text) => None,
            Some(misreader) => misreader.bytes_of(text),
            None if self.lost_escapes() => None,
            None => self.read.encode(text).ok(),
        }
    }

    /// Undoes the layer, if every character can be restored without a guess or a loss.
    pub(super) fn undo_exactly(self, text: &str) -> Option<String> {
        if let Some((page, reader)) = self.written.code_page().zip(Misreader::of(self.read))
            && !reader.is_multi_byte()
            && self.written.keeps_ascii()
        {
            return reader.reread(text, page);
        }
        let bytes = self.bytes_read_as(text)?;
        if self.written == Encoding::UTF_8 {
            return simdutf8::basic::from_utf8(&bytes).ok().map(str::to_owned);
        }
        self.written.decode(&bytes).ok()
    }

    /// Applies this layer's damage to `before`, and returns the bytes and the garbled text.
    pub(super) fn replay(self, before: &str) -> Stage {
        let mut bytes = Vec::new();
        let mut after = String::new();
        let lost = |c: char| c == LOST_CHAR && (self.alterations.is_lossy() || !self.written.is_unicode());
        for (index, part) in before.split(lost).enumerate() {
            after.extend((index > 0).then_some(LOST_CHAR));
            let written = self.written.encode(part).unwrap_or_default();
            let kept: Vec<u8> = written.iter().copied().filter(|&byte| byte != ESC || !self.lost_escapes()).collect();
            after +=
                &Misreader::of(self.read).map_or_else(|| self.read.decode_lossy(&kept), |read| read.text_of(&kept));
            bytes.extend(written);
        }
        // Which symbols were simplified is not known, and lost characters are marked already.
        for alteration in self.alterations.iter().filter(|it| *it != Alteration::Simplified && !it.is_lossy()) {
            after = alteration.apply(&after);
        }
        Stage { layer: self, before: before.to_owned(), bytes, after }
    }
}

impl Chain {
    /// Builds a chain from layers in the order in which they are undone, outermost first. Keeps the first
    /// [`MAX_LAYERS`].
    pub(super) fn undone_by(undone: impl IntoIterator<Item = Layer>) -> Self {
        let (mut layers, mut len) = ([Layer::new(Encoding::UTF_8, Encoding::UTF_8); MAX_LAYERS], 0);
        let mut undone = undone.into_iter().fuse();
        for (slot, layer) in layers.iter_mut().zip(&mut undone) {
            *slot = layer;
            len += 1;
        }
        layers[..usize::from(len)].reverse();
        Self { layers, len, has_more: undone.next().is_some() }
    }

    /// Returns the layers in the order in which they happened.
    pub(crate) fn layers(&self) -> &[Layer] {
        &self.layers[..usize::from(self.len)]
    }

    /// Builds a chain from pairs of the written and the read encoding, in the order in which they happened.
    pub(crate) fn of(layers: &[(Encoding, Encoding)]) -> Option<Self> {
        let undone = layers.iter().rev().map(|&(written, read)| Layer::new(written, read));
        (1..=MAX_LAYERS).contains(&layers.len()).then(|| Self::undone_by(undone))
    }

    /// Builds a chain that the user named. The error explains why the chain cannot repair anything.
    pub(crate) fn named(layers: &[(Encoding, Encoding)]) -> Result<Self, String> {
        let layers = Vec::from_iter(layers.iter().map(|(written, read)| (written.resolve(b""), read.resolve(b""))));
        for &(written, read) in &layers {
            if written == read {
                return Err(format!("'{written}:{read}' names one encoding twice, and so changes nothing"));
            } else if read == Encoding::UTF_8 && written.keeps_ascii() && !written.is_unicode() {
                // Undoing this layer would succeed on any text, and turn it into mojibake.
                return Err(format!(
                    "'{written}:{read}' would make mojibake; the true encoding comes first, as in UTF-8:{written}"
                ));
            }
        }
        Self::of(&layers).ok_or_else(|| format!("a chain has at least one and at most {MAX_LAYERS} layers"))
    }

    /// Returns the same misreadings for a text that was first written in `original`.
    #[cfg(feature = "program")]
    pub(crate) fn with_original(mut self, original: Encoding) -> Self {
        self.layers[0].written = original;
        self.plain()
    }

    /// Returns the argument of `--undo` for this chain, such as `UTF-8:windows-1252`.
    pub(crate) fn argument(&self) -> String {
        Vec::from_iter(self.layers().iter().map(|layer| format!("{}:{}", layer.written, layer.read))).join(",")
    }

    /// Returns whether `--undo` gives the same text, because nothing was lost or altered.
    pub(crate) fn is_exact(&self) -> bool {
        !self.has_more && self.layers().iter().all(|layer| *layer == Layer::new(layer.written, layer.read))
    }

    pub(crate) fn keeps_ascii(&self) -> bool {
        self.layers().iter().all(|layer| layer.keeps_ascii())
    }

    pub(crate) fn is_utf8_in_code_pages(&self) -> bool {
        self.layers().iter().all(|layer| layer.is_utf8_in_code_page())
    }

    /// Returns the layers in the order in which they are undone.
    pub(super) fn outermost_first(&self) -> impl Iterator<Item = Layer> {
        self.layers().iter().rev().copied()
    }

    /// Returns whether `undone`, outermost first, are the outer layers of this chain, whatever their alterations.
    pub(super) fn starts_with(&self, undone: &[Layer]) -> bool {
        self.outermost_first().take(undone.len()).eq(undone.iter().map(|layer| layer.plain()))
    }

    /// Returns the layer to undo after `undone`, if the chain starts with those layers.
    pub(super) fn layer_under(&self, undone: &[Layer]) -> Option<Layer> {
        self.outermost_first().nth(undone.len()).filter(|_| self.starts_with(undone))
    }

    /// Returns whether the outermost layer reads a UTF-8 lead byte as `c`.
    pub(crate) fn reads_lead_as(&self, c: char) -> bool {
        let reader = self.layers().last().filter(|layer| layer.plain().is_utf8_in_code_page());
        matches!(reader.and_then(|layer| Misreader::of(layer.read)?.code(c)), Some(0xC2..=0xF4))
    }

    /// Returns the same misreadings without losses and alterations. The damaged spans of one file have this in common.
    pub(crate) fn plain(&self) -> Self {
        Self { has_more: self.has_more, ..Self::undone_by(self.outermost_first().map(Layer::plain)) }
    }

    /// Applies the damage to `original`, one layer at a time. Any part of a reading's text can be given, even one
    /// letter.
    pub(crate) fn replay(&self, original: &str) -> Vec<Stage> {
        let mut stages: Vec<Stage> = Vec::new();
        for layer in self.layers() {
            stages.push(layer.replay(stages.last().map_or(original, |stage| &stage.after)));
        }
        stages
    }

    pub(crate) fn undo_exactly(&self, text: &str) -> Option<String> {
        let (outermost, inner) = self.layers().split_last()?;
        inner.iter().rev().try_fold(outermost.undo_exactly(text)?, |text, layer| layer.undo_exactly(&text))
    }

    /// Undoes the chain on all of `value`. Returns `None` if that cannot be done exactly, or if it changes nothing.
    pub(super) fn exact_reading(&self, value: &str) -> Option<String> {
        // Undoing a UTF-16 layer on undamaged ASCII succeeds but gives NULs, so such a result is rejected.
        self.undo_exactly(value).filter(|text| text != value && (self.layers[0].keeps_ascii() || !text.contains('\0')))
    }

    /// Returns whether undoing the chain can neither add nor remove ASCII punctuation, as a trail byte or a transcoding
    /// could.
    pub(crate) fn spares_ascii(&self) -> bool {
        let is_bytewise = |layer: &Layer| layer.written.code_page().is_some() || layer.is_utf8_in_code_page();
        let spares = |layer: &Layer| {
            layer.keeps_ascii() && layer.read.code_page().is_some() && !layer.alterations.has(Alteration::Simplified)
        };
        self.layers().iter().all(|layer| spares(layer) && is_bytewise(layer))
    }

    /// Returns the length of the prefix of `text` that the chain undoes exactly, if the rest is only a truncated
    /// character.
    pub(super) fn exact_len(&self, text: &str) -> Option<usize> {
        fn within(layers: &[Layer], text: &str) -> Option<usize> {
            let Some((outermost, inner)) = layers.split_last() else { return Some(text.len()) };
            let bytes = match Misreader::of(outermost.read) {
                Some(misreader) => misreader.bytes_of(text)?,
                None => outermost.read.encode(text).ok()?,
            };
            let mut undone = String::new();
            let mut is_valid = true;
            outermost.written.decode_marking(&mut State::Initial, &bytes, false, &mut undone, |_, _| is_valid = false);
            let len = is_valid.then(|| within(inner, &undone))??;
            Some(outermost.replay(&undone[..len]).after.chars().take_while(|c| *c != LOST_CHAR).count())
                .map(|count| text.char_indices().nth(count).map_or(text.len(), |(end, _)| end))
        }
        let len = within(self.layers(), text)?;
        // A multi-byte reader may end in the middle of a character.
        let mut ends = std::iter::once(len).chain(text[..len].char_indices().rev().map(|(end, _)| end)).take(8);
        ends.find(|&end| end > 0 && self.undo_exactly(&text[..end]).is_some())
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lost_escapes() {
            write!(out, "{} that lost its ESC bytes", self.written)?;
        } else if self.written.flipped() == Some(self.read) {
            write!(out, "UTF-16 read in the wrong byte order")?;
        } else {
            write!(out, "{} read as {}", self.written, self.read)?;
        }
        let mut alterations = Vec::from_iter(self.alterations.iter().map(Alteration::description));
        alterations.dedup();
        if alterations.is_empty() { Ok(()) } else { write!(out, " ({})", alterations.join(", and ")) }
    }
}

/// Describes the chain in words, such as "windows-1250 read as windows-1252, then UTF-8 read as windows-1252, twice".
impl fmt::Display for Chain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, run) in self.layers().chunk_by(|a, b| a == b).enumerate() {
            write!(out, "{}{}", if index > 0 { ", then " } else { "" }, run[0])?;
            match run.len() {
                1 => {}
                2 => write!(out, ", twice")?,
                times => write!(out, ", {times} times")?,
            }
        }
        if self.has_more { write!(out, ", on top of more layers") } else { Ok(()) }
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
