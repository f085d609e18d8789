//! Builds the rows of a history, each from the one next to it.

use super::{HistoryCell, HistoryEvent, HistoryRow, HistoryValue, LOST};
use crate::analysis::mojibake::Chain;
use crate::codec::encoding::{ByteRole, Encoding, Group};

fn text_row(event: HistoryEvent, text: &str) -> HistoryRow {
    let cells = text.chars().map(|char| HistoryCell { value: HistoryValue::Char(char), under: None });
    HistoryRow { event, cells: cells.collect() }
}

/// Damages `original` again, one layer at a time, and shows where `garbled` differs from the result.
pub(super) fn from_original(chain: Chain, original: &str, garbled: &str) -> Vec<HistoryRow> {
    let mut rows = vec![text_row(HistoryEvent::Original, original)];
    let stages = chain.replay(original);
    for (index, stage) in stages.iter().enumerate() {
        let has_losses = stage.layer.alterations.is_lossy() || !stage.layer.written.is_unicode();
        let bytes = written(&rows[rows.len() - 1], stage.layer.written, has_losses);
        let text = misread(&bytes, stage.layer.read);
        let kept = if index + 1 == stages.len() { garbled } else { &stage.after };
        let changes = (text.text() != kept).then(|| altered(&text, kept));
        rows.extend([bytes, text].into_iter().chain(changes));
    }
    rows
}

/// Undoes the layers one at a time. This shows which bytes of a lost character have survived.
pub(super) fn from_garbled(chain: Chain, garbled: &str) -> Vec<HistoryRow> {
    let mut rows = Vec::new();
    let mut text = text_row(HistoryEvent::Original, garbled);
    for layer in chain.layers().iter().rev() {
        text.event = HistoryEvent::Misread(layer.read);
        let mut bytes = bytes_behind(&mut text, layer.read);
        let above = text_behind(&mut bytes, layer.written);
        // If a character is lost although no byte was replaced, then a byte was dropped.
        if above.text().ends_with(LOST) && bytes.iter().all(|cell| cell.value != HistoryValue::Unknown) {
            text.cells.push(HistoryCell { value: HistoryValue::Dropped, under: Some(bytes.len()) });
            bytes.push(HistoryCell { value: HistoryValue::Unknown, under: None });
        }
        rows.extend([text, HistoryRow { event: HistoryEvent::Written(layer.written), cells: bytes }]);
        text = above;
    }
    rows.push(text);
    rows.reverse();
    rows
}

/// Returns the bytes that `encoding` reads as `text`, and links each character to its first byte.
fn bytes_behind(text: &mut HistoryRow, encoding: Encoding) -> Vec<HistoryCell> {
    let mut bytes = Vec::new();
    for cell in &mut text.cells {
        cell.under = Some(bytes.len());
        let known = match cell.value {
            HistoryValue::Char(LOST | '?') => None,
            HistoryValue::Char(char) => {
                encoding.encode_char(char).ok().or_else(|| Some(vec![u8::try_from(char).ok()?]))
            }
            _ => None,
        };
        let values =
            known.map(|bytes| Vec::from_iter(bytes.into_iter().map(|byte| HistoryValue::Byte(byte, ByteRole::Lead))));
        bytes.extend(
            values.unwrap_or(vec![HistoryValue::Unknown]).into_iter().map(|value| HistoryCell { value, under: None }),
        );
    }
    bytes
}

/// Decodes `bytes` in their true `encoding`. Each run of unknown and malformed bytes is one lost character.
fn text_behind(bytes: &mut [HistoryCell], encoding: Encoding) -> HistoryRow {
    let mut text = String::new();
    let mut count = 0;
    for run in bytes.chunk_by_mut(|first, second| byte_of(first).is_some() && byte_of(second).is_some()) {
        let known = Vec::from_iter(run.iter().filter_map(byte_of));
        let units = encoding.units(&known).filter_map(|unit| Some((unit.offset as usize, unit.lossy_chars().next()?)));
        for (offset, char) in units.chain(known.is_empty().then_some((0, LOST))) {
            if char != LOST || !text.ends_with(LOST) {
                run[offset].under = Some(count);
                text.push(char);
                count += 1;
            }
        }
    }
    text_row(HistoryEvent::Original, &text)
}

