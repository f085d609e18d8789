//! Which part of the screen each pane gets.

use crate::view::{Format, View, grid};

/// The details go beside the bytes when this much is left for them.
const SIDE_WIDTH: usize = 48;
/// A margin on the left, and the map of the file on the right.
const BYTES_MARGINS: usize = 2;
const STRIP_HEIGHT: usize = 5;
const DETAILS_HEIGHT: usize = 8;
const LEAST_BYTES_HEIGHT: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Area {
    /// Takes up to `height` rows off the bottom.
    pub(crate) fn split_bottom(&mut self, height: usize) -> Self {
        let height = height.min(self.height);
        self.height -= height;
        Self { y: self.y + self.height, height, ..*self }
    }

    /// Takes up to `height` rows off the top.
    pub(crate) fn split_top(&mut self, height: usize) -> Self {
        let top = Self { height: height.min(self.height), ..*self };
        (self.y, self.height) = (self.y + top.height, self.height - top.height);
        top
    }

    /// Takes up to `width` columns off the right.
    pub(crate) fn split_right(&mut self, width: usize) -> Self {
        let width = width.min(self.width);
        self.width -= width;
        Self { x: self.x + self.width, width, ..*self }
    }

    /// Without a column on each side.
    pub(crate) fn inset(self) -> Self {
        Self { x: self.x + self.width.min(1), width: self.width.saturating_sub(2), ..self }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }
}

/// The room that an open pane asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Room {
    /// So many rows in place of the details, under the strip around the cursor.
    UnderStrip(usize),
    /// So many rows under the bytes, with the strip only if there is plenty of room.
    UnderBytes(usize),
    /// All between the header and the status line.
    Whole,
}

/// Any area may be empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub header: Area,
    /// With its margin and the map of the file.
    pub bytes: Area,
    pub strip: Area,
    pub details: Area,
    pub pane: Area,
    pub status: Area,
}

impl Geometry {
    pub(super) fn new(mut screen: Area, view: View, format: Format, pane: Option<Room>, tall_details: bool) -> Self {
        let status = screen.split_bottom(usize::from(screen.height > 1));
        let header = screen.split_top(usize::from(screen.height > 1));
        let mut areas = Self { header, status, ..Self::default() };
        if pane == Some(Room::Whole) {
            return Self { pane: screen, ..areas };
        }
        let grid_widths = [64, 48, 32, 24, 16].map(|columns| grid::width(format, columns) + BYTES_MARGINS);
        let left = grid_widths.into_iter().find(|width| width + SIDE_WIDTH <= screen.width);
        if let Some(left) = left {
            areas.details = screen.split_right(screen.width - left.max(screen.width * 3 / 5));
        }
        let spare = |screen: Area| screen.height.saturating_sub(LEAST_BYTES_HEIGHT);
        // The Bits view shows most of what the strip does.
        let mut strip_needs = if view == View::Bits { 20 } else { STRIP_HEIGHT };
        match pane {
            Some(Room::UnderStrip(height)) => {
                areas.pane = screen.split_bottom(height.min(spare(screen).saturating_sub(STRIP_HEIGHT).max(5)));
            }
            Some(Room::UnderBytes(height)) => {
                areas.pane = screen.split_bottom(height.min(spare(screen).max(screen.height.min(6))));
                strip_needs = strip_needs.max(STRIP_HEIGHT * 2);
            }
            _ if left.is_none() && screen.width >= 30 => {
                let wanted =
                    if tall_details { 14 } else { DETAILS_HEIGHT + screen.height.saturating_sub(26).min(12) / 3 };
                let height = wanted.min(spare(screen).saturating_sub(STRIP_HEIGHT).max(spare(screen).min(2)));
                areas.details = screen.split_bottom(height);
            }
            _ => {}
        }
        if spare(screen) >= strip_needs && screen.width >= 24 {
            areas.strip = screen.split_bottom(STRIP_HEIGHT);
        }
        Self { bytes: screen, ..areas }
    }

    /// The columns that a row of the view may take.
    pub(super) fn row_width(&self) -> usize {
        self.bytes.width.saturating_sub(BYTES_MARGINS)
    }
}
