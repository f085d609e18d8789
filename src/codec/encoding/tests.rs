//! Tests of the decoders and encoders, with known examples and with generated input.

use super::samples::{for_every_encoding, test_size};
use super::*;

/// Returns each unit as its length and its character, `shift`, or its fault in words.
fn read(encoding: Encoding, bytes: &[u8]) -> String {
    let describe = |unit: Unit| match unit.kind {
        UnitKind::Shift => format!("{} shift", unit.len),
        UnitKind::Malformed(fault) => format!("{} {fault}", unit.len),
        UnitKind::Surrogate(half) => format!("{} {half:X}", unit.len),
        _ => format!("{} {}", unit.len, String::from_iter(unit.chars())),
    };
    encoding.units(bytes).map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn every_fault_has_a_span_and_a_reason() {
    let stray = "1 stray continuation byte";
    for (encoding, bytes, expected) in [
        (Encoding::UTF_8, &b"\xE2\x82a"[..], "2 cut after 2 of 3 bytes, 1 a".to_owned()),
        (Encoding::UTF_8, b"\xC0\xAF", format!("1 overlong form of U+002F, {stray}")),
        (Encoding::UTF_8, b"\xE0\x84\x85", format!("1 overlong form of U+0105, {stray}, {stray}")),
        (Encoding::UTF_8, b"\xED\xA0\xBD", format!("1 encoded surrogate U+D83D, {stray}, {stray}")),
        (Encoding::UTF_8, b"\xF4\x90\x80\x80", format!("1 110000 is past U+10FFFF, {stray}, {stray}, {stray}")),
        (Encoding::UTF_8, b"\xF8\x88", format!("1 obsolete 5-byte form, {stray}")),
        (Encoding::UTF_8, b"\xFCa", "1 byte that starts no character, 1 a".into()),
        (
            Encoding::UTF_16LE,
            b"\x3D\xD8a\0\0\xDC!",
            "2 lone high surrogate D83D, 2 a, 2 lone low surrogate DC00, 1 half a code unit".into(),
        ),
        (Encoding::UTF_16BE, b"\xD8\x3D\xDC", "3 cut after 3 of 4 bytes".into()),
        (Encoding::UCS_2BE, b"\xD8\x3D\xDC\xA9", "2 encoded surrogate U+D83D, 2 encoded surrogate U+DCA9".into()),
        (Encoding::UTF_32BE, b"\0\x11\0\0\0", "4 110000 is past U+10FFFF, 1 only 1 of a code unit's 4 bytes".into()),
        (Encoding::WINDOWS_1252, b"\x80\x81", "1 €, 1 unassigned in this code page".into()),
        (
            Encoding::SHIFT_JIS,
            b"\x95\x5C\x95 \x95",
            "2 表, 1 lead byte that 20 cannot follow, 1  , 1 cut after 1 of 2 bytes".into(),
        ),
        (Encoding::JOHAB, b"\x88 \x84:\xFF", "1 lead byte that 20 cannot follow, 1  , 1 unassigned in this code page, 1 :, 1 byte that starts no character".into()),
        (Encoding::EUC_JIS_2004, b"\x8F\xB0\xA1\x8F\xA1", "3 unassigned in this code page, 2 cut after 2 of 3 bytes".into()),
        (Encoding::HZ, b"~x~{0\n", "1 invalid escape or shift sequence, 1 x, 2 shift, 1 lead byte that 0A cannot follow, 1 \n".into()),
        (Encoding::ISO_2022_JP, b"\x1B(x", "1 invalid escape or shift sequence, 1 (, 1 x".into()),
        (
            Encoding::UTF_7,
            b"+AQ-+AQZ-",
            "1 shift, 2 cut after 2 of 3 bytes, 1 shift, 1 shift, 3 invalid escape or shift sequence, 1 shift".into(),
        ),
    ] {
        assert_eq!(read(encoding, bytes), expected, "{encoding} {bytes:02X?}");
    }
}

#[test]
fn each_family_reads_its_own_forms() {
    for (encoding, bytes, expected) in [
        (Encoding::CESU_8, &b"\xED\xA0\xBD\xED\xB2\xA9"[..], "6 💩"),
        (Encoding::MUTF_8, b"\xC0\x80", "2 \0"),
        (Encoding::WTF_8, b"\xED\xA0\xBD\xF0\x9F\x92\xA9", "3 D83D, 4 💩"),
        (Encoding::BIG5, b"\x88\x62", "2 Ê\u{304}"),
        (Encoding::GB18030, b"\x94\x39\xDA\x33", "4 💩"),
        (Encoding::UTF_7, b"+ZeVnLIqe-+-", "1 shift, 3 日, 3 本, 2 語, 1 shift, 2 +"),
        (Encoding::ISO_2022_JP, b"\x1B(B\x1B$BF|\nK\\\x1B(B", "3 shift, 3 shift, 2 日, 1 \n, 2 本, 3 shift"),
        (Encoding::ISO_2022_KR, b"\x1B$)C\x0EGQ\nGQ", "4 shift, 1 shift, 2 한, 1 \n, 1 G, 1 Q"),
        (Encoding::HZ, b"~~~{9z~}~\na", "2 ~, 2 shift, 2 国, 2 shift, 2 shift, 1 a"),
        (Encoding::SHIFT_JIS_2004, b"\x82\xF5\\", "2 か\u{309A}, 1 \\"),
        (Encoding::IBM1047, b"\xAD\xBD", "1 [, 1 ]"),
    ] {
        assert_eq!(read(encoding, bytes), expected, "{encoding}");
    }
}

#[test]
fn writes_the_textbook_bytes() {
    for (encoding, text, bytes) in [
        (Encoding::UTF_16BE, "𦓻", &b"\xD8\x59\xDC\xFB"[..]),
        (Encoding::UTF_32LE, "ą", b"\x05\x01\0\0"),
        (Encoding::MUTF_8, "\0💩", b"\xC0\x80\xED\xA0\xBD\xED\xB2\xA9"),
        (Encoding::UTF_7, "Ćma 1+1 é.", b"+AQY-ma 1+-1 +AOk."),
        (Encoding::ISO_2022_JP, "a日", b"a\x1B$BF|\x1B(B"),
        (Encoding::EUC_JP, "é№", b"\x8F\xAB\xB1\x8F\xA2\xF1"),
        (Encoding::EUC_JP, "\u{301C}\u{2212}£\u{FF5E}", b"\xA1\xC1\xA1\xDD\xA1\xF2\x8F\xA2\xB7"),
        (Encoding::ISO_2022_JP, "\u{301C}", b"\x1B$B!A\x1B(B"),
        (Encoding::SHIFT_JIS, "\u{FF5E}\u{301C}", b"\x81\x60\x81\x60"),
        (Encoding::ISO_2022_JP, "ｱ№", b"\x1B(I1\x1B$B-b\x1B(B"),
        (Encoding::ISO_2022_KR, "한a", b"\x1B$)C\x0EGQ\x0Fa"),
        (Encoding::HZ, "国~", b"~{9z~}~~"),
        (Encoding::JOHAB, "한", b"\xD0\x65"),
        (Encoding::EUC_JIS_2004, "か\u{309A}かか𠂉", b"\xA4\xF7\xA4\xAB\xA4\xAB\x8F\xA1\xA1"),
        (Encoding::WINDOWS_1258, "Việt ở", b"Vi\xEA\xF2t \xF5\xD2"),
    ] {
        assert_eq!(encoding.encode(text).unwrap(), bytes, "{encoding}");
    }
    assert_eq!(Encoding::ISO_8859_1.encode("aą").unwrap_err().to_string(), "U+0105 ą is not in ISO-8859-1");
}

#[test]
fn no_encoder_substitutes_a_look_alike() {
    // These are other names of the same cell of a national standard.
    let is_twin = |char: &char| "〜‖−¢£¬—·・―".contains(*char);
    let text: String = ('\0'..='\u{FFFF}').chain('\u{1F4A9}'..='\u{1F4AF}').filter(|char| !is_twin(char)).collect();
    for encoding in Encoding::all().filter(|encoding| encoding.code_page().is_none()) {
        let mut encoder = encoding.encoder();
        let mut bytes = Vec::new();
        let mut fitting = String::new();
        let mut rest = &*text;
        while let Err(error) = encoder.encode(rest, &mut bytes) {
            fitting += &rest[..error.index];
            rest = &rest[error.index + error.char.len_utf8()..];
        }
        encoder.finish(&mut bytes);
        fitting += rest;
        let back = encoding.decode(&bytes).unwrap();
        assert_eq!(fitting.chars().zip(back.chars()).find(|(sent, got)| sent != got), None, "{encoding}");
        assert_eq!(fitting.len(), back.len(), "{encoding}");
    }
}

/// Returns every sequence of up to three bytes that is one unit of text in `encoding`, after `shift`.
fn all_sequences(encoding: Encoding, shift: &'static [u8]) -> impl Iterator<Item = (Vec<u8>, String)> {
    let pairs = (0x21..=0xFE).flat_map(|lead| (0x21..=0xFE).map(move |trail| vec![lead, trail]));
    let triples = pairs.clone().filter(|pair| pair[0] > 0xA0).map(|pair| [&[0x8F], &pair[..]].concat());
    let longer = pairs.chain(triples).take(if encoding.code_page().is_some() { 0 } else { usize::MAX });
    (0..=255).map(|byte| vec![byte]).chain(longer.step_by(test_size(11, 1))).filter_map(move |bytes| {
        let bytes = [shift, &bytes].concat();
        let text = encoding.decode(&bytes).ok().filter(|text| !text.is_empty())?;
        (encoding.units(&bytes).filter(|unit| unit.kind != UnitKind::Shift).count() == 1).then_some((bytes, text))
    })
}

#[test]
fn the_japanese_encodings_and_the_tables_write_all_that_they_read() {
    let shifts = [&b""[..], b"\x1B(I", b"\x1B(J", b"\x1B$B"].map(|shift| (Encoding::ISO_2022_JP, shift));
    let plain =
        [Encoding::SHIFT_JIS, Encoding::EUC_JP, Encoding::SHIFT_JIS_2004, Encoding::EUC_JIS_2004, Encoding::JOHAB];
    for (encoding, shift) in shifts.into_iter().chain(plain.map(|encoding| (encoding, &b""[..]))) {
        for (bytes, text) in all_sequences(encoding, shift) {
            assert_eq!(
                encoding.encode(&text).map(|it| encoding.decode(&it).unwrap()),
                Ok(text),
                "{encoding} {bytes:02X?}"
            );
        }
    }
}

/// Returns what glibc's iconv makes of `input`, leaving out what it cannot convert.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn iconv(from: &str, to: &str, input: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    std::process::Command::new("iconv").args(["-c", "-f", from, "-t", to]).arg(file.path()).output().unwrap().stdout
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn iconv_is_named_only_for_bytes_that_it_reads_and_writes_as_we_do() {
    let mut wrong = Vec::new();
    for encoding in Encoding::all().filter(|encoding| !encoding.is_unicode() && !encoding.has_shift_state()) {
        let (Some(name), line_end) = (encoding.name_in(Program::Iconv, b""), encoding.encode("\n").unwrap()) else {
            continue;
        };
        let is_claimed =
            |(bytes, text): &(Vec<u8>, String)| text != "\n" && encoding.name_in(Program::Iconv, bytes).is_some();
        let (bytes, texts): (Vec<_>, Vec<_>) = all_sequences(encoding, b"").filter(is_claimed).unzip();
        let read = iconv(name, "UTF-8", &bytes.join(&line_end[..]));
        let written = iconv("UTF-8", name, texts.join("\n").as_bytes());
        let theirs = read.split(|byte| *byte == b'\n').zip(written.split(|byte| *byte == line_end[0]));
        let differing = bytes
            .iter()
            .zip(&texts)
            .zip(theirs)
            .filter(|((bytes, text), theirs)| (text.as_bytes(), &bytes[..]) != *theirs);
        let differing =
            Vec::from_iter(differing.map(|((bytes, _), _)| format!("{:X}", ByteOrder::Big.read(bytes))).take(40));
        assert!(read.len() > texts.len(), "iconv lacks {name}");
        wrong.extend((!differing.is_empty()).then(|| format!("{encoding}: {}", differing.join(" "))));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn units_tile_the_input() {
    for_every_encoding(|encoding, bytes| {
        let mut end = 0;
        for unit in encoding.units(bytes) {
            assert!(unit.offset == end && (1..=MAX_UNIT_LEN).contains(&unit.len));
            end = unit.end();
        }
        assert_eq!(end, bytes.len() as u64);
    });
}

#[test]
fn a_step_on_a_prefix_waits_or_is_final() {
    for_every_encoding(|encoding, bytes| {
        for unit in encoding.units(bytes) {
            let rest = &bytes[unit.offset as usize..];
            for len in 0..=rest.len().min(MAX_UNIT_LEN) {
                match encoding.step(unit.state, &rest[..len], false) {
                    Some(step) => assert_eq!(step.at(unit.offset, unit.state), unit),
                    None => assert!(len < MAX_UNIT_LEN),
                }
            }
        }
    });
}

#[test]
fn the_bulk_path_agrees_with_stepping() {
    for_every_encoding(|encoding, bytes| {
        let mut text = String::new();
        let mut faults = Vec::new();
        encoding.decode_marking(&mut State::Initial, bytes, true, &mut text, |_, unit| faults.push(unit));
        assert_eq!(text, encoding.units(bytes).flat_map(|unit| unit.lossy_chars()).collect::<String>());
        assert_eq!(faults, encoding.units(bytes).filter(|unit| unit.fault().is_some()).collect::<Vec<_>>());
    });
}

/// Long enough for the vector code, and for every size of batch.
#[test]
fn long_texts_take_the_bulk_paths_to_the_same_result() {
    let alphabet = "plain text, żółć, Привет, 表ｶ丂許한, 💩 ";
    for encoding in Encoding::all() {
        let fitting: String = alphabet.chars().filter(|char| encoding.reads_back(*char)).collect();
        let text = [fitting.replace('💩', "").repeat(90), "\0".into(), fitting.repeat(20)].concat();
        let mut encoder = encoding.encoder();
        let mut one_by_one = Vec::new();
        text.chars().for_each(|char| encoder.encode(&char.to_string(), &mut one_by_one).unwrap());
        encoder.finish(&mut one_by_one);
        assert!(encoding.encode(&text).unwrap() == one_by_one, "{encoding}");
        if let Err(misfit) = encoding.encode(&format!("{text}\u{10FFFF}{text}")) {
            assert_eq!(misfit.index, text.len(), "{encoding}");
        }
        let middle = (one_by_one.len() / 2) & !3;
        let damaged = [&one_by_one[..middle], b"\x81\xDC\xDC\xFF", &one_by_one[middle..]].concat();
        let stepped: String = encoding.units(&damaged).flat_map(|unit| unit.lossy_chars()).collect();
        assert!(
            encoding.decode(&one_by_one).unwrap() == text && encoding.decode_lossy(&damaged) == stepped,
            "{encoding}"
        );
    }
}

#[test]
fn utf8_faults_split_as_the_standard_library_splits_them() {
    for_every_encoding(|_, bytes| assert_eq!(Encoding::UTF_8.decode_lossy(bytes), String::from_utf8_lossy(bytes)));
}

#[test]
fn plain_names_follow_the_bom() {
    assert_eq!(Encoding::UTF_16.resolve(b"\xFE\xFF"), Encoding::UTF_16BE);
    assert_eq!(Encoding::UTF_16.resolve(b"\xFF\xFE\0\0"), Encoding::UTF_16LE);
    assert_eq!(Encoding::UTF_32.resolve(b"a\0\0\0"), Encoding::UTF_32LE);
    assert_eq!(Encoding::UTF_16LE.resolve(b"\xFE\xFF"), Encoding::UTF_16LE);
    assert_eq!(Encoding::from_bom(b"\xFF\xFE\0\0"), Some((Encoding::UTF_32LE, 4)));
}
