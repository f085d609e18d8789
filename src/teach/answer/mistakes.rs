//! Names the mistake in a wrong answer, by making each usual mistake and seeing which one gives that answer.

use super::parse::{folded, parse_code_point};
use super::{Answer, AnswerKey, QuestionSubject};
use crate::codec::encoding::{ByteOrder, Encoding};
use crate::codec::text::Lengths;
use crate::codec::text::notation::{counted, hex};
use crate::codec::unicode::{mention, safe_excerpt};
use crate::teach::explain::arithmetic::{SurrogateSteps, Utf8Byte, Utf8Steps};

/// The encodings whose bytes a student may give in place of those that were asked for.
const OTHER_ENCODINGS: [Encoding; 6] = [
    Encoding::UTF_8,
    Encoding::UTF_16BE,
    Encoding::UTF_16LE,
    Encoding::UTF_32BE,
    Encoding::UTF_32LE,
    Encoding::ISO_8859_1,
];

fn ordinal(index: usize) -> String {
    let words = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];
    let suffix = match (index + 1) % 10 {
        _ if (10..20).contains(&(index % 100)) => "th",
        1 => "st",
        2 => "nd",
        3 => "rd",
        _ => "th",
    };
    words.get(index).map_or_else(|| format!("{}{suffix}", index + 1), |word| (*word).to_owned())
}

fn only_char(text: &str) -> Option<char> {
    text.parse().ok()
}

fn is_utf16(encoding: Encoding) -> bool {
    [Encoding::UTF_16BE, Encoding::UTF_16LE].contains(&encoding)
}

/// Names a mistake that shows in how the answer is written, even if it cannot be read as the right kind of value.
pub(super) fn in_spelling(key: &AnswerKey, typed: &str) -> Option<String> {
    if let Answer::CodePoint(right) = key.answer {
        let is_decimal = folded(typed).trim_start_matches("u+").parse() == Ok(right);
        return is_decimal.then(|| "That is its number in decimal. A code point is written in hex.".into());
    }
    if matches!(&key.answer, Answer::Bytes(right) if typed.trim().parse::<u8>().is_ok_and(|byte| byte > 15 && *right == [byte]))
    {
        return Some("That is the byte in decimal, not in hex.".into());
    }
    let subject = key.subject.as_ref().filter(|_| matches!(key.answer, Answer::Bytes(_)))?;
    let char = only_char(&subject.text)?;
    // Where a code unit is the code point, typing that is better explained as a mistake of byte order or of length.
    let is_pair = is_utf16(subject.encoding) && SurrogateSteps::of(char).is_some();
    let is_one_unit = subject.encoding.byte_order().is_some() && !is_pair && key.read(typed).is_ok();
    let is_code_point = parse_code_point(typed) == Some(char.into()) && !is_one_unit;
    is_code_point.then(|| format!("That is the code point, not its {}.", form_name(subject.encoding, char)))
}

fn form_name(encoding: Encoding, char: char) -> String {
    match SurrogateSteps::of(char) {
        Some(_) if is_utf16(encoding) => "surrogate pair".into(),
        _ if encoding.name().starts_with("UTF-") => encoding.name().into(),
        _ => format!("bytes in {encoding}"),
    }
}

/// Says what is wrong with `typed`, which is a value of the right kind.
pub(super) fn in_value(key: &AnswerKey, typed: &Answer) -> String {
    let subject = key.subject.as_ref();
    let named = match (typed, &key.answer) {
        (Answer::Bytes(typed), Answer::Bytes(right)) => Some(in_bytes(typed, right, subject)),
        (Answer::Bits(typed), Answer::Bits(right)) => Some(in_bits(typed, right)),
        (Answer::CodePoint(typed), Answer::CodePoint(right)) => Some(in_code_point(*typed, *right, subject)),
        (Answer::Number(typed), Answer::Number(right)) => Some(in_number(*typed, *right, key)),
        (Answer::Encoding(typed), Answer::Encoding(right)) => in_encoding(*typed, *right, subject),
        (Answer::Exact(typed), Answer::Exact(right)) if folded(right) == folded(typed) => {
            Some("That is close, but case, spaces and punctuation count here.".into())
        }
        (Answer::Words(typed), Answer::Words(right)) => in_words(&typed[0], &folded(&right[0])),
        _ => None,
    };
    named.unwrap_or_else(|| "That is not the answer.".into())
}

