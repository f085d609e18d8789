//! Undoes a chain that the user named, wherever that is exact, however implausible the result is.

use std::ops::Range;

use super::draft::is_separator;
use super::spans::exact_damage;
use super::undo::transcoded::{jis_runs, with_escapes};
use super::{Chain, Damage, Reading};

/// Returns the range of every line, without its line end.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
}

/// Undoes `chain` on the whole of `line` if possible, and otherwise on each part where it is possible.
pub(super) fn damage(line: &str, chain: Chain) -> Vec<Damage> {
    if chain.layers().iter().any(|layer| layer.lost_escapes()) {
        return with_escapes_back(line, chain);
    }
    let undone = |span: Range<usize>| {
        let text = chain.undo_exactly(&line[span.clone()])?;
        let mut damage = (text != line[span.clone()]).then(|| exact_damage(&line[span.clone()], text, chain));
        damage.iter_mut().for_each(|damage| damage.move_by(span.start));
        Some(damage)
    };
    if let Some(whole) = undone(0..line.len()) {
        return Vec::from_iter(whole);
    }
    // UTF-8 shows where each character starts and ends, and a character of it has at most four bytes.
    let longest = 4_usize.pow(chain.layers().iter().rev().take_while(|layer| layer.is_misread_utf8()).count() as u32);
    let mut found = Vec::new();
    let mut done = 0;
    while let Some(at) = line[done..].find(|c: char| !c.is_ascii()).map(|len| done + len) {
        let is_break = |c: char| {
            if chain.keeps_ascii() { is_separator(c) } else { c.is_ascii() }
        };
        let word_end = line[at..].find(is_break).map_or(line.len(), |len| at + len);
        let ends = line[at..word_end].char_indices().map(|(len, c)| at + len + c.len_utf8());
        let shortest = || ends.take(longest).skip(1).find_map(|end| Some((end, undone(at..end)?)));
        let skipped = if longest > 1 { line.ceil_char_boundary(at + 1) } else { word_end };
        let (end, damage) = undone(at..word_end).map(|it| (word_end, it)).or_else(shortest).unwrap_or((skipped, None));
        found.extend(damage);
        done = end;
    }
    found
}

/// Decodes each run of ISO-2022-JP in `line` that lost its ESC bytes.
fn with_escapes_back(line: &str, chain: Chain) -> Vec<Damage> {
    let damage = |span: Range<usize>| {
        let text = with_escapes(&line[span.clone()])?;
        Some(Damage { span, readings: vec![Reading { text, chain }], doubt: None })
    };
    jis_runs(line).filter_map(damage).collect()
}
