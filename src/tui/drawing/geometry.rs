//! Divides the screen into areas. Rows that the bytes do not need go to the details under them.

use ratatui::layout::{Constraint, Layout, Rect};

use crate::analysis::diff::Which;
use crate::tui::inspector::Inspector;
use crate::view::{View, grid};

/// The columns beside the bytes: one on the left for marks, and one on the right for the map of the file.
const BYTES_MARGINS: usize = 2;
/// Two inputs stand side by side from this width on.
const MIN_PAIR_WIDTH: usize = 110;
/// The text goes beside the Grid when this much is left for it.
const MIN_SIDE_WIDTH: usize = 34;
const WELCOME_HEIGHT: usize = 4;
/// The height of the diagram with its title and two lines of remarks. A tall screen gets more remarks.
const DIAGRAM_HEIGHT: usize = 9;
const TALL_DIAGRAM_HEIGHT: usize = 12;
/// The difference in words, and a diagram for each input.
const PAIR_DETAILS_HEIGHT: usize = 10;
const TALL_PAIR_DETAILS_HEIGHT: usize = 16;
const NUMBERS_HEIGHT: usize = 8;
const BITS_HEIGHT: usize = 3;
/// The rows of bytes that stay visible above the encoding picker, which previews each encoding in them.
const PREVIEW_HEIGHT: usize = 8;
/// The heights that the diagram may have above a pane. The smallest holds its title, the bytes, the bits and the value.
const DIAGRAM_OVER_PANE: std::ops::RangeInclusive<usize> = 4..=7;

/// Sizes of a [`Rect`] as `usize`, in which lines of text are measured.
pub(crate) trait RectExt {
    fn cols(self) -> usize;
    fn row_count(self) -> usize;
    /// The columns and the rows.
    fn dimensions(self) -> (usize, usize);
    /// The area without a column on each side.
    fn inset(self) -> Rect;
}

impl RectExt for Rect {
    fn cols(self) -> usize {
        self.width.into()
    }

    fn row_count(self) -> usize {
        self.height.into()
    }

    fn dimensions(self) -> (usize, usize) {
        (self.cols(), self.row_count())
    }

    fn inset(self) -> Rect {
        Rect { x: self.x + self.width.min(1), width: self.width.saturating_sub(2), ..self }
    }
}

/// A constraint of exactly `count` rows or columns.
pub(crate) fn length(count: usize) -> Constraint {
    Constraint::Length(count.try_into().unwrap_or(u16::MAX))
}

/// The first `height` rows of `area`, or all if it has fewer, and the rest.
pub(crate) fn split_top(area: Rect, height: usize) -> [Rect; 2] {
    let height = height.min(area.row_count()) as u16;
    [Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area }]
}

/// The room that an open pane asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PaneSize {
    /// This many rows under the diagram.
    UnderDiagram(usize),
    /// This many rows under the bytes, in place of the diagram.
    UnderBytes(usize),
    /// Everything between the header and the status line.
    Whole,
}

/// How much room each part of the screen wants, in rows.
pub(crate) struct SpaceNeeds {
    welcome: usize,
    /// The rows of the whole input, and how many of them take priority over the details.
    content: usize,
    least_content: usize,
    details: usize,
    pane: Option<PaneSize>,
    /// The columns of the bytes, if they leave the rest to the text.
    bytes_width: Option<usize>,
    /// Of two inputs, the one that the keys act on.
    active: Option<Which>,
    /// Whether the details are folded to one line.
    is_one_line: bool,
}

/// Where one input is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BytesPanel {
    /// Its name and encoding, if there are two.
    pub title: Rect,
    /// The view's name and ruler.
    pub heading: Rect,
    /// The rows of bytes, with their margin and the map of the file.
    pub bytes: Rect,
}

