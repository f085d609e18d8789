//! Changes how the same bytes are shown: the view, its options, the byte order and the origin.

use crate::codec::text::notation::counted;
use crate::codec::text::typed::parse_size;
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::settings::MAX_COLUMNS;
use crate::view::{Radix, View};

/// Runs `action` if it changes how the bytes are shown. Returns whether it does.
pub(super) fn run_display_action(app: &mut Inspector, action: Action) -> bool {
    match action {
        _ if let Some(view) = action.view() => app.settings.view = view,
        Action::NextView => app.settings.view = View::ALL[(app.settings.view as usize + 1) % View::ALL.len()],
        Action::PreviousView => app.settings.view = View::ALL[(app.settings.view as usize + 3) % View::ALL.len()],
        Action::Numbers => app.has_toggled_numbers ^= true,
        Action::Panel => {
            let mode = app.panel.cycle();
            app.show_message(format!("Lower panel: {mode}"));
        }
        Action::Wrap => {
            app.settings.wraps ^= true;
            app.settings.view = View::Text;
            app.show_message(if app.settings.wraps { "Long lines wrap" } else { "Long lines scroll sideways" });
        }
        Action::Spacing => {
            app.settings.spaced ^= true;
            app.show_message(if app.settings.spaced {
                "The Grid's text has a cell for each byte"
            } else {
                "The Grid's text has no gaps"
            });
        }
        Action::Radix => {
            app.settings.offsets = if app.settings.offsets == Radix::Hex { Radix::Decimal } else { Radix::Hex };
            app.show_message(if app.settings.offsets == Radix::Hex { "Offsets in hex" } else { "Offsets in decimal" });
        }
        Action::MoreColumns | Action::FewerColumns => change_columns(app, action == Action::MoreColumns),
        Action::Mouse => {
            app.settings.mouse ^= true;
            app.show_message(if app.settings.mouse {
                "Mouse on"
            } else {
                "Mouse off: the terminal selects text again"
            });
        }
        Action::FlipByteOrder => flip_byte_order(app),
        Action::OriginForward | Action::OriginBack => shift_origin(app, action == Action::OriginForward),
        _ => return false,
    }
    true
}

fn flip_byte_order(app: &mut Inspector) {
    match app.document.encoding().flipped() {
        Some(other) => app.read_as(other),
        None if app.document.is_binary() => app.show_message("The numbers at the cursor are shown in both byte orders"),
        None => {
            app.show_message(format!("{} has no byte order: its code units are single bytes", app.document.encoding()))
        }
    }
}

fn shift_origin(app: &mut Inspector, forward: bool) {
    let origin = app.text().origin();
    let shifted =
        if forward { (origin + 1).min(app.document.len().saturating_sub(1)) } else { origin.saturating_sub(1) };
    app.document.set_origin(shifted);
    app.show_message(format!("Decoding starts at byte {shifted}"));
}

fn change_columns(app: &mut Inspector, more: bool) {
    let layout = app.viewport.layout;
    if matches!(layout.view, View::Characters | View::Text) {
        return app.show_message("Only the Grid and Bits views have a fixed number of bytes a row");
    }
    let wanted = if more { layout.columns + 1 } else { layout.columns - 1 }.clamp(1, MAX_COLUMNS);
    let before = app.settings.columns.replace(wanted);
    if app.layout(layout.view, layout.width).columns != wanted {
        app.settings.columns = before;
        return app.show_message(format!("No room for more than {} a row", counted(layout.columns as u64, "byte")));
    }
    app.show_message(format!("{} a row", counted(wanted as u64, "byte")));
}

/// Runs `:records N`, which shows the Text view with `typed` bytes on each line. Without a number, it shows lines again.
pub(crate) fn set_record_length(app: &mut Inspector, typed: &str) {
    const MAX_RECORD_LEN: u64 = 32_760;
    match if typed.is_empty() { Ok(0) } else { parse_size(typed) } {
        Ok(0) => app.document.record_len = None,
        Ok(len @ ..=MAX_RECORD_LEN) => app.document.record_len = Some(len),
        Ok(_) => return app.show_error(format!("A record may have at most {}", counted(MAX_RECORD_LEN, "byte"))),
        Err(error) => return app.show_error(error.0),
    }
    app.settings.view = View::Text;
}
