//! The header: the input, its reading, and the verdict of the check. Two inputs have one each, under their comparison.

use ratatui::layout::Rect;

use super::geometry::RectExt;
use super::screen::Screen;
use crate::analysis::diff::NAMES;
use crate::analysis::findings::{Severity, Tally};
use crate::codec::source::{SPOOL_CAP, SpoolStatus};
use crate::codec::text::notation::{counted, size};
use crate::tui::inspector::{Inspector, SideView};
use crate::tui::state::document::Document;
use crate::tui::state::folder::FolderListing;
use crate::tui::state::jobs::percent;
use crate::view::{Line, Marks, Role, shortened, width_of};

/// The end of a long name gets at least this many columns.
const MIN_NAME_WIDTH: usize = 10;

pub(crate) fn draw(screen: &mut Screen, app: &Inspector, area: Rect) {
    if let Some(folder) = app.visible_folder() {
        return screen.put(area, 0, folder_line(&app.document.name, folder, area.cols()));
    }
    let Some(other) = app.other_side() else {
        return screen.put(area, 0, input_line(app.side(), Line::plain(" "), area.cols()));
    };
    screen.put(area, 0, comparison_line(app, area.cols()));
    for (side, area) in [(app.side(), app.geometry.own.title), (other, app.geometry.other.title)] {
        let look = if side.is_active { Role::Key.with(Marks::CURRENT) } else { Role::Strong.into() };
        let letter = Line::of(format!("{}{} ", if side.is_active { "▸" } else { " " }, NAMES[side.which]), look);
        screen.put(area, 0, input_line(side, letter.then(" ", Role::Plain), area.cols()));
    }
}

fn folder_line(name: &str, folder: &FolderListing, width: usize) -> Line {
    let role = folder.tally.worst().map_or(Role::Good, Role::from);
    let verdict = match (folder.tally.worst(), folder.is_busy()) {
        (None, true) => Line::of(" checking… ", Role::Plain.with(Marks::BAR)),
        (worst, is_busy) => {
            let words = format!(
                " {} {}{} ",
                severity_sign(worst),
                folder.tally.verdict(),
                if is_busy { " so far" } else { "" }
            );
            Line::of(words, role.with(Marks::CURRENT))
        }
    };
    let count = Line::of(" · ", Role::Faint).then(folder.file_counts(), Role::Plain);
    let room = width.saturating_sub(verdict.width());
    let name = Line::of(format!(" {}", shortened(name, room.saturating_sub(count.width() + 2))), Role::Strong);
    name.followed_by(count).fitted(room).marked(Marks::BAR).followed_by(verdict)
}

pub(crate) fn severity_sign(worst: Option<Severity>) -> &'static str {
    match worst {
        None => "✓",
        Some(Severity::Error) => "●",
        Some(_) => "○",
    }
}

fn comparison_line(app: &Inspector, width: usize) -> Line {
    let Some(compared) = app.pair.as_ref().and_then(|pair| pair.compared()) else {
        return Line::of(" waiting for the pipe to end…", Role::Faint);
    };
    let summary = &compared.summary;
    let len = app.both_sides().map_or(0, |[a, _]| a.document.len());
    let (sign, role) = if summary.total() == 0 { ("=", Role::Good) } else { ("≠", Role::Strong) };
    let line = match &compared.outcome {
        Some(Ok(())) => {
            let mut parts = summary.headline().into_iter();
            let mut first = Line::of(format!(" {sign} {}", parts.next().unwrap_or_default()), role);
            // The list of differences has these too, so the two counts must add up.
            let in_storage = compared.storage_count();
            if summary.total() > 0 && in_storage > 0 {
                first = first.then(format!(", and {in_storage} in storage"), role);
            }
            parts.fold(first, |line, part| line.then(" · ", Role::Faint).then(part, Role::Plain))
        }
        Some(Err(cause)) => Line::of(format!(" {cause}"), Role::Error),
        None => Line::plain(format!(
            " comparing, {}% · {} so far",
            percent(compared.reached, len),
            counted(summary.total(), "difference")
        )),
    };
    line.cut(width)
}

/// Returns the name of the document's format or encoding, and the words that follow it in the header.
fn format_or_encoding(document: &Document) -> (&str, String) {
    if !document.is_binary() {
        return (document.encoding().name(), format!(" {}", document.encoding_reason().words()));
    }
    let part_count = document.container().map_or(0, |contents| contents.parts.len() as u64);
    let title =
        document.fields.map.as_ref().map(|map| map.title()).filter(|_| document.format.is_none() || part_count > 0);
    let format = title.or(document.format.as_deref());
    let words = match &document.chosen_string {
        Some(string) => format!(", with a string in {}", string.encoding),
        None if format.is_some() && part_count > 0 => format!(" · {}", counted(part_count, "part")),
        None => " shown as bytes".into(),
    };
    (format.unwrap_or("binary data"), words)
}

