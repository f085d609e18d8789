//! Numbers the styles that a dump uses, and writes styled text into an output buffer.
//!
//! Each style has a slot, a small number by which its escape sequence is looked up. An escape is written only when the
//! slot changes.

use std::io::{self, Write};

use anstyle::{Effects, Style};

use crate::codec::encoding::ByteRole::{self, *};
use crate::codec::encoding::Unit;
use crate::codec::unicode::Glyph;
use crate::view::theme::Printer;
use crate::view::{Canvas, Look, Marks, Role};

const FULL: usize = 64 << 10;
pub(super) const SLOTS: usize = 32;
const BYTE_ROLES: [ByteRole; 10] =
    [Ascii, Control, Lead, Continuation, HighSurrogate, LowSurrogate, Bom, Shift, Malformed, Skipped];
const OTHER_ROLES: [Role; 5] = [Role::Marker, Role::StandIn, Role::Faint, Role::Strong, Role::Error];

/// [`is_tinted`] repeats after this many bytes.
pub(super) const TINT_PERIOD: u64 = 24;

/// Returns whether a unit is tinted. Every second multi-byte unit is, so that neighbours can be told apart. It depends
/// on the offset, so that nothing has to be counted from the start.
#[inline]
pub(super) fn is_tinted(unit: &Unit) -> bool {
    match unit.len {
        1 => false,
        2 => unit.offset & 2 != 0,
        3 => unit.offset / 3 % 2 == 1,
        _ => unit.offset & 4 != 0,
    }
}

/// Returns the theme's style for each slot. ASCII keeps the terminal's own colour, so that it needs no escapes.
pub(super) fn styles(printer: Printer) -> [Style; SLOTS] {
    let mut styles = [Style::new(); SLOTS];
    if let Some(theme) = printer.theme {
        for look in looks().filter(|look| slot(*look) != 0) {
            styles[slot(look)] = theme.style(look);
        }
    }
    styles
}

/// Returns every look that a dump uses.
fn looks() -> impl Iterator<Item = Look> {
    let roles = BYTE_ROLES.map(Role::Byte).into_iter().chain(OTHER_ROLES);
    roles.flat_map(|role| [role.into(), role.with(Marks::TINT)])
}

/// Returns the slot of a look: a small number that is odd if the look is tinted. Slot 0 is ASCII and all plain text.
#[inline]
pub(super) fn slot(look: Look) -> usize {
    let role = match look.role {
        Role::Byte(role) => role as usize,
        other => OTHER_ROLES.iter().position(|role| *role == other).map_or(0, |index| BYTE_ROLES.len() + index),
    };
    role * 2 + usize::from(look.marks.has(Marks::TINT))
}

/// Returns the one sequence that selects `style` after any other.
pub(super) fn escape(style: Style) -> String {
    format!("\x1B[0m{style}").replace("m\x1B[", ";")
}

/// Returns whether a space in this style can be told from a plain one.
pub(super) fn shows_on_spaces(style: Style) -> bool {
    let effects = style.get_effects();
    effects.contains(Effects::UNDERLINE) || effects.contains(Effects::INVERT) || style.get_bg_color().is_some()
}

pub(super) struct StyledOutput {
    buffer: Vec<u8>,
    /// The escape sequence of each slot. They are empty if colour is off.
    escapes: [String; SLOTS],
    current: usize,
}

impl StyledOutput {
    pub(super) fn new(printer: Printer) -> Self {
        let escapes = styles(printer).map(|style| if printer.theme.is_some() { escape(style) } else { String::new() });
        Self { buffer: Vec::new(), escapes, current: 0 }
    }

    pub(super) fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    pub(super) fn is_full(&self) -> bool {
        self.buffer.len() >= FULL
    }

    pub(super) fn drain(&mut self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    pub(super) fn end_line(&mut self) {
        self.ascii(b"\n", Look::default(), None);
    }
}

impl Canvas for StyledOutput {
    fn ascii(&mut self, text: &[u8], look: Look, _: Option<u64>) {
        if std::mem::replace(&mut self.current, slot(look)) != self.current {
            self.buffer.extend_from_slice(self.escapes[self.current].as_bytes());
        }
        self.buffer.extend_from_slice(text);
    }

    fn glyph(&mut self, glyph: Glyph, look: Look, _: Option<u64>) {
        for char in std::iter::once(glyph.base).chain(glyph.mark) {
            self.ascii(char.encode_utf8(&mut [0; 4]).as_bytes(), look, None);
        }
    }
}
