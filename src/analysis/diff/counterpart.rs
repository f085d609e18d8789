//! Finds the place in one input that matches an offset in the other, so that the inspector can move both cursors
//! together.
//!
//! It counts lines and characters from the last place that both are known to share.

use super::cause::Which;
use crate::codec::encoding::{Encoding, Unit, UnitKind};
use crate::codec::text::Text;

const WINDOW: u64 = 4 << 10;
/// Beyond this distance from the shared place, the match is estimated in proportion to the lengths.
const MAX_COUNTED: u64 = 256 << 10;

/// Returns each character from `start` on, with the lines and columns that lie before it. A CR before a line end takes
/// no column.
fn places(text: &Text, start: u64) -> impl Iterator<Item = (Unit, (u64, u64))> {
    let mut next = start;
    let windows = std::iter::from_fn(move || {
        let units = text.window(next..next + WINDOW).ok()?.units;
        next = units.last()?.end();
        Some(units)
    });
    let mut units = windows.flatten().peekable();
    let mut place = (0, 0);
    std::iter::from_fn(move || {
        let unit = units.next()?;
        let before = place;
        match unit.kind {
            UnitKind::Char('\r') if units.peek().is_some_and(Unit::is_line_break) => {}
            _ if unit.is_line_break() => place = (place.0 + 1, 0),
            _ if unit.is_bom() => {}
            _ => place.1 += unit.lossy_chars().count() as u64,
        }
        Some((unit, before))
    })
}

/// Returns the offset in the other text that matches `offset` in text `which`. The offsets in `shared` are known to
/// match.
pub(crate) fn counterpart(texts: [&Text; 2], shared: [u64; 2], which: Which, offset: u64) -> u64 {
    let own = texts[which];
    let other = texts[1 - which];
    let start = shared[1 - which];
    let distance = offset.saturating_sub(shared[which]);
    if distance > MAX_COUNTED {
        let rests = [own.len() - shared[which], other.len().saturating_sub(start)].map(u128::from);
        return start + (u128::from(distance) * rests[1] / rests[0].max(1)) as u64;
    }
    if texts.iter().any(|text| text.encoding() == Encoding::BYTES) {
        return start + distance;
    }
    let Some((unit, wanted)) = places(own, shared[which]).find(|(unit, _)| unit.end() > offset) else {
        return other.len();
    };
    let near = places(other, start).take_while(|(it, _)| it.offset <= start + 4 * MAX_COUNTED);
    let mut reached = near.take_while(|(_, place)| *place <= wanted).peekable();
    let mut found = None;
    while let Some((it, place)) = reached.next() {
        found = Some(it);
        // Two units can have the same place, such as CR and LF. Prefer the one of the same kind.
        if place == wanted && (it.kind == unit.kind || reached.peek().is_none()) {
            break;
        }
    }
    found.map_or(start, |it| it.offset + if it.len == unit.len { offset.saturating_sub(unit.offset) } else { 0 })
}
