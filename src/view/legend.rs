//! A sample of each style and stand-in, with its meaning.

use super::{Line, Look, MALFORMED, Marks, Role, SHIFT};
use crate::encoding::ByteRole;
use crate::unicode::{Glyph, Repertoire};

pub(crate) fn legend(repertoire: Repertoire) -> Vec<Line> {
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
    let stand_ins: &[(char, &str)] = match repertoire {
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
