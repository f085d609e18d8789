//! The list of encodings.

use crate::app::panes::picker::Picker;
use crate::app::{Area, Grounds};
use crate::ui::Screen;
use crate::ui::screen::row_name;
use crate::ui::status::typed;
use crate::view::{Line, Role};

/// `97%`, or nothing for an encoding that detection gives no chance.
pub(super) fn chance(confidence: f64) -> String {
    if confidence < 0.005 { "    ".into() } else { format!("{:3.0}%", confidence * 100.0) }
}

pub(super) fn draw(screen: &mut Screen, picker: &Picker, area: Area) {
    let title = match picker.reencodes {
        false => Line::of("Re-read", Role::Strong).then(": the bytes stay, the text changes", Role::Plain),
        true => Line::of("Re-encode", Role::Warning).then(": the text stays, the bytes change", Role::Plain),
    };
    let count =
        Line::of(format!("{} of {}", picker.shown.len().min(picker.chosen + 1), picker.shown.len()), Role::Faint);
    let mut inside = screen.titled(area, title, count);
    let prompt = Line::of(if picker.reencodes { "Write in: " } else { "Read as: " }, Role::Key);
    let filter = prompt.followed_by(typed(&picker.filter, inside.width.saturating_sub(10)));
    let advice =
        if picker.filter.text().is_empty() { " type to filter: a name, an alias, or a word like cyrillic" } else { "" };
    screen.put(inside.split_top(1), 0, filter.then(advice, Role::Faint));
    if let Grounds::Detected(detection) = &picker.original.1
        && inside.height > 4
        && !picker.reencodes
    {
        let why = Line::of(format!("Why {}: {}", picker.original.0, detection.evidence), Role::Faint)
            .wrapped(inside.width, 2);
        screen.put_lines(inside.split_bottom(why.len().min(2)), why);
    }
    if picker.shown.is_empty() {
        screen.put(inside, 0, Line::of("  No encoding goes by that name.", Role::Faint));
    }
    screen.put_list(inside, picker.shown.len(), picker.chosen, |index| {
        let entry = picker.shown[index];
        let chance = chance(if picker.reencodes { 0.0 } else { entry.confidence });
        let name = row_name(entry.encoding.name(), 14, index == picker.chosen).then(format!("{chance}  "), Role::Good);
        let title = Line::plain(entry.encoding.title()).fitted(31);
        let note = match entry.encoding == picker.original.0 {
            true => Line::of("in use", Role::Good),
            false => Line::of(
                entry.encoding.aliases().filter(|alias| alias.len() < 9).take(3).collect::<Vec<_>>().join(" "),
                Role::Faint,
            ),
        };
        name.followed_by(title).followed_by(note)
    });
}