fn in_words(typed: &str, right: &str) -> Option<String> {
    let sorted = |text: &str| {
        let mut chars = Vec::from_iter(text.chars());
        chars.sort_unstable();
        chars
    };
    match right.chars().count() {
        _ if sorted(typed) == sorted(right) => Some("Those are the right characters in the wrong order.".into()),
        3.. if strsim::levenshtein(typed, right) == 1 => Some("One character is wrong, missing or extra.".into()),
        _ => None,
    }
}

fn in_bytes(typed: &[u8], right: &[u8], subject: Option<&QuestionSubject>) -> String {
    let named = in_byte_order(typed, right, subject).or_else(|| {
        let subject = subject?;
        in_choice_of_encoding(typed, right, subject).or_else(|| match subject.encoding {
            encoding if encoding == Encoding::UTF_8 => in_utf8_text(typed, right, &subject.text),
            encoding if is_utf16(encoding) => in_surrogate_pair(typed, subject),
            _ => None,
        })
    });
    named.unwrap_or_else(|| match typed.iter().zip(right).position(|(typed, right)| typed != right) {
        Some(index) if typed.len() == right.len() => {
            let which = if right.len() == 1 { "the byte".into() } else { format!("the {} byte", ordinal(index)) };
            match typed[index] ^ right[index] {
                ..=0x0F => format!("The second hex digit of {which} is wrong."),
                flipped if flipped & 0x0F == 0 => format!("The first hex digit of {which} is wrong."),
                _ => format!("Both hex digits of {which} are wrong."),
            }
        }
        _ => format!("That is {}, but the answer has {}.", counted(typed.len() as u64, "byte"), right.len()),
    })
}

fn in_byte_order(typed: &[u8], right: &[u8], subject: Option<&QuestionSubject>) -> Option<String> {
    let encoding = subject.map(|subject| subject.encoding);
    let unit_len = encoding.map_or(1, Encoding::code_unit_len);
    let swapped_within = |len: usize| Vec::from_iter(right.chunks(len).flat_map(|unit| unit.iter().rev().copied()));
    let is_reversed = typed.iter().eq(right.iter().rev());
    let message = match encoding.and_then(Encoding::byte_order) {
        Some(order) if typed == swapped_within(unit_len) => match order {
            ByteOrder::Little => {
                "The bytes are in the other order. Little-endian puts the lowest byte of a unit first."
            }
            ByteOrder::Big => "The bytes are in the other order. Big-endian puts the highest byte of a unit first.",
        },
        Some(_) if is_reversed => "All the bytes are reversed. Bytes swap inside a unit, but the units never swap.",
        Some(_) if typed.chunks(unit_len).eq(right.chunks(unit_len).rev()) => {
            "The code units are in the other order. Bytes swap inside a unit, but the units never swap."
        }
        Some(_) if unit_len == 4 && (typed == swapped_within(2) || typed.chunks(2).eq(right.chunks(2).rev())) => {
            "The bytes are swapped in twos. A unit of UTF-32 has four bytes, and all four reverse."
        }
        None if is_reversed && encoding == Some(Encoding::UTF_8) => {
            "The bytes are in the other order. In UTF-8 the lead byte always comes first."
        }
        None if is_reversed => "The bytes are in the other order.",
        _ if [right.to_vec(), swapped_within(unit_len)]
            .contains(&Vec::from_iter(typed.iter().map(|it| it.rotate_left(4)))) =>
        {
            "The two hex digits of each byte are swapped. The digits of one byte never change their order."
        }
        _ => return None,
    };
    Some(message.into())
}

