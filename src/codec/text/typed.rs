//! Parses what people type or paste to give bytes, offsets and sizes: hex, binary, base64, and numbers such as `4KiB`.

use super::notation::counted;
use crate::codec::unicode::safe_excerpt;

/// Something typed that could not be read. It displays with the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NotationError(pub String);

/// An offset that may count from the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    At(u64),
    BeforeEnd(u64),
}

impl Start {
    pub(crate) fn within(self, len: u64) -> u64 {
        match self {
            Self::At(offset) => offset,
            Self::BeforeEnd(count) => len.saturating_sub(count),
        }
    }
}

/// Reads `C4 86`, `c486`, `0xC4, 0x86`, `\xC4\x86`, `C4:86`, `[c4, 86]` and their like.
pub(crate) fn parse_hex(typed: &str) -> Result<Vec<u8>, NotationError> {
    hex_pairs(typed, |char| char.is_ascii_hexdigit()).map(|pairs| pairs.into_iter().map(hex_value).collect())
}

/// Parses hex in which `?` stands for any digit. Each byte comes with a mask of the bits that were given.
pub(crate) fn parse_hex_with_wildcards(typed: &str) -> Result<Vec<(u8, u8)>, NotationError> {
    let masked = |pair: &str| {
        let [least, most] = ["0", "F"].map(|digit| hex_value(&pair.replace('?', digit)));
        (least, !(least ^ most))
    };
    hex_pairs(typed, |char| char.is_ascii_hexdigit() || char == '?')
        .map(|pairs| pairs.into_iter().map(masked).collect())
}

fn hex_value(pair: &str) -> u8 {
    u8::from_str_radix(pair, 16).unwrap_or_default()
}

/// Returns the digits of each byte.
fn hex_pairs(typed: &str, is_digit: fn(char) -> bool) -> Result<Vec<&str>, NotationError> {
    let is_separator = |char: char| char.is_whitespace() || ",:;-_.|[]{}()<>'\"\\%$#=".contains(char);
    let mut bytes = Vec::new();
    for word in typed.split(is_separator).filter(|word| !word.is_empty()) {
        let column = |index: usize| typed[..word.as_ptr().addr() - typed.as_ptr().addr() + index].chars().count() + 1;
        let prefix = ["0x", "0X", "x"].into_iter().find(|prefix| word.starts_with(prefix)).map_or(0, str::len);
        let digits = word[prefix..].strip_suffix(['h', 'H']).unwrap_or(&word[prefix..]);
        if let Some((index, char)) = digits.char_indices().find(|(_, char)| !is_digit(*char)) {
            let char = crate::codec::unicode::safe(char.encode_utf8(&mut [0; 4])).into_owned();
            return Err(NotationError(format!("'{char}' at column {} is not a hex digit", column(prefix + index))));
        }
        // `0xA` is plainly one byte; a bare `A` or `C48` has more likely lost a digit.
        if digits.is_empty() || digits.len() % 2 == 1 && (prefix == 0 || digits.len() > 1) {
            let word = safe_excerpt(word, 16);
            return Err(NotationError(format!("'{word}' at column {} needs two hex digits for each byte", column(0))));
        }
        let pairs = (0..digits.len()).step_by(2).map(|start| &digits[start..digits.len().min(start + 2)]);
        bytes.extend(pairs);
    }
    Ok(bytes)
}

/// Parses bytes in binary: `11000100 10000101`, `0b11000100, 0b10000101` or `110 00100 10 000101`.
pub(crate) fn parse_bits(typed: &str) -> Result<Vec<u8>, NotationError> {
    let is_separator = |char: char| char.is_whitespace() || ",;:_.'|│[]()-".contains(char);
    let mut bytes: Vec<u8> = Vec::new();
    let mut count = 0;
    for word in typed.split(is_separator).filter(|word| !word.is_empty()) {
        let digits = word.strip_prefix("0b").unwrap_or(word);
        let error = |cause: &str| {
            let column = typed[..word.as_ptr().addr() - typed.as_ptr().addr()].chars().count() + 1;
            Err(NotationError(format!("'{}' at column {column} {cause}", safe_excerpt(word, 16))))
        };
        if !digits.bytes().all(|digit| matches!(digit, b'0' | b'1')) {
            return error("has a digit other than 0 and 1");
        }
        // Groups of seven bits, as ASCII is often written, would otherwise run together into other bytes.
        if count % 8 != 0 && count % 8 + digits.len() > 8 {
            return error(&format!(
                "follows a byte that has only {}; a byte needs eight",
                counted(count as u64 % 8, "bit")
            ));
        }
        for digit in digits.bytes() {
            bytes.resize(count / 8 + 1, 0);
            bytes[count / 8] |= (digit - b'0') << (7 - count % 8);
            count += 1;
        }
    }
    match count % 8 {
        0 => Ok(bytes),
        left => {
            Err(NotationError(format!("the last byte has only {}; a byte needs eight", counted(left as u64, "bit"))))
        }
    }
}

/// Returns whether typed hex consists of groups of eight binary digits, and so was probably meant as bits.
pub(crate) fn looks_like_bits(typed: &str) -> bool {
    typed.contains('1') && typed.split_whitespace().all(|word| word.len() == 8) && parse_bits(typed).is_ok()
}