fn byte_of(cell: &HistoryCell) -> Option<u8> {
    if let HistoryValue::Byte(byte, _) = cell.value { Some(byte) } else { None }
}

/// Encodes a row of text. If `has_losses`, each U+FFFD becomes unknown bytes.
pub(super) fn written(above: &HistoryRow, encoding: Encoding, has_losses: bool) -> HistoryRow {
    let is_unknown = |char: char| has_losses && char == LOST || encoding.encode_char(char).is_err();
    let mut cells = Vec::new();
    for run in above.chars().chunk_by(|(_, first), (_, second)| !is_unknown(*first) && !is_unknown(*second)) {
        if is_unknown(run[0].1) {
            cells.push(HistoryCell { value: HistoryValue::Unknown, under: Some(run[0].0) });
            continue;
        }
        let bytes = encoding.encode(&String::from_iter(run.iter().map(|(_, char)| char))).unwrap_or_default();
        let mut sources = run.iter().map(|(index, _)| *index);
        for unit in encoding.units(&bytes) {
            let own_sources = Vec::from_iter(sources.by_ref().take(unit.chars().count()));
            for (index, offset) in unit.span().enumerate() {
                let value = HistoryValue::Byte(bytes[offset as usize], encoding.byte_role(&unit, index));
                cells.push(HistoryCell { value, under: own_sources.first().copied().filter(|_| index == 0) });
            }
        }
    }
    HistoryRow { event: HistoryEvent::Written(encoding), cells }
}

/// Decodes a row of bytes with the wrong `encoding`.
fn misread(above: &HistoryRow, encoding: Encoding) -> HistoryRow {
    let is_windows = encoding.code_page().is_some() && encoding.group() == Group::Windows;
    let mut cells = Vec::new();
    let mut start = 0;
    for run in above.cells.chunk_by(|first, second| byte_of(first).is_some() && byte_of(second).is_some()) {
        let bytes = Vec::from_iter(run.iter().filter_map(byte_of));
        if bytes.is_empty() {
            cells.push(HistoryCell { value: HistoryValue::Char(LOST), under: Some(start) });
        }
        for unit in encoding.units(&bytes) {
            let offset = unit.offset as usize;
            // Windows and browsers read an unassigned byte as the control character with the same number.
            let is_control = is_windows && unit.fault().is_some();
            let chars = if is_control { vec![char::from(bytes[offset])] } else { unit.lossy_chars().collect() };
            for (index, char) in chars.into_iter().enumerate() {
                cells.push(HistoryCell {
                    value: HistoryValue::Char(char),
                    under: (index == 0).then_some(start + offset),
                });
            }
        }
        start += run.len();
    }
    HistoryRow { event: HistoryEvent::Misread(encoding), cells }
}

/// Aligns `kept` with the row of text above it by Levenshtein distance, which shows what was dropped or replaced.
fn altered(above: &HistoryRow, kept: &str) -> HistoryRow {
    let old = above.chars();
    let new = Vec::from_iter(kept.chars());
    // `distance[i][j]` is the number of edits between `old[i..]` and `new[j..]`.
    let mut distance = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..=old.len()).rev() {
        for j in (0..=new.len()).rev() {
            distance[i][j] = match (old.get(i), new.get(j)) {
                (Some((_, before)), Some(after)) => (distance[i + 1][j + 1] + usize::from(before != after))
                    .min(distance[i + 1][j] + 1)
                    .min(distance[i][j + 1] + 1),
                _ => old.len() - i + new.len() - j,
            };
        }
    }
    let mut cells = Vec::new();
    let (mut i, mut j) = (0, 0);
    while i < old.len() || j < new.len() {
        let is_paired = i < old.len()
            && j < new.len()
            && distance[i][j] == distance[i + 1][j + 1] + usize::from(old[i].1 != new[j]);
        let is_dropped = !is_paired && i < old.len() && distance[i][j] == distance[i + 1][j] + 1;
        cells.push(HistoryCell {
            value: if is_dropped { HistoryValue::Dropped } else { HistoryValue::Char(new[j]) },
            under: (is_paired || is_dropped).then(|| old[i].0),
        });
        i += usize::from(is_paired || is_dropped);
        j += usize::from(!is_dropped);
    }
    HistoryRow { event: HistoryEvent::Altered, cells }
}