impl BytesPanel {
    /// The panels of A and B.
    fn two_in(area: Rect) -> [Self; 2] {
        // Both have as many rows and columns, so that they scroll together.
        let halves = |total: u16| [Constraint::Length(total / 2), Constraint::Fill(1), Constraint::Length(total / 2)];
        let [first, _, second] = match area.cols() >= MIN_PAIR_WIDTH {
            true => Layout::horizontal(halves(area.width)).areas(area),
            false => Layout::vertical(halves(area.height)).areas(area),
        };
        [first, second].map(|half| {
            let rows = [length((half.height > 1).into()), length((half.height > 8).into()), Constraint::Fill(1)];
            let [title, heading, bytes] = Layout::vertical(rows).areas(half);
            Self { title, heading, bytes }
        })
    }
}

/// The areas of the screen. Any of them may be empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub header: Rect,
    pub welcome: Rect,
    /// The panels of the active input and of the other one.
    pub own: BytesPanel,
    pub other: BytesPanel,
    /// The text beside the bytes, from the heading's row on.
    pub side: Rect,
    pub details: Rect,
    pub has_folded_details: bool,
    pub pane: Rect,
    pub status: Rect,
}

/// A line for the character of each input, and two for the difference in words.
const FOLDED_PAIR_DETAILS_HEIGHT: usize = 4;

/// The columns that a row of the view gets.
pub(crate) fn bytes_width(app: &Inspector, screen: Rect) -> usize {
    let is_shared = app.pair.is_some() && screen.cols() >= MIN_PAIR_WIDTH;
    (screen.cols() >> u32::from(is_shared)).saturating_sub(BYTES_MARGINS)
}

fn needs_of_pair(app: &mut Inspector, screen: Rect) -> Option<SpaceNeeds> {
    let layout = app.layout_of(app.other_side()?.document, app.settings.view, app.viewport.layout.width);
    let pair = app.pair.as_mut()?;
    pair.viewport.set_layout(layout, pair.document.len());
    let other = pair.viewport.content_height(pair.document.text(), screen.row_count());
    let rows = other.max(app.viewport.content_height(app.document.text(), screen.row_count()));
    let is_stacked = screen.cols() < MIN_PAIR_WIDTH;
    // `Geometry::new` adds one row for a heading, so that row is subtracted here.
    let with_titles = |rows: usize| ((rows + 1 + usize::from(rows > 6)) << u32::from(is_stacked)) - 1;
    let is_tall = is_stacked && screen.row_count() >= 40;
    let is_crowded = with_titles(rows) + PAIR_DETAILS_HEIGHT + 3 > screen.row_count();
    Some(SpaceNeeds {
        welcome: 0,
        content: with_titles(rows),
        least_content: with_titles(rows.min(3)),
        details: match () {
            () if app.document.is_binary() || pair.document.is_binary() => 3,
            () if app.panel.is_one_line(is_crowded) => FOLDED_PAIR_DETAILS_HEIGHT,
            () if is_tall => TALL_PAIR_DETAILS_HEIGHT,
            () => PAIR_DETAILS_HEIGHT,
        },
        active: Some(pair.active),
        pane: app.room(),
        bytes_width: None,
        is_one_line: false,
    })
}

pub(crate) fn space_needs(app: &mut Inspector, screen: Rect) -> SpaceNeeds {
    if let Some(needs) = needs_of_pair(app, screen) {
        return needs;
    }
    let layout = app.viewport.layout;
    let is_binary = app.document.is_binary();
    let details = match (app.shows_numbers(), is_binary) {
        (true, _) => NUMBERS_HEIGHT,
        (false, true) => BITS_HEIGHT,
        (false, false) if screen.row_count() >= 40 => TALL_DIAGRAM_HEIGHT,
        (false, false) => DIAGRAM_HEIGHT,
    };
    let width = grid::width(layout.format, layout.columns) + BYTES_MARGINS;
    let has_side = layout.view == View::Grid && !is_binary && width + MIN_SIDE_WIDTH <= screen.cols();
    let content = app.viewport.content_height(app.document.text(), screen.row_count());
    let is_crowded =
        content + details + 3 > screen.row_count() && app.course.active_step.is_none() && !app.has_toggled_numbers;
    let is_one_line = app.panel.is_one_line(is_crowded) && app.course.hidden_answer().is_none();
    // A selection gets a second line, for its lengths.
    let details = if is_one_line { 1 + usize::from(app.viewport.anchor.is_some()) } else { details };
    SpaceNeeds {
        welcome: if app.shows_welcome && app.pane.is_none() && screen.row_count() >= 20 { WELCOME_HEIGHT } else { 0 },
        content,
        least_content: content.min(if layout.view == View::Grid { 3 } else { 8 }),
        details,
        pane: app.room(),
        // The text of a short input has room under the diagram.
        bytes_width: (has_side && content + details + 3 >= screen.row_count()).then_some(width),
        active: None,
        is_one_line,
    }
}

