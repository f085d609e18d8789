//! Decoders that share no code with ours.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use encoding_rs::DecoderResult;
use mojiscope::encoding::{Encoding, UnitKind};

/// Text with U+FFFD for each fault, and the spans of the faults.
#[derive(Debug, Default, PartialEq, Eq)]
struct Decoded {
    text: String,
    faults: Vec<Range<usize>>,
}

impl Decoded {
    fn push(&mut self, span: Range<usize>, char: Option<char>) {
        self.text.push(char.unwrap_or(char::REPLACEMENT_CHARACTER));
        self.faults.extend(char.is_none().then_some(span));
    }

    fn if_sound(self) -> Option<String> {
        self.faults.is_empty().then_some(self.text)
    }
}

/// Fails unless stepping through `bytes` agrees with the reference for its family.
pub fn assert_agrees(encoding: Encoding, bytes: &[u8]) {
    let mut ours = Decoded::default();
    for unit in encoding.units(bytes) {
        match unit.fault() {
            Some(_) => ours.push(unit.offset as usize..unit.end() as usize, None),
            None => ours.text.extend(unit.chars()),
        }
    }
    let name = encoding.name();
    let number = |unit: &[u8]| {
        let append = |value: u32, byte: &u8| value << 8 | u32::from(*byte);
        if name.ends_with("BE") { unit.iter().fold(0, append) } else { unit.iter().rev().fold(0, append) }
    };
    let theirs = match name {
        "UTF-8" => standard_library(bytes),
        "UCS-2LE" | "UCS-2BE" => fixed_width(bytes, 2, |unit| char::from_u32(number(unit))),
        "UTF-32LE" | "UTF-32BE" => fixed_width(bytes, 4, |unit| char::from_u32(number(unit))),
        // No standard says how long their faults are, so only what is valid is compared.
        "UTF-7" => return assert_eq!(ours.if_sound(), utf7(bytes)),
        "CESU-8" | "MUTF-8" => return assert_eq!(ours.if_sound(), cesu8(bytes, name == "MUTF-8"), "{name}"),
        "WTF-8" => {
            let is_sound = encoding.units(bytes).all(|unit| !matches!(unit.kind, UnitKind::Malformed(_)));
            let code_points = is_sound.then(|| encoding.units(bytes).flat_map(|unit| unit.code_points()).collect());
            return assert_eq!(code_points, wtf8(bytes));
        }
        // These have no independent decoder here. Our own paths must still agree with each other.
        "Johab" | "Shift_JIS-2004" | "EUC-JIS-2004" | "HZ-GB-2312" | "ISO-2022-KR" => return,
        "EUC-JP" => as_jis_maps(byte_at_a_time(encoding_rs::EUC_JP, bytes), &ours),
        "ISO-2022-JP" => return assert_iso_2022_jp_agrees(ours, bytes),
        _ if let Some(table) = TABLES.get(name) => fixed_width(bytes, 1, |byte| table.get(&byte[0]).copied()),
        _ => byte_at_a_time(encoding_rs::Encoding::for_label(name.as_bytes()).unwrap(), bytes),
    };
    assert_eq!(ours, theirs, "{name}");
}

static TABLES: LazyLock<HashMap<String, HashMap<u8, char>>> = LazyLock::new(|| {
    let entry = |line: &str| {
        let (byte, char) = line.strip_prefix("0x")?.split_once("\t0x")?;
        Some((u8::from_str_radix(byte, 16).ok()?, char::from_u32(u32::from_str_radix(char, 16).ok()?)?))
    };
    let table = |encoding: Encoding| {
        let path = format!("{}/../../assets/encodings/tables/{encoding}.txt", env!("CARGO_MANIFEST_DIR"));
        Some((encoding.to_string(), std::fs::read_to_string(path).ok()?.lines().filter_map(entry).collect()))
    };
    Encoding::all().filter_map(table).collect()
});

fn standard_library(bytes: &[u8]) -> Decoded {
    let (mut decoded, mut end) = (Decoded::default(), 0);
    for chunk in bytes.utf8_chunks() {
        decoded.text += chunk.valid();
        end += chunk.valid().len() + chunk.invalid().len();
        if !chunk.invalid().is_empty() {
            decoded.push(end - chunk.invalid().len()..end, None);
        }
    }
    decoded
}

fn fixed_width(bytes: &[u8], width: usize, char_of: impl Fn(&[u8]) -> Option<char>) -> Decoded {
    let mut decoded = Decoded::default();
    for (start, unit) in (0..).step_by(width).zip(bytes.chunks(width)) {
        decoded.push(start..start + unit.len(), char_of(unit).filter(|_| unit.len() == width));
    }
    decoded
}