fn in_choice_of_encoding(typed: &[u8], right: &[u8], subject: &QuestionSubject) -> Option<String> {
    let QuestionSubject { text, encoding } = subject;
    let gives_typed = |encoding: &Encoding| encoding.encode(text).is_ok_and(|bytes| bytes == typed);
    if encoding.encode("\u{FEFF}").is_ok_and(|bom| typed.strip_prefix(&bom[..]) == Some(right)) {
        return Some("That starts with a byte order mark, which is not part of the text.".into());
    }
    if *encoding == Encoding::UTF_8 && gives_typed(&Encoding::CESU_8) {
        return Some("You encoded the two surrogates. UTF-8 encodes the code point itself, in four bytes.".into());
    }
    match OTHER_ENCODINGS.into_iter().find(gives_typed)? {
        other
            if other == Encoding::ISO_8859_1
                || other == Encoding::UTF_16BE && text.chars().all(|char| char <= '\u{FFFF}') =>
        {
            Some(match encoding.code_unit_len() {
                1 => format!("Those are the code points themselves, not their {encoding}."),
                len => format!("The zeros are missing. Every code unit of {encoding} has {len} bytes."),
            })
        }
        other
            if encoding.code_unit_len() == 4
                && text.chars().count() == 1
                && other.code_unit_len() == 1
                && text.is_ascii() =>
        {
            Some("The zeros are missing. Every code unit of UTF-32 has 4 bytes.".into())
        }
        other => Some(format!("That is the text in {other}, not in {encoding}.")),
    }
}

/// Names the mistake in the first character of `text` whose UTF-8 is wrong.
fn in_utf8_text(typed: &[u8], right: &[u8], text: &str) -> Option<String> {
    if let Some(char) = only_char(text) {
        return in_utf8_char(typed, char);
    }
    let wrong_at = typed.iter().zip(right).position(|(typed, right)| typed != right)?;
    let (start, char) = text.char_indices().take_while(|(start, _)| *start <= wrong_at).last()?;
    let own = typed.get(start..start + char.len_utf8()).filter(|_| typed.len() == right.len() && !char.is_ascii())?;
    Some(format!("Look at {} again. {}", mention(char), in_utf8_char(own, char)?))
}

fn in_utf8_char(typed: &[u8], char: char) -> Option<String> {
    let right = Utf8Steps::of(char.into());
    let len = right.bytes.len();
    let spelled = Utf8Steps::read(typed).map(|steps| steps.value);
    if spelled == Some(right.value) {
        return Some("That is an overlong form. The bits are right, but only the shortest template is allowed.".into());
    }
    if typed.len() != len {
        let size = if typed.len() < len { "too short" } else { "too long" };
        return Some(format!(
            "That template is {size}. U+{:04X} has {} bits to fit.",
            right.value,
            right.needed_bits()
        ));
    }
    let payload = |byte: u8, like: Utf8Byte| u32::from(byte) & ((1 << like.payload_len()) - 1);
    let has_marker = |index: usize| format!("{:08b}", typed[index]).starts_with(&right.bytes[index].marker());
    let is_bare = |index: usize| u32::from(typed[index]) == payload(right.bytes[index].0, right.bytes[index]);
    if len > 1 && (0..len).all(is_bare) {
        return Some(
            "The markers are missing. The payload is right, but each byte must start with its marker bits.".into(),
        );
    }
    if let Some(index) = (0..len).find(|index| !has_marker(*index)) {
        let state = if is_bare(index) { "missing" } else { "wrong" };
        let which = if index == 0 { format!("The lead byte of {len}") } else { "A continuation byte".into() };
        return Some(format!(
            "The {} marker is {state}. {which} starts with {}.",
            ordinal(index),
            right.bytes[index].marker()
        ));
    }
    let spelled = spelled?;
    Some(if spelled == right.value << (right.payload_bits() - right.needed_bits()) {
        "The bits are filled in from the left. Start at the right end, and pad with zeros in front.".into()
    } else {
        format!("The markers are right, but the payload spells U+{spelled:04X}, not U+{:04X}.", right.value)
    })
}

