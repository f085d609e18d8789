//! The steps from sound bytes to a code point, for each family of encodings.

use super::{Step, Tone};
use crate::encoding::{ByteOrder, ByteRole, Codec, Encoding, State, Unit};
use crate::explain::arithmetic::{SurrogateSteps, Utf8Steps};
use crate::text::notation::hex;

pub(super) fn char_steps(encoding: Encoding, unit: &Unit, bytes: &[u8]) -> Vec<Step> {
    let code_point = unit.code_points().next().unwrap_or_default();
    let found = format!("U+{code_point:04X}");
    let mut steps = match encoding.codec() {
        Codec::Utf8(_) if bytes.len() == 6 => {
            let halves = bytes.chunks(3).filter_map(|half| Some((half, Utf8Steps::read(half)?.value)));
            let shown: Vec<_> = halves.map(|(half, value)| format!("{} → {value:04X}", hex(half))).collect();
            vec![Step::new("halves").plain(shown.join("    ")).aside("    (each as if UTF-8)")]
        }
        Codec::Utf8(_) => utf8_steps(bytes, encoding.byte_role(unit, 0)),
        Codec::Utf16 { .. } | Codec::Utf32 { .. } => Vec::from_iter(byte_order_step(encoding, unit, bytes)),
        Codec::Utf7 => utf7_steps(encoding, unit, bytes),
        Codec::Iso2022Jp => {
            let set_by = match unit.state {
                State::Initial => "  (at the start, or after ESC ( B)".to_owned(),
                state => format!("  (set by {})", spelled(state.escape())),
            };
            vec![Step::new("shift state").result(state_name(unit.state)).aside(set_by), lookup(encoding, bytes, found)]
        }
        Codec::Cjk(_) if bytes.len() > 1 => lead_and_trail_steps(encoding, bytes, found),
        Codec::Cjk(_) | Codec::SingleByte => vec![lookup(encoding, bytes, found)],
    };
    let pair = unit.chars().next().filter(|_| encoding.is_pair(unit)).and_then(SurrogateSteps::of);
    steps.extend(pair.map(|pair| {
        Step::new("surrogates")
            .plain("10000 + (")
            .then(format!("{:04X}", pair.high), Tone::Byte(ByteRole::HighSurrogate))
            .plain(" − D800) × 400 + (")
            .then(format!("{:04X}", pair.low), Tone::Byte(ByteRole::LowSurrogate))
            .plain(" − DC00) = ")
            .result(format!("{:X}", pair.code_point))
    }));
    steps
}

fn lookup(encoding: Encoding, bytes: &[u8], found: String) -> Step {
    let note = match bytes {
        [byte @ ..0x80] if found == format!("U+{byte:04X}") => "  (as in ASCII)".to_owned(),
        _ => format!("  (looked up in {encoding})"),
    };
    Step::new("table").plain(format!("{} → ", hex(bytes))).result(found).aside(note)
}

/// Works on faulty sequences too, as long as they fill their template.
pub(super) fn utf8_steps(bytes: &[u8], first_role: ByteRole) -> Vec<Step> {
    let Some(sequence) = Utf8Steps::read(bytes) else { return Vec::new() };
    let (mut template, mut payload) = (Step::new("template"), Step::new("payload"));
    for (index, byte) in sequence.bytes.iter().enumerate() {
        let role = if index > 0 && first_role == ByteRole::Lead { ByteRole::Continuation } else { first_role };
        template = template
            .plain(if index > 0 { " " } else { "" })
            .then(byte.marker(), Tone::Marker)
            .then(byte.payload(), Tone::Byte(role));
        payload = payload.then(byte.payload(), Tone::Byte(role)).plain(" ");
    }
    let announced = match bytes.len() {
        1 => "  (0: one byte, as in ASCII)".to_owned(),
        len => format!("  ({}: {len} bytes)", sequence.bytes[0].marker()),
    };
    vec![template.aside(announced), payload.plain("= ").result(format!("{:04X}", sequence.value))]
}

