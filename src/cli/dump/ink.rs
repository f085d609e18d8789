//! A canvas that writes straight into an output buffer.

use std::io::{self, Write};

use anstyle::{Effects, Style};

use crate::encoding::ByteRole;
use crate::theme::Printer;
use crate::unicode::Glyph;
use crate::view::{Canvas, Look, Marks, Role};

const FULL: usize = 96 << 10;

/// The escape sequence that selects a style from any other.
#[derive(Clone, Copy)]
struct Escape {
    bytes: [u8; 32],
    len: usize,
    /// Whether a space in this style can be told from a plain one.
    shows_on_spaces: bool,
}

pub(super) struct Ink {
    buffer: Vec<u8>,
    printer: Printer,
    /// Computed once for each look that turns up, at its [`slot`].
    escapes: [Option<Escape>; 32],
    current: usize,
}

/// A small number for each look that a dump has. 0 is the terminal's default.
#[inline]
fn slot(look: Look) -> usize {
    let role = match look.role {
        Role::Byte(ByteRole::Ascii) => 0,
        Role::Byte(role) => role as usize,
        Role::Marker => 10,
        Role::StandIn => 11,
        Role::Faint => 12,
        Role::Strong => 13,
        Role::Error => 14,
        _ => 0,
    };
    role * 2 + usize::from(look.marks.has(Marks::TINT))
}

impl Ink {
    pub(super) fn new(printer: Printer) -> Self {
        Self { buffer: Vec::with_capacity(FULL * 2), printer, escapes: [None; 32], current: 0 }
    }

    pub(super) fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.buffer.len() >= FULL
    }

    pub(super) fn drain(&mut self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    #[inline]
    pub(super) fn end_line(&mut self) {
        self.select(Look::default());
        self.buffer.push(b'\n');
    }

    #[inline]
    fn select(&mut self, look: Look) {
        if self.printer.theme.is_none() || slot(look) == self.current {
            return;
        }
        self.current = slot(look);
        let escape = self.escapes[self.current].get_or_insert_with(|| Escape::new(self.printer.style(look)));
        // A copy of fixed size is much faster than one of the exact size.
        let end = self.buffer.len() + escape.len;
        self.buffer.extend_from_slice(&escape.bytes);
        self.buffer.truncate(end);
    }
}

impl Escape {
    #[cold]
    fn new(style: Style) -> Self {
        let text = format!("\x1B[0m{style}").replace("m\x1B[", ";");
        let mut bytes = [0; 32];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        let effects = style.get_effects();
        let is_lined = effects.contains(Effects::UNDERLINE) || effects.contains(Effects::INVERT);
        Self { bytes, len: text.len(), shows_on_spaces: is_lined || style.get_bg_color().is_some() }
    }
}

impl Canvas for Ink {
    #[inline]
    fn ascii(&mut self, text: &[u8], look: Look, _: Option<u64>) {
        self.select(look);
        self.buffer.extend_from_slice(text);
    }

    #[inline]
    fn glyph(&mut self, glyph: Glyph, look: Look, _: Option<u64>) {
        self.select(look);
        let mut utf8 = [0; 4];
        let end = self.buffer.len() + glyph.base.encode_utf8(&mut utf8).len();
        self.buffer.extend_from_slice(&utf8);
        self.buffer.truncate(end);
        if let Some(mark) = glyph.mark {
            self.buffer.extend_from_slice(mark.encode_utf8(&mut utf8).as_bytes());
        }
    }

    /// A space needs no style of its own, unless the last one shows on spaces too.
    #[inline]
    fn gap(&mut self, look: Look) {
        if self.escapes[self.current].as_ref().is_some_and(|escape| escape.shows_on_spaces) {
            self.select(look);
        }
        self.buffer.push(b' ');
    }
}
