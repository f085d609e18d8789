//! The repair pane: what happened to the text, what can be done, and what would come of it.

use crate::app::panes::repair::{Excerpt, RepairPane, Way};
use crate::app::{Area, Inspector};
use crate::findings::Finding;
use crate::mojibake::{Doubt, Reading};
use crate::text::notation::hex;
use crate::ui::Screen;
use crate::ui::screen::{row_name, severity_role};
use crate::view::{Line, Marks, Role, chain};

const LABEL_WIDTH: usize = 8;
const MAX_WAYS_SHOWN: usize = 4;
/// Characters of a long span whose way through the chain is worked out.
const REPLAYED: usize = 100;

fn labelled(label: &str, body: Line) -> Line {
    Line::of(format!("{label:LABEL_WIDTH$}"), Role::Faint).followed_by(body)
}

pub(super) fn draw(screen: &mut Screen, app: &Inspector, pane: &RepairPane, area: Area) {
    let Some(finding) = &pane.finding else {
        let inside = screen.titled(area, Line::of("Repair", Role::Strong), Line::new());
        let is_clean = app.diagnosis().is_some_and(|diagnosis| diagnosis.found().tally.total() == 0);
        let words = if is_clean {
            "No problems were found. A repair would only write the text as UTF-8."
        } else {
            "No problem at the cursor."
        };
        return screen.put_lines(inside, Line::plain(words).wrapped(inside.width, 0));
    };
    let title = Line::of("Repair ", Role::Strong).then(finding.kind().name(), severity_role(finding.severity()));
    let mut inside = screen.titled(area, title, Line::of(doubt(finding), Role::Warning));

    if let Some([before, after]) = pane.preview(app) {
        let lines = [
            Line::new(),
            labelled("now", excerpt(before, Role::Error)),
            labelled("result", excerpt(after, Role::Good)),
        ];
        screen.put_lines(inside.split_bottom(lines.len()), lines);
    }
    let (ways, chosen) = (pane.ways(), pane.chosen(app));
    let story = match pane.reading(app) {
        Some(reading) => chain_lines(app, finding, reading, pane.steps_back, inside),
        None => Line::plain(finding.message()).wrapped(inside.width, 0),
    };
    let ways_height = ways.len().min(MAX_WAYS_SHOWN);
    let story_area = inside.split_top((story.len() + 1).min(inside.height.saturating_sub(ways_height)));
    screen.put_lines(story_area, story);
    let name_width = (inside.width / 2).saturating_sub(2);
    screen.put_list(inside, ways.len(), chosen, |index| match ways[index] {
        Way::Reading(reading) => {
            row_name(&reading.text, name_width, index == chosen).then(format!(" {}", reading.chain), Role::Faint)
        }
        Way::MendKind => {
            row_name(format!("mend every {} finding", finding.kind()), inside.width.saturating_sub(2), index == chosen)
        }
        Way::Take => row_name("mend it all the same", name_width, index == chosen),
        Way::Leave => row_name("leave it as it is", name_width, index == chosen),
    });
}

fn doubt(finding: &Finding) -> &'static str {
    match finding.doubt() {
        None => "",
        Some(Doubt::MaybeSound) => "it may be sound: you choose",
        Some(Doubt::CloseReadings) => "two readings are close: you choose",
        Some(Doubt::Syntax) => "it may break the syntax: you choose",
        Some(Doubt::TooDeep) => "too many layers to undo them all",
    }
}

fn excerpt(pieces: Excerpt, changed: Role) -> Line {
    let runs = pieces.chunk_by(|one, other| one.1 == other.1);
    runs.fold(Line::new(), |line, run| {
        let text: String = run.iter().map(|(text, _)| text.as_str()).collect();
        line.then(text, if run[0].1 { changed.with(Marks::WARNING) } else { Role::Plain.into() })
    })
}

/// One character's way through the chain, then the whole span at each step. The current step is lit in both.
fn chain_lines(app: &Inspector, finding: &Finding, reading: &Reading, steps_back: usize, area: Area) -> Vec<Line> {
    let (encoding, span) = (app.document.encoding(), finding.span());
    let original: String = reading.text.chars().take(REPLAYED).collect();
    let mut steps = vec![("the text was".to_owned(), Line::of(&original, Role::Good))];
    for stage in reading.chain.replay(&original) {
        steps.push((format!("written in {}", stage.layer.written), Line::plain(hex(&stage.bytes))));
        steps.push((format!("misread as {}", stage.layer.read), Line::of(&stage.after, Role::Error)));
    }
    let stored = app.document.source().read(span.start..span.end.min(span.start + REPLAYED as u64)).unwrap_or_default();
    steps.push((format!("saved in {encoding}"), Line::plain(hex(&stored))));
    let current = steps.len().saturating_sub(steps_back + 1);

    let example = chain::example(reading).map(|mut example| {
        let saved = example.last().and_then(|last| encoding.encode(&last.to_string()).ok());
        example.extend(saved.map(|bytes| Line::plain(hex(&bytes))));
        let lit =
            example.into_iter().enumerate().map(|(index, step)| step.marked(Marks::CURRENT.when(index == current)));
        labelled("chain", chain::joined(lit.collect()))
    });
    let room = area.height.saturating_sub(4).max(1);
    let first = (current + 1).saturating_sub(room.div_ceil(2)).min(steps.len().saturating_sub(room));
    let rows = steps.into_iter().enumerate().skip(first).take(room).map(|(index, (label, value))| {
        let label =
            Line::of(label, if index == current { Role::Strong.with(Marks::CURRENT) } else { Role::Faint.into() });
        labelled("", label.fitted(25).followed_by(value))
    });
    example.into_iter().chain(rows).collect()
}

#[cfg(test)]
mod tests {
    use crate::ui::tests::Driver;

    #[test]
    fn an_optional_remedy_is_drawn_in_the_narrowest_windows() {
        let mut driver = Driver::new("caf%C3%A9 au lait\n");
        driver.press("f").sees("mend every escaped finding");
        for width in 1..8 {
            driver.size = (width, 30);
            assert_eq!(driver.screen().lines().count(), 30);
        }
    }
}
