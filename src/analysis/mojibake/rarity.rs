//! The prior cost of each layer, in bits relative to the text being undamaged.

use super::Layer;
use super::misreader::is_western;
use crate::codec::encoding::Region::{Other, Western};
use crate::codec::encoding::{Encoding, Group};

/// The cost of UTF-8 being misread, and of a legacy encoding being misread. The rarity of the encodings is added.
const UTF8_MISREAD: f32 = 4.0;
const LEGACY_MISREAD: f32 = 8.5;
/// The cost of windows-1252 being read as Latin-1, for which many programs take it.
const CONFUSED_WITH_LATIN1: f32 = 5.0;
/// The factor on the rarity of two legacy encodings, because two rare encodings seldom meet.
const LEGACY_FACTOR: f32 = 1.25;
/// The extra cost of a reader that is neither from the writer's region nor Western.
const OTHER_REGION: f32 = 6.0;
/// The cost of UTF-16, EBCDIC and lost escapes.
const UNUSUAL: f32 = 16.0;
/// The extra cost of an EBCDIC code page other than 037. They differ only in symbols, which the statistics cannot judge.
const RARE_EBCDIC: f32 = 4.0;
/// The cost of the same layer again. A program that misreads a file once often does so again.
const AGAIN: f32 = 3.0;
/// The rarity of an encoding that has no usage figures. Only a user can name one.
const SELDOM_USED: u8 = 10;

/// Returns the cost of `layer` without its alterations. `outer` is the layer on top of it, if there is one.
pub(super) fn bits(layer: Layer, outer: Option<Layer>) -> f32 {
    let Layer { written, read, .. } = layer.plain();
    let writing = written.usage().as_writer.unwrap_or(SELDOM_USED);
    let reading = read.usage().as_reader.unwrap_or(SELDOM_USED);
    let legacy = |reading: u8| LEGACY_MISREAD + LEGACY_FACTOR * f32::from(writing + reading);
    let region = read.usage().region;
    let are_both_dos = written.group() == Group::Dos && read.group() == Group::Dos;
    if outer.is_some_and(|outer| outer.plain() == layer.plain()) {
        AGAIN
    } else if layer.lost_escapes() || !layer.keeps_ascii() {
        let is_rare = |encoding: Encoding| encoding.group() == Group::Ebcdic && encoding != Encoding::IBM037;
        UNUSUAL + if is_rare(written) || is_rare(read) { RARE_EBCDIC } else { 0.0 }
    } else if written == Encoding::UTF_8 {
        UTF8_MISREAD + f32::from(reading)
    } else if is_western(written) && is_western(read) {
        CONFUSED_WITH_LATIN1
    } else if !written.keeps_ascii() && !is_western(read) {
        // The Vietnamese font encodings were designed to be read as a Western code page, and as nothing else.
        UNUSUAL + legacy(reading)
    } else if region == Western {
        legacy(reading)
    } else if region == written.usage().region && region != Other || are_both_dos {
        // People who write in a region's encodings also read in them. DOS code pages are confused across regions too,
        // because a ZIP file does not say which one its names are in.
        legacy(reading.saturating_sub(3))
    } else {
        legacy(reading) + OTHER_REGION
    }
}

#[cfg(feature = "program")]
impl super::Chain {
    /// Returns the cost of the chain with its alterations.
    pub(crate) fn rarity(&self) -> f32 {
        let layers = self.layers();
        let cost = |(index, layer): (usize, &Layer)| {
            let alterations = layer.alterations.iter().map(|alteration| f32::from(alteration.rarity()));
            bits(*layer, layers.get(index + 1).copied()) + alterations.sum::<f32>()
        };
        layers.iter().enumerate().map(cost).sum()
    }
}