pub(super) fn byte_order_step(encoding: Encoding, unit: &Unit, bytes: &[u8]) -> Option<Step> {
    let (order, width) = (encoding.byte_order()?, encoding.code_unit_len());
    let mut step = Step::new("byte order");
    for (index, (code_unit, bytes)) in encoding.code_units(bytes).zip(bytes.chunks_exact(width)).enumerate() {
        let role = encoding.byte_role(unit, index * width);
        let gap = if index > 0 { "  " } else { "" };
        step = step.plain(format!("{gap}{} → ", hex(bytes))).then(code_unit.to_string(), Tone::Byte(role));
    }
    let first = if order == ByteOrder::Little { "  (low byte first)" } else { "  (high byte first)" };
    (!step.parts.is_empty()).then(|| step.aside(first))
}

fn lead_and_trail_steps(encoding: Encoding, bytes: &[u8], found: String) -> Vec<Step> {
    let parts = Step::new("bytes")
        .aside("lead ")
        .then(hex(&bytes[..1]), Tone::Byte(ByteRole::Lead))
        .aside(", trail ")
        .then(hex(&bytes[1..]), Tone::Byte(ByteRole::Continuation))
        .plain(" → ")
        .result(found)
        .aside(format!("  (looked up in {encoding})"));
    let ascii = bytes[1..].iter().find(|byte| byte.is_ascii()).map(|&byte| {
        Step::new("ASCII trail")
            .plain(format!("{byte:02X} alone is "))
            .result(char::from(byte))
            .plain(", so a byte-wise parser splits this character")
    });
    std::iter::once(parts).chain(ascii).collect()
}

fn utf7_steps(encoding: Encoding, unit: &Unit, bytes: &[u8]) -> Vec<Step> {
    let (State::Base64 { bits, count }, Some(sextets)) = (unit.state, encoding.sextets(unit, bytes)) else {
        let words = if bytes == b"+-" {
            "+- stands for +, which alone would open a base64 run"
        } else {
            "ASCII stands for itself"
        };
        return vec![Step::new("direct").plain(words)];
    };
    let pairs = bytes.iter().zip(&sextets).map(|(byte, sextet)| format!("{}={sextet:06b}", char::from(*byte)));
    let carried = if count == 0 { String::new() } else { format!("{bits:00$b}", usize::from(count)) };
    let all: String = sextets.iter().fold(carried.clone(), |all, sextet| format!("{all}{sextet:06b}"));
    let (used, left) = all.split_at(all.len() / 16 * 16);
    let halves =
        unit.chars().flat_map(|char| char.encode_utf16(&mut [0; 2]).to_vec()).map(|half| format!("{half:04X}"));
    let mut bits = Step::new("UTF-16 bits").aside(&carried).plain(format!("{} = ", &used[carried.len()..]));
    bits = bits.result(halves.collect::<Vec<_>>().join(" "));
    let notes = [(carried.as_str(), "carried in"), (left, "left over")];
    let notes: Vec<_> =
        notes.iter().filter(|(bits, _)| !bits.is_empty()).map(|(bits, what)| format!("{bits} {what}")).collect();
    if !notes.is_empty() {
        bits = bits.aside(format!("  ({})", notes.join(", ")));
    }
    vec![Step::new("base64").plain(pairs.collect::<Vec<_>>().join(" ")), bits]
}

fn state_name(state: State) -> &'static str {
    if let State::Shifted(charset) = state { charset.name() } else { "ASCII" }
}

/// `ESC $ B`.
fn spelled(escape: &[u8]) -> String {
    escape[1..].iter().fold("ESC".into(), |words, byte| format!("{words} {}", char::from(*byte)))
}

pub(super) fn shift_steps(encoding: Encoding, unit: &Unit, bytes: &[u8]) -> Vec<Step> {
    let meaning = match bytes {
        b"+" => Step::new("shift").result("+").plain(" opens a run of UTF-16 written in base64"),
        b"-" => Step::new("shift").result("-").plain(" closes the base64 run; ASCII follows"),
        _ => {
            let selected = encoding.step(unit.state, bytes, true).map_or(State::Initial, |step| step.next);
            let change = format!(" switches from {} to ", state_name(unit.state));
            Step::new("escape").result(spelled(bytes)).plain(change).result(state_name(selected))
        }
    };
    vec![meaning, Step::new("text").plain("none: it only changes how the bytes after it are read")]
}