/// Decodes base64 in the standard or the URL alphabet. Padding and line breaks are optional.
pub(crate) fn parse_base64(typed: &str) -> Result<Vec<u8>, NotationError> {
    use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let engine = GeneralPurpose::new(&base64::alphabet::STANDARD, config.with_decode_allow_trailing_bits(true));
    let digits = typed.replace('-', "+").replace('_', "/").replace(char::is_whitespace, "");
    engine.decode(digits).map_err(|error| NotationError(format!("not base64: {}", error.to_string().to_lowercase())))
}

/// Reads `496`, `0x1F0`, `1_000`, `4KiB`, `1.5M` and `2MB`. K, M, G and T alone are powers of 1024.
pub(crate) fn parse_size(typed: &str) -> Result<u64, NotationError> {
    let shown = safe_excerpt(typed, 32);
    let plain = typed.trim().replace(['_', ','], "").to_ascii_lowercase();
    let (radix, rest) = plain.strip_prefix("0x").map_or((10, plain.as_str()), |rest| (16, rest));
    let is_digit = |char: char| char.is_digit(radix) || char == '.' && radix == 10;
    let (number, suffix) = rest.split_at(rest.find(|char| !is_digit(char)).unwrap_or(rest.len()));
    let factor = match suffix.trim().split_at_checked(1) {
        None if suffix.is_empty() => Some(1),
        Some(("b", "")) => Some(1),
        Some((prefix, unit @ ("" | "i" | "ib" | "b"))) => {
            "kmgt".find(prefix).map(|index| (if unit == "b" { 1000u128 } else { 1024 }).pow(index as u32 + 1))
        }
        _ => None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}");
    let is_number = !whole.is_empty() && !fraction.contains('.') && (fraction.is_empty() || factor > Some(1));
    let Some(factor) = factor.filter(|_| is_number) else {
        let hint = match radix == 10 && !plain.is_empty() && plain.chars().all(|char| char.is_ascii_hexdigit()) {
            true => format!("for hex, write 0x{}", shown.trim()),
            false => "write it like 496, 0x1F0 or 4KiB".into(),
        };
        return Err(NotationError(format!("'{shown}' is not a number; {hint}")));
    };
    let scaled = u128::from_str_radix(&digits, radix).ok().and_then(|digits| digits.checked_mul(factor));
    let value = scaled.zip(10u128.checked_pow(fraction.len() as u32)).map(|(scaled, divisor)| scaled / divisor);
    // Allow only half the range of `u64`, so that adding a length to an offset cannot overflow.
    let value = value.and_then(|value| i64::try_from(value).ok()).map(i64::unsigned_abs);
    value.ok_or_else(|| NotationError(format!("'{shown}' is too large")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::text::notation::*;

    #[test]
    fn reads_hex_as_people_paste_it() {
        for typed in
            ["C4 86 0a", "c4860A", "0xC4, 0x86, 0xa", "C4:86:0A", r"\xc4\x86\x0a", "[c4, 86, 0a]", "C4h 86h\n0Ah"]
        {
            assert_eq!(parse_hex(typed).unwrap(), [0xC4, 0x86, 0x0A], "{typed}");
        }
        assert_eq!(parse_hex("C4 8G").unwrap_err().0, "'G' at column 5 is not a hex digit");
        assert_eq!(parse_hex("C4 861").unwrap_err().0, "'861' at column 4 needs two hex digits for each byte");
    }

    #[test]
    fn reads_bits() {
        for typed in ["11000100 10000101", "1100010010000101", "0b1100_0100, 0b10000101", "110 00100 10 000101"] {
            assert_eq!(parse_bits(typed).unwrap(), [0xC4, 0x85], "{typed}");
        }
        let error = |typed| parse_bits(typed).unwrap_err().0;
        assert_eq!(error("1100 0120"), "'0120' at column 6 has a digit other than 0 and 1");
        assert_eq!(error("1000001"), "the last byte has only 7 bits; a byte needs eight");
        assert!(error(&"1000001 ".repeat(8)).contains("column 9 follows a byte that has only 7 bits"));
        assert_eq!(["11000100 10000101", "C4 85", "10 01"].map(looks_like_bits), [true, false, false]);
    }

    #[test]
    fn reads_sizes() {
        let sizes = ["496", "0x1F0", "0x1b", "1_000", "4KiB", "1.5k", "2 MB", "0x10K", "7B"]
            .map(|typed| parse_size(typed).unwrap());
        assert_eq!(sizes, [496, 496, 27, 1000, 4096, 1536, 2_000_000, 16384, 7]);
        assert_eq!(parse_size("1F0").unwrap_err().0, "'1F0' is not a number; for hex, write 0x1F0");
        assert_eq!(parse_size("99999999999T").unwrap_err().0, "'99999999999T' is too large");
        assert!(["", "1.5", "0x", "1.2.3k", "k", "1é"].iter().all(|typed| parse_size(typed).is_err()));
    }

    #[test]
    fn writes_sizes() {
        assert_eq!([0, 1023, 1536, 64 << 30].map(size), ["0 B", "1023 B", "1.5 KiB", "64 GiB"]);
        assert_eq!(counted(1_002_003, "byte"), "1,002,003 bytes");
    }
}
