//! Styles the lines of a diff for people: changed characters are highlighted, and invisible ones are spelled out.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::codec::unicode::is_invisible;
use crate::view::{Line, Marks, Role};

/// How many characters of a long line are shown on each side of a change.
const REACH: usize = 60;
/// A longer line is compared from its two ends only.
const MAX_COMPARED: usize = 4 << 10;

/// A character, or a byte that is not UTF-8.
type CharOrByte = Result<char, u8>;

fn items(bytes: &[u8]) -> Vec<CharOrByte> {
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().map(|byte| Err(*byte))))
        .collect()
}

/// Returns the `old` lines, followed by the `new` ones if they change.
pub(super) fn highlighted_lines(old: &[u8], new: Option<&[u8]>) -> Vec<Line> {
    let Some(new) = new else { return lines(' ', Role::Faint, &items(old), &[]) };
    let old = items(old);
    let new = items(new);
    let (removed, added): (Vec<_>, Vec<_>) = changes(&old, &new).into_iter().unzip();
    [lines('-', Role::Error, &old, &removed), lines('+', Role::Good, &new, &added)].concat()
}

/// Returns each range of `old` that differs, with the range of `new` that replaces it.
fn changes(old: &[CharOrByte], new: &[CharOrByte]) -> Vec<(Range<usize>, Range<usize>)> {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let old_end = old.len() - tail;
    let new_end = new.len() - tail;
    if old_end.max(new_end) - head > MAX_COMPARED {
        return vec![(head..old_end, head..new_end)];
    }
    let mut input = InternedInput::<Option<&CharOrByte>>::default();
    input.update_before(old[head..old_end].iter().map(Some));
    input.update_after(new[head..new_end].iter().map(Some));
    let moved = |range: Range<u32>| head + range.start as usize..head + range.end as usize;
    Diff::compute(Algorithm::Myers, &input).hunks().map(|hunk| (moved(hunk.before), moved(hunk.after))).collect()
}

/// Formats one side of a change. Each line starts with `sign`, and text far from the `changed` ranges is left out.
fn lines(sign: char, role: Role, items: &[CharOrByte], changed: &[Range<usize>]) -> Vec<Line> {
    let mut lines = vec![Line::of(sign.to_string(), role)];
    let mut run = Run::default();
    let mut end_run = |run: &mut Run, ends_line: bool| {
        let look = if run.is_changed { role.with(Marks::STRESS) } else { Role::Plain.into() };
        lines.last_mut().into_iter().for_each(|line| line.push(std::mem::take(&mut run.text), look));
        lines.extend(ends_line.then(|| Line::of(sign.to_string(), role)));
    };
    for (index, &item) in items.iter().enumerate() {
        let next = changed.partition_point(|range| range.end + REACH <= index);
        let is_near =
            changed.get(next).map_or(changed.is_empty() && index < 2 * REACH, |range| range.start <= index + REACH);
        let is_changed = changed[next..].iter().take_while(|range| range.start <= index).any(|range| index < range.end);
        if is_changed != run.is_changed {
            end_run(&mut run, false);
            run.is_changed = is_changed;
        }
        match item {
            Ok('\n') => {
                run.text.extend(is_changed.then_some('\n'));
                end_run(&mut run, index + 1 < items.len());
            }
            _ if !is_near => run.text.extend((!run.text.ends_with('…')).then_some('…')),
            Ok('\r') if !is_changed && items.get(index + 1) == Some(&Ok('\n')) => {}
            Ok(char)
                if is_changed
                    && !char.is_ascii()
                    && (is_invisible(char) || char.is_whitespace() || char.is_control()) =>
            {
                run.text += &format!("<U+{:04X}>", u32::from(char));
            }
            Ok(char) => run.text.push(char),
            Err(byte) => run.text += &format!("\\x{byte:02X}"),
        }
    }
    end_run(&mut run, false);
    lines
}

/// Consecutive characters that are all changed, or all unchanged.
#[derive(Default)]
struct Run {
    text: String,
    is_changed: bool,
}
