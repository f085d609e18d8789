//! The keys, from the key map, and the legend.

use crate::app::{Area, ENTRIES, Inspector};
use crate::encoding::ByteRole;
use crate::ui::Screen;
use crate::ui::screen::flowed;
use crate::unicode::{Glyph, Repertoire};
use crate::view::{Line, Look, MALFORMED, Marks, Role, SHIFT};

const COLUMN_WIDTH: usize = 39;

pub(super) fn draw(screen: &mut Screen, app: &Inspector, top: usize, area: Area) {
    let width = area.inset().width;
    let mut lines = vec![Line::of("Legend", Role::Strong)];
    lines.extend(flowed(legend(app), "  ", width));
    let sections: Vec<_> =
        ENTRIES.chunk_by(|one, other| one.section == other.section).map(|entries| keys(app, entries)).collect();
    for side_by_side in sections.chunks((width / COLUMN_WIDTH).max(1)) {
        lines.push(Line::new());
        for row in 0..side_by_side.iter().map(Vec::len).max().unwrap_or_default() {
            let cells = side_by_side
                .iter()
                .map(|section| section.get(row).cloned().unwrap_or_default().fitted(COLUMN_WIDTH.min(width)));
            lines.push(cells.fold(Line::new(), Line::followed_by));
        }
    }
    let overflow = lines.len().saturating_sub(area.height.saturating_sub(1));
    app.overflow.set(overflow);
    let more = Line::of(if top < overflow { "more below ↓" } else { "" }, Role::Faint);
    let inside = screen.titled(area, Line::of("Help", Role::Strong), more);
    screen.put_lines(inside, lines.into_iter().skip(top.min(overflow)));
}

fn keys(app: &Inspector, entries: &[crate::app::Entry]) -> Vec<Line> {
    let row = |entry: &crate::app::Entry| {
        let keys: Vec<_> = app.settings.keys.keys(entry.action).map(|key| key.to_string()).collect();
        let mut line = Line::of(format!("{} ", keys.join(" ")), Role::Key);
        line.pad_to(11);
        line.then(entry.help, Role::Plain)
    };
    std::iter::once(Line::of(entries[0].section, Role::Strong)).chain(entries.iter().map(row)).collect()
}

fn legend(app: &Inspector) -> Vec<Line> {
    let styles: [(&str, Look, &str); 14] = [
        ("41", ByteRole::Ascii.into(), "ASCII"),
        ("0A", ByteRole::Control.into(), "control"),
        ("C4", ByteRole::Lead.into(), "lead"),
        ("86", ByteRole::Continuation.into(), "continuation"),
        ("D83D", ByteRole::HighSurrogate.into(), "high surrogate"),
        ("DCA9", ByteRole::LowSurrogate.into(), "low"),
        ("FF FE", ByteRole::Bom.into(), "BOM"),
        ("1B", ByteRole::Shift.into(), "shift"),
        ("FF", ByteRole::Malformed.into(), "malformed"),
        ("110", Role::Marker.into(), "marker bits"),
        ("C3", Role::Plain.with(Marks::ERROR), "error"),
        ("C2", Role::Plain.with(Marks::WARNING), "warning"),
        ("61", Role::Plain.with(Marks::MATCH), "match"),
        ("62", Role::Plain.with(Marks::EDITED), "edited"),
    ];
    let stand_ins: &[(char, &str)] = match app.format().repertoire {
        Repertoire::Ascii => &[('!', "bad bytes"), ('?', "not ASCII"), ('.', "control"), ('^', "shift")],
        Repertoire::Unicode => &[
            (MALFORMED, "bad bytes"),
            ('\u{FFFD}', "a stored U+FFFD"),
            ('·', "same character"),
            (Glyph::BOM, "BOM"),
            ('␊', "control"),
            (Glyph::C1_CONTROL, "C1 control"),
            (Glyph::ODD_SPACE, "odd space"),
            (Glyph::INVISIBLE, "invisible"),
            (Glyph::BIDI_CONTROL, "direction"),
            (Glyph::LINE_SEPARATOR, "separator"),
            (Glyph::NO_GLYPH, "unassigned or private"),
            (SHIFT, "shift"),
        ],
    };
    let entry = |sample: &str, look, meaning: &str| Line::of(sample, look).then(format!(" {meaning}"), Role::Plain);
    let styles = styles.map(|(sample, look, meaning)| entry(sample, look, meaning));
    let stand_ins = stand_ins.iter().map(|(symbol, meaning)| entry(&symbol.to_string(), Role::StandIn.into(), meaning));
    styles.into_iter().chain(stand_ins).collect()
}
