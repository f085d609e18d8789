//! The inspector's state drawn into a ratatui buffer, with a file for each part of the screen.

mod bytes;
mod details;
mod header;
mod lesson;
mod panes;
mod screen;
mod status;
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
    header::draw(&mut screen, app, geometry.header);
    status::draw(&mut screen, app, geometry.status);
    screen
}
