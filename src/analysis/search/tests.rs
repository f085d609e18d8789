//! Tests of parsing search patterns and finding their matches.

use std::cell::Cell;

use super::*;
use crate::codec::encoding::Unit;
use crate::codec::encoding::samples::{Paged, for_every_encoding};
use crate::codec::source::Source;

fn query(typed: &str) -> Query {
    Query::parse(typed, None).unwrap()
}

fn text_of(bytes: &[u8], encoding: Encoding) -> Text {
    Text::new(Source::from_bytes(bytes), encoding, 0)
}

fn collecting(matches: &mut Vec<Match>) -> impl Listener {
    |event: SearchEvent<'_>| {
        if let SearchEvent::Found(found, _) = event {
            matches.push(found);
        }
        ControlFlow::Continue(())
    }
}

fn all(query: &Query, text: &Text) -> Vec<Match> {
    let mut matches = Vec::new();
    query.scan(text, collecting(&mut matches)).unwrap();
    matches
}

fn starts(typed: &str, bytes: &[u8], encoding: Encoding) -> Vec<u64> {
    all(&query(typed), &text_of(bytes, encoding)).iter().map(|found| found.span.start).collect()
}

/// Returns the spans at which `len` characters pass `fits`, found unit by unit.
fn naive(units: &[Unit], len: usize, fits: impl Fn(&str) -> bool) -> Vec<Range<u64>> {
    let at = |index: usize| {
        units[index].chars().next()?;
        let rest = units[index..].iter().take_while(|unit| unit.fault().is_none());
        let (text, ends): (String, Vec<u64>) =
            rest.flat_map(|unit| unit.chars().map(|char| (char, unit.end()))).take(len).unzip();
        (ends.len() == len && fits(&text)).then(|| units[index].offset..ends[len - 1])
    };
    (0..units.len()).filter_map(at).collect()
}

/// Returns every way of searching finds the matches of a whole scan, which are returned.
fn consistent_spans(query: &Query, bytes: &[u8], encoding: Encoding) -> Vec<Range<u64>> {
    let text = text_of(bytes, encoding);
    let len = bytes.len() as u64;
    let matches = all(query, &text);
    let mut streamed = Vec::new();
    let reader = Paged(bytes, 1 + bytes.len() % 5);
    if query.ignores_encoding() {
        query.scan_bytes(reader, encoding, collecting(&mut streamed)).unwrap();
    } else {
        query.scan_chunks(Chunks::new(reader, encoding), collecting(&mut streamed)).unwrap();
    }
    assert_eq!(streamed, matches, "{query}");
    let outcome = |found: Option<&Match>| found.cloned().map_or(SearchOutcome::NotFound, SearchOutcome::Found);
    let cut = len / 2;
    let (before, after) = matches.split_at(matches.partition_point(|found| found.span.start < cut));
    assert_eq!(query.first(&text, cut..len, |_| true).unwrap(), outcome(after.first()), "{query}");
    assert_eq!(query.last(&text, 0..cut, |_| true).unwrap(), outcome(before.last()), "{query}");
    // Highlighting does not follow a match through any number of escapes.
    let is_compact = |found: &&Match| found.span.end - found.span.start <= (query.max_steps() * MAX_UNIT_LEN) as u64;
    let overlapping = matches.iter().filter(|found| found.span.start < cut + 3 && found.span.end > cut);
    let highlighted = query.within(&text, cut..cut + 3).unwrap();
    assert!(highlighted.iter().filter(is_compact).eq(overlapping.filter(is_compact)), "{query}");
    matches.into_iter().map(|found| found.span).collect()
}

#[test]
fn text_and_classes_are_found_where_a_naive_search_finds_them() {
    let [non_ascii, malformed, either_case] = ["is:non-ascii", "is:malformed", "i:z"].map(query);
    for_every_encoding(|encoding, bytes| {
        let units: Vec<_> = encoding.units(bytes).collect();
        let spans = |query: &Query| consistent_spans(query, bytes, encoding);
        let chars = units.iter().skip(units.len() / 3).flat_map(Unit::lossy_chars);
        let wanted: String = chars.take(1 + bytes.len() % 3).collect();
        if !wanted.is_empty() {
            let expected = naive(&units, wanted.chars().count(), |text| text == wanted);
            assert_eq!(spans(&query(&format!("text:{wanted}"))), expected, "{wanted:?}");
        }
        match bytes.len() % 4 {
            0 => assert_eq!(spans(&either_case), naive(&units, 1, |text| matches!(text, "z" | "Z"))),
            1 => {
                assert!(spans(&malformed).into_iter().eq(units.iter().filter(|u| u.fault().is_some()).map(Unit::span)))
            }
            _ => assert_eq!(spans(&non_ascii), naive(&units, 1, |text| !text.is_ascii())),
        }
    });
}

