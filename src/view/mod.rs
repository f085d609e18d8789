//! Rows of cells with roles, shared by the screen and the commands. No colours, no terminal.

pub(crate) mod handout;
mod line;
mod look;

pub(crate) use line::{Canvas, Line, Span, asciified, width_of};
pub(crate) use look::{Look, Marks, Role};
