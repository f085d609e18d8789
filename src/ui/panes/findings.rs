//! The list of findings.

use crate::app::panes::findings::FindingsList;
use crate::app::{Area, Inspector};
use crate::text::notation::grouped;
use crate::ui::Screen;
use crate::ui::screen::{row_name, severity_role};
use crate::view::{Line, Role};

const ADVICE_HEIGHT: usize = 4;

pub(super) fn draw(screen: &mut Screen, app: &Inspector, list: &FindingsList, area: Area) {
    let Some(found) = app.diagnosis().map(|diagnosis| diagnosis.found()) else { return };
    let title = Line::of("Problems", Role::Strong).then(format!("  {}", found.tally.breakdown()), Role::Plain);
    let note = match found.has_all() {
        true => format!("{} of {}", found.kept.len().min(list.chosen + 1), found.kept.len()),
        false => format!("the first {}", grouped(found.kept.len() as u64)),
    };
    let mut inside = screen.titled(area, title.cut(area.width.saturating_sub(24)), Line::of(note, Role::Faint));
    let Some(chosen) = found.kept.get(list.chosen) else {
        let words =
            if found.is_done { format!("None, read as {}.", app.document.encoding()) } else { "None so far.".into() };
        return screen.put(inside, 0, Line::plain(words));
    };
    if inside.height > ADVICE_HEIGHT + 2 {
        let advice = inside.split_bottom(ADVICE_HEIGHT);
        let lines = Line::plain(chosen.message()).wrapped(advice.width, 0);
        let gap = (lines.len() < ADVICE_HEIGHT).then(Line::new);
        screen.put_lines(advice, gap.into_iter().chain(lines));
    }
    let place = |index: usize| format!("{}:{}", found.kept[index].line(), found.kept[index].column());
    let place_width = place(found.kept.len() - 1).len().max(place(list.chosen).len()) + 3;
    screen.put_list(inside, found.kept.len(), list.chosen, |index| {
        let finding = &found.kept[index];
        let kind = Line::of(finding.kind().name(), severity_role(finding.severity())).fitted(15);
        row_name(place(index), place_width, index == list.chosen)
            .followed_by(kind)
            .then(finding.headline(), Role::Plain)
    });
}