#[test]
fn bytes_are_found_where_a_naive_search_finds_them() {
    let [anywhere, exact_run, no_run] = ["any:表", "hex:?? 80", "hex:?0 ?? 8?"].map(query);
    for_every_encoding(|encoding, bytes| {
        let spans = |query: &Query| consistent_spans(query, bytes, encoding);
        let naive = |len: usize, fits: fn(&[u8]) -> bool| -> Vec<_> {
            (0..).zip(bytes.windows(len)).filter(|(_, bytes)| fits(bytes)).map(|(at, _)| at..at + len as u64).collect()
        };
        match bytes.len() % 3 {
            0 => assert_eq!(spans(&exact_run), naive(2, |bytes| bytes[1] == 0x80)),
            1 => assert_eq!(spans(&no_run), naive(3, |bytes| bytes[0] & 0xF == 0 && bytes[2] >> 4 == 8)),
            _ => {
                let found: Vec<_> = spans(&anywhere).iter().map(|span| span.start).collect();
                assert!(starts("表", bytes, encoding).iter().all(|start| found.contains(start)));
            }
        }
    });
}

#[test]
fn a_match_never_starts_inside_a_character() {
    assert_eq!(starts("\\", b"\x95\x5C\x5C", Encoding::SHIFT_JIS), [2]);
    assert_eq!(starts("a", b"\0a\0\x01a\0", Encoding::UTF_16LE), [4]);
    assert_eq!(starts("F|", b"\x1B$BF|\x1B(BF|", Encoding::ISO_2022_JP), [8]);
    assert_eq!(starts("U+FFFD", b"\xFF\xEF\xBF\xBD", Encoding::CESU_8), [1]);
    let shifted = Text::new(Source::from_bytes(&b"a\0\0a\0"[..]), Encoding::UTF_16LE, 1);
    assert_eq!(all(&query("a"), &shifted), [Match { span: 3..5, encoding: None }]);
}

#[test]
fn a_character_is_found_under_each_of_its_bytes() {
    let toy = Encoding::from_table("toy", "0x01 0x41\n0x03 0x43\n0x04 0x43\n").unwrap();
    assert_eq!(starts("AC", &[1, 3, 1, 4], toy), [0, 2]);
    assert_eq!(starts("≒", b"\x81\xE0\x87\x90", Encoding::SHIFT_JIS), [0, 2]);
}

#[test]
fn each_form_finds_what_it_says() {
    let text = "aŻ żσς—Ж💩\u{200B}K$";
    for (typed, description, expected) in [
        ("i:ż", "the text \"ż\" in either case", "Żż"),
        ("i:ΣΣ", "the text \"ΣΣ\" in either case", "σ"),
        ("i:k", "the text \"k\" in either case", "K"),
        ("u+1f4a9", "U+1F4A9 💩 (PILE OF POO)", "💩"),
        ("U+61 U+17B", "U+0061 U+017B", "a"),
        ("U+0370..U+04FF", "a character from U+0370 to U+04FF", "σςЖ"),
        ("name:zwsp", "U+200B ZWSP (ZERO WIDTH SPACE)", "\u{200B}"),
        ("name:sigma small", "a character with \"sigma small\" in its name", "σς"),
        ("is:four-byte", "a character of four bytes in UTF-8", "💩"),
        ("is:cyrillic", "a character of the Cyrillic script", "Ж"),
        ("is:Lu", "a character of the category Uppercase Letter", "ŻЖK"),
        ("is:symbol", "a character of the category Symbol", "💩$"),
        ("is:latin extended-a", "a character of the block Latin Extended-A", "Żż"),
        ("hex:0xc5,B?", "the bytes C5 B?", "Żż"),
        ("http://x", "the text \"http://x\"", ""),
    ] {
        let found = starts(typed, text.as_bytes(), Encoding::UTF_8);
        let firsts: String = found.iter().filter_map(|start| text[*start as usize..].chars().next()).collect();
        assert_eq!((query(typed).to_string().as_str(), firsts.as_str()), (description, expected));
    }
    assert!(SYNTAX.iter().all(|(example, _)| Query::parse(example, None).is_ok()));
}

