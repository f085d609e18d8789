//! Commands for presenting: revealing the diagram one row at a time, and saving the screen as a picture.

use anstyle::{Ansi256Color, Effects, Style};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};

use super::save::Export;
use crate::teach::explain::cursor::explain;
use crate::tui::drawing::draw_frame;
use crate::tui::drawing::geometry::RectExt;
use crate::tui::inspector::Inspector;
use crate::tui::state::prompt::Question;
use crate::view::export::{Picture, StyledRun};
use crate::view::theme::Theme;

/// Covers all but the first row of the diagram, or shows one more row if it is already covered.
pub(crate) fn reveal_row(app: &mut Inspector) {
    let explanation = explain(&app.document.text_at(app.focus()), app.focus(), app.repertoire()).ok().flatten();
    let room = app.geometry.details.row_count().saturating_sub(1);
    let total = explanation.map_or(0, |explanation| explanation.rows.len()).min(room);
    let next = app.course.revealed_rows.map_or(1, |shown| shown + 1);
    app.course.revealed_rows = (next < total).then_some(next);
}

/// Takes a picture of the screen as it is now, and asks where to save it.
pub(crate) fn ask_to_save_picture(app: &mut Inspector) {
    // The terminal's own colours are not known, so the picture uses the dark theme in their place.
    let theme = app.settings.theme;
    if matches!(theme, Theme::Auto | Theme::Terminal) {
        app.settings.theme = Theme::Dark;
    }
    let status = app.geometry.status;
    let mut buffer = Buffer::empty(Rect::new(0, 0, status.right(), status.bottom()));
    draw_frame(app, &mut buffer);
    app.settings.theme = theme;

    let rows = buffer.content.chunks(buffer.area.cols().max(1)).map(|row| row.iter().map(styled).collect());
    let svg = Picture::of_runs(&app.document.name, [rows.collect()], theme != Theme::Light).svg();
    let export = Export::new(
        "Save the screen as an SVG picture",
        Box::new(move |_, out, _| out.write_all(svg.as_bytes()).map(|()| "a picture of the screen".into())),
    );
    let mut names =
        (1..1000).map(|number| if number == 1 { "screen.svg".into() } else { format!("screen-{number}.svg") });
    let name = names.find(|name| !std::path::Path::new(name).exists()).unwrap_or_default();
    app.ask_with_suggestion(Question::SaveAs(export), &name);
}

fn styled(cell: &Cell) -> StyledRun {
    let color = |color| if let Color::Indexed(index) = color { Some(Ansi256Color(index).into()) } else { None };
    let mut style = Style::new().fg_color(color(cell.fg)).bg_color(color(cell.bg));
    for (modifier, effect) in [
        (Modifier::BOLD, Effects::BOLD),
        (Modifier::DIM, Effects::DIMMED),
        (Modifier::ITALIC, Effects::ITALIC),
        (Modifier::UNDERLINED, Effects::UNDERLINE),
        (Modifier::REVERSED, Effects::INVERT),
    ] {
        if cell.modifier.contains(modifier) {
            style |= effect;
        }
    }
    (cell.symbol().to_owned(), style)
}
