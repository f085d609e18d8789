//! What is at the cursor, explained: under the bytes, or beside them on a wide screen.

use super::Screen;
use super::screen::severity_role;
use crate::app::{Action, Area, Grounds, Inspector, Survey};
use crate::explain::cursor::{Number, Step, Tone, explain, numbers};
use crate::text::notation::{counted, grouped};
use crate::view::flow::{flowed, labelled};
use crate::view::{Line, Role};

const LABEL_WIDTH: usize = 12;

/// A title, and the lines under it.
type Section = (Line, Vec<Line>);

pub(super) fn draw(screen: &mut Screen, app: &Inspector, mut area: Area) {
    if area.is_empty() {
        return;
    }
    let (width, is_roomy) = (area.inset().width, area.height > 16);
    let selection = app.background.selection.as_ref().map(|survey| selection(survey, width));
    let mut sections: Vec<Section> =
        selection.into_iter().chain(character(app, width, is_roomy || app.has_tall_details)).collect();
    if app.document.len() > 0 {
        let place = if app.shows_numbers { 0 } else { sections.len() };
        sections.insert(place, number_table(app, width));
    }
    sections.extend(grounds(app, width));
    for (index, (title, lines)) in sections.into_iter().enumerate() {
        // Under the bytes, later sections would come and go with the length of the first.
        let is_wanted = index == 0 || is_roomy || app.has_tall_details || app.anchor.is_some() && index == 1;
        if !is_wanted || index > 0 && area.height < 3 {
            break;
        }
        let is_cut = lines.len() >= area.height && !app.has_tall_details && !is_roomy && app.course.sitting.is_none();
        let more = Line::of(app.settings.keys.hint(Action::Details), Role::Key).then(" more", Role::Faint);
        let own = area.split_top(lines.len() + 1 + usize::from(is_roomy));
        let inside = screen.titled(own, title, if is_cut { more } else { Line::new() });
        screen.put_lines(inside, lines);
    }
}

/// A finding at the cursor comes first: its cause, and with `is_full` its advice too.
fn character(app: &Inspector, width: usize, is_full: bool) -> Option<Section> {
    let explanation = explain(app.text(), app.focus()).ok()??;
    let mut lines = Vec::new();
    // In a lesson the rows go to the worked steps, and the lesson tells the cause.
    if let Some(finding) =
        app.diagnosis().filter(|_| app.course.sitting.is_none()).and_then(|diagnosis| diagnosis.at(app.focus()))
    {
        let kind = Line::of(format!("{}: ", finding.kind()), severity_role(finding.severity()));
        let words = if is_full || explanation.is_fault { finding.message() } else { finding.headline() };
        lines.extend(kind.then(words, Role::Plain).wrapped(width, 2));
        lines.extend(is_full.then(Line::new));
    }
    lines.extend(flowed(explanation.facts.iter().map(Line::plain), " · ", width));
    lines.extend(explanation.steps.iter().flat_map(|step| step_lines(step, width)));
    Some((Line::of(&explanation.title, if explanation.is_fault { Role::Error } else { Role::Strong }), lines))
}

fn step_lines(step: &Step, width: usize) -> Vec<Line> {
    let role = |tone: &Tone| match tone {
        Tone::Plain => Role::Plain,
        Tone::Byte(role) => Role::Byte(*role),
        Tone::Marker => Role::Marker,
        Tone::Result => Role::Strong,
        Tone::Aside => Role::Faint,
    };
    // A part that starts with a wide gap is a good place to break the line.
    let groups = step.parts.chunk_by(|_, (next, _)| !next.starts_with("  "));
    let group = |parts: &[(String, Tone)]| {
        let first = Line::of(parts[0].0.trim_start(), role(&parts[0].1));
        parts[1..].iter().fold(first, |line, (text, tone)| line.then(text, role(tone)))
    };
    let room = width.saturating_sub(LABEL_WIDTH);
    let lines = flowed(groups.map(group), "  ", room).into_iter().flat_map(|line| line.wrapped(room, 0));
    labelled(step.label, LABEL_WIDTH, lines).collect()
}

/// The four lengths of a text, each a number and its noun.
pub(super) fn lengths(survey: &Survey) -> [Line; 4] {
    let statistics = survey.statistics();
    let lengths = &statistics.lengths;
    let counts = [
        (statistics.bytes, "byte"),
        (lengths.utf16_units, "UTF-16 unit"),
        (lengths.code_points, "code point"),
        (lengths.graphemes, "grapheme"),
    ];
    counts.map(|(count, noun)| {
        Line::of(grouped(count), Role::Strong).then(&counted(count, noun)[grouped(count).len()..], Role::Plain)
    })
}

fn selection(survey: &Survey, width: usize) -> Section {
    let progress = survey.percent_done().map(|percent| format!(" (counting, {percent}%)"));
    (
        Line::of("Selection", Role::Strong).then(progress.unwrap_or_default(), Role::Faint),
        flowed(lengths(survey), " · ", width),
    )
}

fn number_table(app: &Inspector, width: usize) -> Section {
    let numbers = numbers(&app.document.source().read(app.focus()..app.focus() + 8).unwrap_or_default());
    let columns = |name: &str, [little, big]: [&str; 2], role, room: usize| {
        Line::of(format!("{name:5}"), Role::Faint)
            .followed_by(Line::of(little, role).fitted(room - 1))
            .then(" ", role)
            .then(big, role)
    };
    let row = |number: &Number, room| match &number.values {
        Some([little, big]) => columns(number.name, [little, big], Role::Plain, room),
        None => columns(number.name, ["–", "–"], Role::Faint, room),
    };
    let heading = |room| columns("", ["little", "big-endian"], Role::Faint, room);
    let lines = if width >= 78 {
        // The short types on the left, so that the long ones have room.
        let (short, long) = numbers.split_at(4);
        let left = std::iter::once(heading(8))
            .chain(short.iter().map(|number| row(number, 8)))
            .chain(std::iter::repeat(Line::new()));
        let right = std::iter::once(heading(25)).chain(long.iter().map(|number| row(number, 25)));
        left.zip(right).map(|(left, right)| left.fitted(24).followed_by(right)).collect()
    } else {
        let room = (width.saturating_sub(5) / 2).clamp(2, 25);
        let rows = |number: &Number| match &number.values {
            Some([little, big]) if little.len().max(big.len()) >= room => {
                let big = Line::plain(format!("{big:>0$}", width.min(5 + room + big.len())));
                vec![Line::of(format!("{:5}", number.name), Role::Faint).then(little, Role::Plain), big]
            }
            _ => vec![row(number, room)],
        };
        std::iter::once(heading(room)).chain(numbers.iter().flat_map(rows)).collect()
    };
    (Line::of("Numbers at the cursor", Role::Strong), lines)
}

fn grounds(app: &Inspector, width: usize) -> Option<Section> {
    let Grounds::Detected(detection) = app.document.grounds() else { return None };
    let title = Line::of(format!("Why {}", app.document.encoding()), Role::Strong);
    Some((title, Line::plain(&detection.evidence).wrapped(width, 0)))
}