#[test]
fn a_mistake_is_named() {
    for (typed, message) in [
        ("", "nothing to search for"),
        ("any:", "any: needs text after it"),
        ("hex:C4 8g", "'g' at column 9 is not a hex digit"),
        ("hex:C4 ?", "'?' at column 8 needs two hex digits for each byte"),
        ("U+110000", "U+110000 is past U+10FFFF"),
        ("U+D83D", "U+D83D is a surrogate, not a character; is:malformed finds lone ones"),
        ("U+42..U+41", "the range ends at U+0041, before its start"),
        ("u+v", "\"u+v\" is not a code point like U+0105; to search for it as text, put text: before it"),
        ("name:--", "no character has \"--\" in its name"),
        ("is:\x1Bx", "\"␛x\" is not a script, a category, a block or one of non-ascii, "),
    ] {
        let error = Query::parse(typed, None).unwrap_err().0;
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn any_encoding_names_the_one_that_matched() {
    let found = |typed: &str, bytes: &[u8], current| -> Vec<_> {
        all(&query(typed), &text_of(bytes, current))
            .iter()
            .map(|found| (found.span.start, found.encoding.unwrap()))
            .collect()
    };
    for (text, wanted, encoding, start) in [
        ("xabcx", "abc", Encoding::UTF_16LE, 2),
        ("xabcx", "abc", Encoding::UTF_32BE, 4),
        ("xabcx", "abc", Encoding::IBM037, 1),
        ("Да, мир", "мир", Encoding::KOI8_R, 4),
        ("今日本語", "日本", Encoding::SHIFT_JIS, 2),
        ("今日本語", "日本", Encoding::ISO_2022_JP, 5),
        ("今日本語", "日本", Encoding::UTF_7, 4),
    ] {
        let bytes = encoding.encode(text).unwrap();
        assert_eq!(found(&format!("any:{wanted}"), &bytes, Encoding::UTF_8), [(start, encoding)]);
    }
    assert_eq!(found("any:ab", b"\xFFa\0b\0", Encoding::UTF_8), [(1, Encoding::UTF_16LE)]);
    assert_eq!(found("any:ab", b"ab", Encoding::IBM437), [(0, Encoding::IBM437)]);
    assert_eq!(found("any:été", "e\u{301}te\u{301}".as_bytes(), Encoding::UTF_8), [(0, Encoding::UTF_8)]);
    assert_eq!(found("any:日", b"plain F| and ZeU", Encoding::UTF_8), []);
}

#[test]
fn a_long_search_crosses_blocks_reports_progress_and_can_be_cancelled() {
    let mut bytes = vec![b'.'; 400_000];
    bytes[131_070..131_076].copy_from_slice(b"needle");
    let expected = SearchOutcome::Found(Match { span: 131_070..131_076, encoding: None });
    for encoding in [Encoding::UTF_8, Encoding::SHIFT_JIS] {
        let text = text_of(&bytes, encoding);
        let needle = query("needle");
        let reached = Cell::new(0);
        assert_eq!(needle.first(&text, 0..u64::MAX, |_| true).unwrap(), expected);
        assert_eq!(needle.last(&text, 0..u64::MAX, |_| true).unwrap(), expected);
        let until_half = |offset| reached.replace(offset) <= offset && offset < 200_000;
        assert_eq!(needle.first(&text, 131_071..u64::MAX, until_half).unwrap(), SearchOutcome::Cancelled);
        assert!((200_000..400_000).contains(&reached.get()));
        assert_eq!(needle.last(&text, 0..u64::MAX, |_| false).unwrap(), SearchOutcome::Cancelled);
    }
}

#[test]
fn an_expression_matches_across_reads_in_any_encoding() {
    let text = format!("a żółw 42\r\n{}żuk 07 żółw\n\nend", "x".repeat(5000));
    for (typed, expected) in
        [(r"ż\w+ \d{2}", &["żółw 42", "żuk 07"][..]), (r"\w$", &["2", "w", "d"]), (r"w\s+e|q*", &["w\n\ne"])]
    {
        let query = Query::of_expression(typed).unwrap();
        for encoding in [Encoding::UTF_8, Encoding::UTF_16BE, Encoding::WINDOWS_1250, Encoding::GB18030] {
            let bytes = encoding.encode(&text).unwrap();
            let spans = consistent_spans(&query, &bytes, encoding).into_iter();
            let found = spans.map(|span| encoding.decode_lossy(&bytes[span.start as usize..span.end as usize]));
            assert_eq!(Vec::from_iter(found), expected, "{typed} in {encoding}");
        }
    }
}

#[test]
fn a_bad_expression_gets_its_place_and_cause() {
    let message = |typed| Query::of_expression(typed).unwrap_err().0;
    assert_eq!(message("żó(w"), "at column 3, `(w`: unclosed group");
    assert_eq!(message(r"(\w{999}){999}"), "the pattern is too large; use smaller counts");
}

#[test]
fn text_is_found_inside_a_phrase() {
    let game = Encoding::from_table_file("game", "01=the \n02=end").unwrap();
    assert_eq!(all(&query("e e"), &text_of(&[2, 1, 2], game)), [Match { span: 1..3, encoding: None }]);
}