impl SpaceNeeds {
    /// The heights of the details and of the pane, when they and the bytes have `height` rows together.
    fn lower_heights(&self, width: usize, height: usize, pane_share: usize) -> (usize, usize) {
        let spare = |byte_rows: usize| height.saturating_sub(self.least_content.min(byte_rows));
        match self.pane {
            Some(PaneSize::UnderDiagram(wanted)) => {
                let rest = height.saturating_sub(self.content.min(PREVIEW_HEIGHT));
                let most = rest.saturating_sub(1).max(spare(1).min(5));
                // The diagram is shown only if it leaves the pane most of what it asks for. Otherwise it is folded.
                let diagram = self.details.min(*DIAGRAM_OVER_PANE.end()).min(rest.saturating_sub(wanted.min(8)));
                let details = if diagram >= *DIAGRAM_OVER_PANE.start() { diagram } else { 1 };
                let pane = wanted.max(pane_share).min(rest.saturating_sub(details).max(most.min(5)));
                (details.min(spare(1).saturating_sub(pane)), pane)
            }
            Some(PaneSize::UnderBytes(wanted)) => (0, wanted.max(pane_share).min(spare(3).max(height.min(6)))),
            _ if width < 24 => (0, 0),
            _ => (self.details.min(spare(usize::MAX)), 0),
        }
    }
}

impl Geometry {
    pub(crate) fn new(screen: Rect, needs: &SpaceNeeds) -> Self {
        let bars = [length((screen.height > 2).into()), Constraint::Fill(1), length((screen.height > 1).into())];
        let [header, body, status] = Layout::vertical(bars).areas(screen);
        if needs.pane == Some(PaneSize::Whole) {
            return Self { header, status, pane: body, ..Self::default() };
        }
        let welcome_height = needs.welcome.min(body.row_count());
        let heading_height = usize::from(body.row_count() - welcome_height > 4);
        let height = body.row_count() - welcome_height - heading_height;
        // On a tall screen a pane gets more than it asks for.
        let (details_height, pane_height) = needs.lower_heights(body.cols(), height, body.row_count() * 2 / 5);
        let bytes_height = needs.content.min(height.saturating_sub(details_height + pane_height));
        let details_height = if needs.pane.is_some() { details_height } else { height - bytes_height };
        let rows = [
            length(welcome_height),
            length(heading_height + bytes_height),
            length(details_height),
            Constraint::Fill(1),
        ];
        let [welcome, upper, details, pane] = Layout::vertical(rows).areas(body);
        let (upper, side) = match needs.bytes_width {
            Some(width) => Layout::horizontal([length(width), Constraint::Fill(1)]).areas(upper).into(),
            None => (upper, Rect::ZERO),
        };
        let [own, other] = match needs.active {
            Some(active) => {
                let panels = BytesPanel::two_in(upper);
                [panels[active], panels[1 - active]]
            }
            None => {
                let [heading, bytes] = split_top(upper, heading_height);
                [BytesPanel { title: Rect::ZERO, heading, bytes }, BytesPanel::default()]
            }
        };
        let has_folded_details = needs.is_one_line || details.height < 3;
        Self { header, welcome, own, other, side, details, has_folded_details, pane, status }
    }
}
