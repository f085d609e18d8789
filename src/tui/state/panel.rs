//! How much room the panel under the bytes gets.

use super::document::Document;
use super::viewport::Viewport;
use crate::codec::encoding::Encoding;

/// The bytes on each side of the cursor that decide whether the automatic panel is one line.
const SAMPLE_REACH: u64 = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PanelMode {
    /// The panel is one line if space is short and the text around the cursor is plain ASCII. Otherwise it is full.
    #[default]
    Automatic,
    OneLine,
    Full,
}

#[derive(Default)]
pub(crate) struct LowerPanel {
    pub mode: PanelMode,
    is_in_plain_ascii: bool,
    /// The state when `is_in_plain_ascii` was last computed: the number of jumps, the encoding, and whether the document
    /// was longer than `SAMPLE_REACH`. The last of these changes as a pipe delivers more bytes.
    decided_for: Option<(u64, Encoding, bool)>,
}

impl LowerPanel {
    /// Decides again after a jump or a change of encoding. Other moves keep the height, so that the rows stay still.
    pub(crate) fn refresh(&mut self, document: &Document, viewport: &Viewport) {
        let situation = Some((viewport.jump_count, document.encoding(), document.len() > SAMPLE_REACH));
        if std::mem::replace(&mut self.decided_for, situation) != situation {
            let around = viewport.cursor.saturating_sub(SAMPLE_REACH)..viewport.cursor + SAMPLE_REACH;
            let is_plain = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
            let is_ascii_text = !document.is_binary() && document.encoding().keeps_ascii();
            self.is_in_plain_ascii =
                is_ascii_text && document.source().read(around).is_ok_and(|bytes| bytes.iter().all(is_plain));
        }
    }

    /// Makes the next refresh decide again, as for another document.
    pub(crate) fn forget_decision(&mut self) {
        self.decided_for = None;
    }

    /// Whether the panel is one line. `is_crowded` says that the bytes and a full panel do not both fit.
    pub(crate) fn is_one_line(&self, is_crowded: bool) -> bool {
        self.mode == PanelMode::OneLine || self.mode == PanelMode::Automatic && is_crowded && self.is_in_plain_ascii
    }

    /// Switches to the next mode, and returns its name.
    pub(crate) fn cycle(&mut self) -> &'static str {
        let name;
        (self.mode, name) = match self.mode {
            PanelMode::Automatic => (PanelMode::OneLine, "one line"),
            PanelMode::OneLine => (PanelMode::Full, "full"),
            PanelMode::Full => (PanelMode::Automatic, "automatic"),
        };
        name
    }
}
