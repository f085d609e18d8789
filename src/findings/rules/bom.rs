//! U+FEFF, at the start and elsewhere.

use super::place::{Place, is_line_end};
use super::{Cause, Spot};
use crate::findings::cause::Victim;

pub(super) const BOM: char = '\u{FEFF}';

pub(super) fn stray(place: Place<'_>, spots: &mut Vec<Spot>) -> usize {
    let run = place.run(|char| char == BOM);
    spots.push(match is_whole_literal(place) {
        true => Spot::new(run.clone(), Cause::StrayBom),
        false => Spot::mended(run.clone(), Cause::StrayBom, ""),
    });
    run.end
}

/// Code that strips a BOM holds one between quotes, and would break without it. In a record it would be a field.
fn is_whole_literal(place: Place<'_>) -> bool {
    let line = &place.text[place.around(|char| !is_line_end(char)).start..place.at];
    let Some(quote @ ('"' | '\'' | '`')) = line.chars().next_back() else { return false };
    place.next().char() == Some(quote) && line[..line.len() - 1].trim_end().ends_with(['=', '('])
}

/// `text` starts with a BOM.
pub(super) fn leading(text: &str) -> Spot {
    let place = Place { text, at: BOM.len_utf8() };
    let line = place.after().lines().next().unwrap_or_default();
    let victim = match line.as_bytes() {
        _ if place.rest().is_empty() => Victim::Nothing,
        [b'#', b'!', ..] => Victim::Shebang,
        [b'{', ..] | [b'['] | [b'[', b'{' | b'"' | b'0'..=b'9', ..] => Victim::Json,
        _ if line.starts_with("<?php") => Victim::Php,
        [b'<', ..] => Victim::Markup,
        _ if line.contains([',', ';', '\t']) && !line.contains(", ") && !line.ends_with(';') => Victim::Header,
        _ => Victim::Unknown,
    };
    Spot::mended(0..place.at, Cause::Bom(victim), "")
}