fn input_line(side: SideView<'_>, lead: Line, room: usize) -> Line {
    let document = side.document;
    let encoding = side.document.encoding();
    let dot = || Line::of(" · ", Role::Faint);
    let (name, words) = format_or_encoding(document);
    // When room is short, the parts with the highest number are dropped first, and those with 0 never.
    let mut parts = vec![
        (3, dot().then(size(document.len()), Role::Plain)),
        (0, Line::plain("   ").then(name, Role::Strong)),
        (2, Line::plain(words)),
    ];
    parts.extend(encoding.byte_order().map(|order| (1, dot().then(order.name(), Role::Plain))));
    parts.extend(notices(side).into_iter().map(|notice| (0, dot().then(notice, Role::Strong))));
    let verdict = verdict(document, room);
    let width = |parts: &[(u8, Line)]| {
        parts.iter().map(|(_, part)| part.width()).sum::<usize>() + verdict.width() + lead.width() + 1
    };
    for dropped in [3, 2, 1] {
        let is_short = width(&parts) + width_of(&document.name).min(MIN_NAME_WIDTH) > room;
        parts.retain(|(order, _)| !is_short || *order != dropped);
    }
    let name = Line::of(shortened(&document.name, room.saturating_sub(width(&parts))), Role::Strong);
    let mut line = parts.into_iter().fold(name, |line, (_, part)| line.followed_by(part));
    line.pad_to(room.saturating_sub(verdict.width() + lead.width()));
    lead.followed_by(line).marked(Marks::BAR).followed_by(verdict)
}

/// Counts the errors and the warnings, as in `2 errors, 1 warning`. A narrow header gets `3 problems` if there are both.
fn problem_count(tally: &Tally, header_width: usize) -> String {
    let has_both = tally.errors > 0 && tally.warnings > 0;
    if has_both && header_width < 100 { counted(tally.total(), "problem") } else { tally.verdict() }
}

/// Returns the badge of a container, unless the document is not one or holds no text that could be checked.
fn container_verdict(document: &Document, header_width: usize) -> Option<Line> {
    let contents = document.container()?;
    let tally = &contents.tally;
    let (words, role) = match tally.worst() {
        _ if contents.is_corrupt => ("● corrupt".into(), Role::Error),
        Some(worst) => {
            let more = if contents.is_done { "" } else { " so far" };
            (format!("{} {}{more}", severity_sign(Some(worst)), problem_count(tally, header_width)), worst.into())
        }
        None if !contents.is_done => return Some(Line::of(" checking… ", Role::Plain.with(Marks::BAR))),
        None if contents.error.is_some() || contents.unchecked > 0 => ("○ not fully checked".into(), Role::Warning),
        None if contents.value_count == 0 && contents.parts.is_empty() => return None,
        None => ("✓ no problems".into(), Role::Good),
    };
    Some(Line::of(format!(" {words} "), role.with(Marks::CURRENT)))
}

/// Returns the badge at the right end of the header, which sums up the check.
fn verdict(document: &Document, header_width: usize) -> Line {
    if !document.fields.damage.is_empty() {
        return Line::of(" ● corrupt ", Role::Error.with(Marks::CURRENT));
    }
    // A mail is text and a container too, and its encoded parts can have problems that the text does not show.
    let has_own_problems = document.findings().is_some_and(|findings| !findings.found().kept.is_empty());
    if let Some(verdict) = container_verdict(document, header_width).filter(|_| !has_own_problems) {
        return verdict;
    }
    let Some(found) = document.findings().map(|findings| findings.found()) else { return Line::new() };
    let tally = &found.summary.tally;
    let count = problem_count(tally, header_width);
    let scanned = percent(found.reached, document.len());
    let sign = severity_sign(tally.worst());
    let (words, role) = match (tally.worst(), found.is_done) {
        (None, true) if document.is_detected_as_not_utf8() => ("○ valid, but not UTF-8".into(), Role::Warning),
        (None, true) => (format!("{sign} {count}"), Role::Good),
        (None, false) => return Line::of(format!(" checking {scanned}% "), Role::Plain.with(Marks::BAR)),
        (Some(worst), true) => (format!("{sign} {count}"), worst.into()),
        (Some(worst), false) => (format!("{sign} {count}, checking {scanned}%"), worst.into()),
    };
    Line::of(format!(" {words} "), role.with(Marks::CURRENT))
}

/// What is unusual about the input or its reading.
fn notices(SideView { document, viewport, .. }: SideView<'_>) -> Vec<String> {
    let origin = document.text().origin();
    let pipe = document.source().spool_status().and_then(|status| match status {
        SpoolStatus::Reading => Some("reading…".into()),
        SpoolStatus::Complete => None,
        SpoolStatus::Capped => Some(format!("stopped at {} cap", size(SPOOL_CAP))),
        SpoolStatus::Failed(cause) => Some(format!("cut short: {cause}")),
    });
    let flags = [
        (origin > 0, format!("origin {origin}")),
        (!document.scans.is_aligned, "alignment assumed".into()),
        (document.has_unsaved_edits(), "edited".into()),
        (viewport.is_following, "following".into()),
    ];
    flags.into_iter().filter_map(|(holds, words)| holds.then_some(words)).chain(pipe).collect()
}
