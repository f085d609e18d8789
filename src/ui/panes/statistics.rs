//! What the whole text is made of.

use crate::app::{Area, Inspector};
use crate::text::Tally;
use crate::text::notation::{grouped, size};
use crate::ui::Screen;
use crate::ui::details::lengths;
use crate::unicode::Facts;
use crate::view::flow::{flowed, labelled};
use crate::view::{Line, Role};

const LABEL_WIDTH: usize = 11;

pub(super) fn draw(screen: &mut Screen, app: &Inspector, area: Area) {
    let Some(survey) = &app.background.survey else { return };
    let progress = survey.percent_done().map(|percent| format!("counting, {percent}%"));
    let title = Line::of(format!("Statistics, read as {}", app.document.encoding()), Role::Strong);
    let inside = screen.titled(area, title, Line::of(progress.unwrap_or_default(), Role::Warning));

    let four_lengths = lengths(survey).to_vec();
    let counted = survey.statistics();
    let figure = |name: &str, figure: String| Line::plain(format!("{name} ")).then(figure, Role::Strong);
    let counts = |counts: &[(&str, u64)]| counts.iter().map(|(name, count)| figure(name, grouped(*count))).collect();
    let tallies = |tallies: Vec<Tally>, name: fn(Facts) -> String| {
        tallies.iter().map(|tally| figure(&name(tally.example), grouped(tally.count))).collect()
    };
    let lengths = &counted.lengths;
    let sizes =
        [("UTF-8", lengths.utf8_bytes), ("UTF-16", lengths.utf16_units * 2), ("UTF-32", lengths.code_points * 4)];
    let ascii = lengths.code_points - counted.non_ascii - counted.malformed;
    let rows: [(&str, Vec<Line>, usize); 6] = [
        ("length", four_lengths, 2),
        (
            "made of",
            counts(&[("ASCII", ascii), ("other characters", counted.non_ascii), ("malformed", counted.malformed)]),
            2,
        ),
        ("line ends", counts(&[("LF", counted.lf), ("CRLF", counted.crlf), ("CR", counted.cr)]), 2),
        ("size in", sizes.map(|(name, bytes)| figure(name, size(bytes))).to_vec(), 2),
        ("scripts", tallies(counted.scripts(), Facts::script_name), 4),
        ("blocks", tallies(counted.blocks(), Facts::block_name), inside.height),
    ];
    let lines = rows.into_iter().flat_map(|(label, items, most)| {
        let lines = flowed(items, " · ", inside.width.saturating_sub(LABEL_WIDTH)).into_iter().take(most);
        labelled(label, LABEL_WIDTH, lines)
    });
    screen.put_lines(inside, lines);
}
