//! The lower panel folded to one line: the hex, the bits and the code point at the cursor.

use super::field::{explained_field, field_summary, field_title};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::hex;
use crate::teach::explain::cursor::explain;
use crate::tui::inspector::Inspector;
use crate::view::flow::rule;
use crate::view::{Line, Role};

/// The bits of longer units are left out.
const MAX_BYTES_IN_BITS: usize = 4;

/// The hex, the bits and the code point of the character at the cursor. `None` if there is no byte there.
pub(super) fn unit_summary(app: &Inspector) -> Option<Line> {
    let focus = app.focus();
    let text = app.document.text_at(focus);
    let span = text.unit_at(focus).ok()??.span();
    let bytes = text.source().read(span).ok()?;
    let bits = Vec::from_iter(bytes.iter().take(MAX_BYTES_IN_BITS).map(|byte| format!("{byte:08b}"))).join(" ");
    let stored = Line::of(hex(&bytes), Role::Strong).then(format!("  {bits}  "), Role::Plain);
    Some(if text.encoding() == Encoding::BYTES {
        stored.then(format!("= {}", bytes.first()?), Role::Plain)
    } else {
        let explanation = explain(&text, focus, app.repertoire()).ok()??;
        stored.then(&explanation.title, if explanation.is_fault { Role::Error } else { Role::Strong })
    })
}

/// `None` if there is no byte at the cursor.
pub(super) fn line(app: &Inspector, width: usize) -> Option<Line> {
    let title = unit_summary(app)?;
    let note = match app.finding_at_cursor() {
        _ if let Some(name) = field_title(app) => {
            let value = explained_field(app).map(|field| field_summary(app, field, width)).unwrap_or_default();
            name.then("  ", Role::Plain).followed_by(value).cut(width.saturating_sub(title.width().min(24) + 8))
        }
        Some(finding) => Line::of(finding.kind().name(), Role::from(finding.severity())),
        None => Line::new(),
    };
    // The note matters more than the end of a long name.
    let room = width.saturating_sub(if note.width() > 0 { note.width() + 8 } else { 0 });
    Some(rule(title.cut(room), note, width))
}