fn in_surrogate_pair(typed: &[u8], subject: &QuestionSubject) -> Option<String> {
    let steps = SurrogateSteps::of(only_char(&subject.text)?)?;
    let order = subject.encoding.byte_order()?;
    if typed.len() != 4 {
        return Some("A code point above U+FFFF takes two code units, which are four bytes.".into());
    }
    let (high, low) = (order.read(&typed[..2]), order.read(&typed[2..]));
    let [top, bottom, right_high, right_low] = [steps.top, steps.bottom, steps.high, steps.low].map(u32::from);
    let message = match (high, low) {
        _ if high == 0xD800 + (steps.code_point >> 10) => "You forgot to subtract 0x10000 before splitting the bits.",
        units if units == (top, bottom) => "The bits are split correctly, but you forgot to add 0xD800 and 0xDC00.",
        units if units == (top + 0xDC00, bottom + 0xD800) => {
            "The two bases are swapped. The top bits get 0xD800, and the low bits 0xDC00."
        }
        units if units == (right_high, bottom + 0xD800) => "The low surrogate starts from 0xDC00, not from 0xD800.",
        units
            if units == (0xD800 + (steps.offset >> 8), 0xDC00 + (steps.offset & 0xFF))
                || units == (0xD800 + (steps.offset >> 12), 0xDC00 + (steps.offset & 0xFFF)) =>
        {
            "You split the number between hex digits. Each half has ten bits, so write it in binary first."
        }
        _ if high == right_high => "The high surrogate is right. The low one is 0xDC00 plus the low ten bits.",
        _ if low == right_low => "The low surrogate is right. The high one is 0xD800 plus the top ten bits.",
        (0xD800..=0xDBFF, 0xDC00..=0xDFFF) => {
            let spelled = SurrogateSteps::read(high as u16, low as u16)?.code_point;
            return Some(format!("That is the pair for U+{spelled:04X}, not for U+{:04X}.", steps.code_point));
        }
        _ => "That is not a pair. The first unit is from D800 to DBFF, and the second from DC00 to DFFF.",
    };
    Some(message.into())
}

fn in_bits(typed: &str, right: &str) -> String {
    let width = typed.len().max(right.len());
    let padded = |bits: &str| "0".repeat(width - bits.len()) + bits;
    let (full_typed, full_right) = (padded(typed), padded(right));
    let wrong =
        Vec::from_iter((0..width).filter(|index| full_typed.as_bytes()[*index] != full_right.as_bytes()[*index]));
    match wrong[..] {
        _ if full_typed.chars().eq(full_right.chars().rev()) => {
            "The bits are in the other order. The highest bit is written first.".into()
        }
        _ if typed.len() != right.len() => {
            format!("That is {}, but the answer has {}.", counted(typed.len() as u64, "bit"), right.len())
        }
        [index] => format!("The {} bit from the left is wrong.", ordinal(index)),
        _ => format!("{} bits are wrong, starting with the {} from the left.", wrong.len(), ordinal(wrong[0])),
    }
}

/// Names the mistake of decoding a surrogate pair as `typed`. `is_copied` says that it only repeats the two surrogates.
fn in_decoded_pair(typed: u32, steps: SurrogateSteps, is_copied: bool) -> Option<&'static str> {
    let joined = |high: u16, shift: u32, low: u16| 0x10000 + (u32::from(high) << shift) + u32::from(low);
    Some(if is_copied {
        "Those are the two surrogates. Decode them into one number."
    } else if typed == steps.offset {
        "You forgot to add 0x10000 at the end."
    } else if typed == joined(steps.top, 0, steps.bottom) {
        "You added the two halves as they are. Multiply the top half by 0x400 first."
    } else if [8, 12].into_iter().any(|shift| typed == joined(steps.top, shift, steps.bottom)) {
        "The top half must move up by ten bits. Multiply it by 0x400."
    } else if typed == joined(steps.bottom, 10, steps.top) {
        "The halves are swapped. The high surrogate holds the top ten bits."
    } else {
        return None;
    })
}

