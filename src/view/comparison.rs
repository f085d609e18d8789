//! Draws the bytes of a wrong answer beside those of the right one.

use super::flow::beside;
use super::{Line, Role};
use crate::codec::encoding::{ByteRole, Encoding};
use crate::codec::unicode::mention;
use crate::teach::answer::ByteComparison;

const LABELS: [&str; 4] = ["", "hex", "bits", "value"];
const LABEL_WIDTH: usize = 6;
/// Eight bits and a gap.
const BYTE_WIDTH: usize = 9;
/// The most bytes of each answer that are drawn. Two answers of this length fit side by side in 80 columns.
const MAX_BYTES: usize = 4;

/// Draws the two answers in `width` columns. If `hides_right`, only the marker bits of the right one are shown.
pub(crate) fn lines(comparison: &ByteComparison, width: usize, hides_right: bool) -> Vec<Line> {
    let ByteComparison { encoding, typed, right } = comparison;
    let start = first_shown(comparison);
    let mut left = diagram("you typed", typed, start, *encoding, Some(right), false);
    let right = diagram("the answer", right, start, *encoding, None, hides_right);
    let labelled = |lines: Vec<Line>| {
        let labels = LABELS[..lines.len()].iter().map(|label| Line::of(label, Role::Faint));
        beside(labels.collect(), LABEL_WIDTH, lines)
    };
    let widest = |lines: &[Line]| lines.iter().map(Line::width).max().unwrap_or_default();
    let room = width.saturating_sub(LABEL_WIDTH + widest(&left) + widest(&right));
    if room >= 2 {
        let left_width = widest(&left) + room.min(6);
        left = labelled(beside(left, left_width, right));
    } else {
        left = [labelled(left), labelled(right)].concat();
    }
    left.into_iter().map(|line| line.cut(width)).collect()
}

/// Returns the offset of the first wrong character, from which long answers are drawn.
fn first_shown(ByteComparison { encoding, typed, right }: &ByteComparison) -> usize {
    let same = typed.iter().zip(right).take_while(|(typed, right)| typed == right).count();
    let wrong_at = same.min(typed.len().min(right.len()).saturating_sub(1));
    match encoding {
        _ if typed.len().max(right.len()) <= MAX_BYTES => 0,
        Some(encoding) => encoding
            .units(right)
            .map(|unit| unit.offset as usize)
            .filter(|start| *start <= wrong_at)
            .last()
            .unwrap_or(0),
        None => wrong_at,
    }
}

/// Draws a title, the hex, the bits and the value of `bytes` from `start` on. Bytes that differ from `right` are red.
fn diagram(
    title: &str,
    bytes: &[u8],
    start: usize,
    encoding: Option<Encoding>,
    right: Option<&Vec<u8>>,
    is_hidden: bool,
) -> Vec<Line> {
    let shown = start..bytes.len().min(start + MAX_BYTES);
    let title =
        if shown.len() < bytes.len() { format!("{title}, bytes {} to {}", start + 1, shown.end) } else { title.into() };
    let [mut hex, mut bits, mut values] = [Line::new(), Line::new(), Line::new()];
    let hidden = |line: Line| if is_hidden { line.with_digits_hidden() } else { line };
    let reading = encoding.unwrap_or(Encoding::BYTES);
    for unit in reading.units(bytes) {
        for (index, offset) in
            unit.span().map(|offset| offset as usize).enumerate().filter(|(_, offset)| shown.contains(offset))
        {
            let byte = bytes[offset];
            let column = (offset - start) * BYTE_WIDTH;
            let role = match reading.byte_role(&unit, index) {
                _ if right.is_some_and(|right| right.get(offset) != Some(&byte)) => Role::Error,
                ByteRole::Malformed | ByteRole::Bom => Role::Plain,
                role => Role::Byte(role),
            };
            let digits = format!("{byte:08b}");
            let (marker, payload) = digits.split_at(reading.marker_mask(&unit, index, byte).count_ones() as usize);
            hex.pad_to(column);
            hex.append(hidden(Line::of(format!("{byte:02X}"), role)));
            bits.pad_to(column);
            bits.push(marker, Role::Marker);
            bits.append(hidden(Line::of(payload, role)));
            if index == 0 && !is_hidden {
                values.pad_to(column.max(values.width() + usize::from(column > 0)));
                values.append(match unit.chars().next() {
                    Some(char) => Line::of(mention(char), Role::Strong),
                    None => Line::of("invalid", Role::Error),
                });
            }
        }
    }
    let title = Line::of(title, if right.is_some() { Role::Error } else { Role::Good });
    [title, hex, bits].into_iter().chain(encoding.map(|_| values)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(typed: &[u8], right: &str, hides_right: bool) -> Vec<String> {
        let comparison = ByteComparison { encoding: Some(Encoding::UTF_8), typed: typed.into(), right: right.into() };
        lines(&comparison, 78, hides_right).iter().map(|line| line.to_string().trim_end().to_owned()).collect()
    }

    #[test]
    fn puts_the_two_answers_side_by_side() {
        let expected = [
            "      you typed              the answer",
            "hex   C3       A8            C3       A9",
            "bits  11000011 10101000      11000011 10101001",
            "value U+00E8 è               U+00E9 é",
        ];
        assert_eq!(drawn(b"\xC3\xA8", "é", false), expected);
        assert!(drawn(b"\xC3\xA8", "é", true)[2].ends_with("110????? 10??????"));
        assert_eq!(drawn(b"\xF0\x9F\x92\xA8", "💩", false).len(), 4);
    }

    #[test]
    fn starts_a_long_answer_at_its_first_wrong_character() {
        assert!(drawn("żółq".as_bytes(), "żółw", false)[1].starts_with("hex   71"));
    }
}
