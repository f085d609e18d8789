//! The inspector's state drawn into a ratatui buffer, with a file for each part of the screen.

mod bars;
mod bytes;
mod details;
mod lesson;
mod panes;
mod screen;
mod strip;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use screen::Screen;

use crate::app::Inspector;

/// Draws a prepared inspector.
pub(crate) fn draw(app: &Inspector, width: u16, height: u16) -> Screen {
    let mut screen = Screen::new(width, height, app.settings.theme, app.format().repertoire);
    let geometry = app.geometry;
    lesson::draw(&mut screen, app);
    bytes::draw(&mut screen, app, geometry.bytes);
    strip::draw(&mut screen, app, geometry.strip);
    details::draw(&mut screen, app, geometry.details);
    if let Some(pane) = &app.pane {
        panes::draw(&mut screen, app, pane, geometry.pane);
    }
    bars::draw_header(&mut screen, app, geometry.header);
    bars::draw_status(&mut screen, app, geometry.status);
    screen
}
