//! Input events, independent of any terminal library.

use super::key::Key;

/// What is under the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClickTarget {
    Byte(u64),
    /// A byte of the input that the keys do not act on.
    OtherByte(u64),
    /// A place on the map of the whole file.
    Map(u64),
    /// A row or cell of the open pane.
    Item(usize),
    Nothing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum InputEvent {
    Key(Key),
    Paste(String),
    Click(ClickTarget),
    Drag(ClickTarget),
    Scroll {
        down: bool,
    },
    /// The file has changed on disk.
    FileChanged,
    /// The terminal has reported the colour of its background.
    Background {
        is_dark: bool,
    },
}