fn byte_at_a_time(library: &'static encoding_rs::Encoding, bytes: &[u8]) -> Decoded {
    let (mut decoder, mut decoded, mut done) = (library.new_decoder_without_bom_handling(), Decoded::default(), 0);
    loop {
        let (mut out, is_last) = ([0; 32], done == bytes.len());
        let next = &bytes[done..bytes.len().min(done + 1)];
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(next, &mut out, is_last);
        decoded.text += str::from_utf8(&out[..written]).unwrap();
        done += read;
        match result {
            DecoderResult::Malformed(bad, after) => {
                let end = done - usize::from(after);
                decoded.push(end - usize::from(bad)..end, None);
            }
            _ if is_last => return decoded,
            _ => {}
        }
    }
}

/// The library has Windows's look-alikes for six characters. Either is accepted, since JIS X 0212 has one of them too.
fn as_jis_maps(theirs: Decoded, ours: &Decoded) -> Decoded {
    let (mut ours, pairs) = (ours.text.chars(), || "〜‖−¢£¬".chars().zip("～∥－￠￡￢".chars()));
    let mapped = |windows| ours.next().filter(|jis| pairs().any(|pair| pair == (*jis, windows))).unwrap_or(windows);
    Decoded { text: theirs.text.chars().map(mapped).collect(), ..theirs }
}

/// Like Python and unlike the web, we let escapes follow each other, and let controls and spaces pass in every state.
fn assert_iso_2022_jp_agrees(ours: Decoded, bytes: &[u8]) {
    let theirs = as_jis_maps(byte_at_a_time(encoding_rs::ISO_2022_JP, bytes), &ours);
    let Some(fault) = theirs.faults.first() else { return assert_eq!(ours, theirs) };
    let before = theirs.text.split(char::REPLACEMENT_CHARACTER).next().unwrap();
    assert!(ours.text.starts_with(before), "{ours:?} {theirs:?}");
    if bytes[fault.start].is_ascii_graphic() || !bytes[fault.start].is_ascii() {
        assert_eq!(ours.faults.first().map(|fault| fault.start), Some(fault.start));
    }
}

/// The numbers that UTF-8's bit patterns spell, surrogates included.
fn utf8_numbers(mut bytes: &[u8], has_long_nul: bool) -> Option<Vec<u32>> {
    let mut numbers = Vec::new();
    while let Some(&lead) = bytes.first() {
        let (len, mask, least) = match lead {
            0x00..=0x7F => (1, 0x7F, 0),
            0xC0..=0xDF => (2, 0x1F, 0x80),
            0xE0..=0xEF => (3, 0x0F, 0x800),
            0xF0..=0xF7 => (4, 0x07, 0x10000),
            _ => return None,
        };
        let append = |number: u32, byte: &u8| (byte >> 6 == 2).then_some(number << 6 | u32::from(byte & 0x3F));
        let number = bytes.get(1..len)?.iter().try_fold(u32::from(lead & mask), append)?;
        if !((least..=0x10FFFF).contains(&number) || has_long_nul && (len, number) == (2, 0)) {
            return None;
        }
        numbers.push(number);
        bytes = &bytes[len..];
    }
    Some(numbers)
}

fn cesu8(bytes: &[u8], has_long_nul: bool) -> Option<String> {
    let units = utf8_numbers(bytes, has_long_nul)?.into_iter().map(|number| u16::try_from(number).ok());
    String::from_utf16(&units.collect::<Option<Vec<_>>>()?).ok()
}

fn wtf8(bytes: &[u8]) -> Option<Vec<u32>> {
    let is_pair = |two: &[u32]| matches!(two, [0xD800..=0xDBFF, 0xDC00..=0xDFFF]);
    utf8_numbers(bytes, false).filter(|numbers| !numbers.windows(2).any(is_pair))
}

fn utf7(bytes: &[u8]) -> Option<String> {
    const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut text, mut rest) = (String::new(), str::from_utf8(bytes).ok().filter(|text| text.is_ascii())?);
    while let Some((direct, shifted)) = rest.split_once('+') {
        text += direct;
        let sextets: Vec<usize> = shifted.chars().map_while(|char| BASE64.find(char)).collect();
        let after = &shifted[sextets.len()..];
        if sextets.is_empty() && !after.is_empty() {
            text.push(after.starts_with('-').then_some('+')?);
        }
        let bits: Vec<u16> =
            sextets.iter().flat_map(|sextet| (0..6).rev().map(move |bit| (sextet >> bit & 1) as u16)).collect();
        let (units, padding) = bits.as_chunks::<16>();
        if padding.len() >= 6 || padding.contains(&1) {
            return None;
        }
        let units: Vec<u16> = units.iter().map(|bits| bits.iter().fold(0, |unit, bit| unit << 1 | bit)).collect();
        text += &String::from_utf16(&units).ok()?;
        rest = after.strip_prefix('-').unwrap_or(after);
    }
    Some(text + rest)
}