/// Names the mistake of decoding `bytes`, which are `right` in `encoding`, as the code point `typed`.
fn in_decoding(typed: u32, right: char, encoding: Encoding, bytes: &[u8]) -> Option<&'static str> {
    let push_byte = |value: u32, byte: u8| value << 8 | u32::from(byte);
    let is_copied = typed == bytes.iter().copied().fold(0, push_byte);
    let is_reversed = typed == bytes.iter().rev().copied().fold(0, push_byte);
    let utf8_payloads =
        Utf8Steps::of(right.into()).bytes.into_iter().map(|byte| byte.0 & (0xFF >> (8 - byte.payload_len())));
    match SurrogateSteps::of(right).filter(|_| is_utf16(encoding)) {
        Some(steps) => in_decoded_pair(typed, steps, is_copied),
        None if encoding.byte_order().is_some() && (is_copied || is_reversed) => {
            Some("You read the bytes in the other order.")
        }
        None if encoding != Encoding::UTF_8 => None,
        None if is_copied => {
            Some("Those are the UTF-8 bytes, not the code point. Remove the markers, and join the bits that are left.")
        }
        None if typed == utf8_payloads.fold(0, push_byte) => {
            Some("You joined the payloads as whole bytes. A continuation byte gives only six bits.")
        }
        None => None,
    }
}

fn in_code_point(typed: u32, right: u32, subject: Option<&QuestionSubject>) -> String {
    let named = || {
        let encoding = subject?.encoding;
        let char = char::from_u32(right)?;
        let bytes = encoding.encode_char(char).ok().filter(|bytes| bytes.len() <= 4)?;
        in_decoding(typed, char, encoding, &bytes).map(String::from).or_else(|| {
            let typed_bytes = encoding.encode_char(char::from_u32(typed)?).ok()?;
            Some(format!("U+{typed:04X} would be {} in {encoding}.", hex(&typed_bytes)))
        })
    };
    named().unwrap_or_else(|| match typed {
        0x11_0000.. => "That is past U+10FFFF, the last code point.".into(),
        0xD800..=0xDFFF => "That is a surrogate, which is not a character.".into(),
        _ => format!("U+{typed:04X} is too {}.", if typed < right { "low" } else { "high" }),
    })
}

fn in_number(typed: u64, right: u64, key: &AnswerKey) -> String {
    let other_length = key.subject.as_ref().and_then(|subject| {
        let lengths = Lengths::of(&subject.text);
        let counts = [
            (lengths.code_points, "code points"),
            (lengths.utf8_bytes, "bytes in UTF-8"),
            (lengths.utf16_units, "code units in UTF-16"),
            (lengths.graphemes, "graphemes"),
            (lengths.utf16_units * 2, "bytes in UTF-16"),
            (lengths.code_points * 4, "bytes in UTF-32"),
        ];
        counts.into_iter().find(|(count, _)| *count == typed)
    });
    match other_length {
        _ if key.unit == Some("byte") && right.checked_mul(8) == Some(typed) => {
            "That is the number of bits. A byte has eight.".into()
        }
        Some((_, what)) => format!("That is the number of {what}."),
        None if right > 9 && format!("{right:x}") == typed.to_string() => {
            "That is the number in hex, not in decimal.".into()
        }
        None if typed.abs_diff(right) == 1 => "That is off by one.".into(),
        None => format!("That is too {}.", if typed < right { "low" } else { "high" }),
    }
}

fn in_encoding(typed: Encoding, right: Encoding, subject: Option<&QuestionSubject>) -> Option<String> {
    if right.flipped() == Some(typed) {
        return Some("The encoding is right, but the bytes are in the other order.".into());
    }
    if typed.writes_bom() && right.byte_order().is_some() && typed.code_unit_len() == right.code_unit_len() {
        return Some("That leaves out the byte order. Add LE or BE.".into());
    }
    let bytes = right.encode(&subject?.text).ok()?;
    Some(match typed.decode(&bytes) {
        Ok(text) => format!("In {typed} these bytes would read “{}”.", safe_excerpt(&text, 24)),
        Err(error) => format!("These bytes are not valid {typed}: {} at offset {}.", error.fault, error.offset),
    })
}
