//! Tests of splitting CSV, JSON, XML, SQL and mail into values.

use super::*;

/// Splits `text` into values, giving it to the splitter in pieces that end at `cuts`.
fn split(syntax: Syntax, text: &str, cuts: &[usize], fields: &[&str]) -> Result<Vec<Value>, SyntaxError> {
    let mut splitter = Splitter::new(syntax, text.as_bytes(), &fields.iter().map(|name| (*name).to_owned()).collect());
    let mut all = Vec::new();
    let mut values = Vec::new();
    let mut start = 0;
    for &end in cuts.iter().chain([&text.len()]) {
        splitter.split(&text.as_bytes()[start..end], end == text.len(), &mut values)?;
        all.extend(values.drain(..).map(|it| Value { range: it.range.start + start..it.range.end + start, ..it }));
        start = end;
    }
    Ok(all)
}

fn outside_ascii(syntax: Syntax, text: &str) -> Vec<(&str, ValueField)> {
    let values = split(syntax, text, &[], &[]).unwrap();
    values.into_iter().map(|value| (&text[value.range], value.field)).filter(|(text, _)| !text.is_ascii()).collect()
}

const SAMPLES: [(Syntax, &str); 6] = [
    (Syntax::Json, "{\"a\": \"é\\\"1\", \"b\": [\"ü\"]}\n{\"a\": \"é2\"}\n"),
    (Syntax::Csv, "Prices\r\n\r\na;b;c\r\n\"é\"\"1\";ü;1\r\né2;;2\r\n"),
    (Syntax::Xml, "<?xml version=\"1.0\"?>\n<r><a>é&quot;1</a>\n<b c='ü'/><a>é2</a></r>\n"),
    (Syntax::Html, "<!DOCTYPE html>\n<html><p>é&quot;1<img alt='ü'>\n<p>é2</html>\n"),
    (Syntax::Sql, "INSERT INTO t VALUES ('é''1', 'ü'),\n('é2', NULL);\n"),
    (Syntax::Mail, "From: a@example.org\nSubject: é\"1\nTo: ü <b@example.org>\nSubject: é2\n\nbody\n"),
];

#[test]
fn the_first_records_tell_the_syntax() {
    for (syntax, text) in SAMPLES {
        assert_eq!(Syntax::of_start(text.as_bytes()), syntax);
        assert_eq!(Syntax::of_start(format!("\u{FEFF}{text}").as_bytes()), syntax);
    }
    for text in [
        "Well, yes, perhaps.\nNo, not today, thanks.\n",
        "[section]\nkey = 1\n",
        "/*! lib v1 */\nrun();\n",
        "a < b\n",
        "select the best\n",
    ] {
        assert_eq!(Syntax::of_start(text.as_bytes()), Syntax::Text, "{text}");
    }
    assert_eq!(Syntax::of_path(Path::new("EXPORT.CSV")), Some(Syntax::Csv));
}

#[test]
fn like_values_share_a_field() {
    for (syntax, text) in SAMPLES {
        let [(first, one), (second, other), (third, again)] = outside_ascii(syntax, text)[..] else {
            panic!("{syntax}")
        };
        assert!(first.trim().starts_with('é') && first.trim().ends_with('1'), "{syntax}: {first}");
        assert!(second.contains('ü') && third.trim() == "é2", "{syntax}");
        assert!(one == again && one != other, "{syntax}");
    }
}

#[test]
fn pieces_that_end_with_lines_give_the_same_values() {
    for (syntax, text) in SAMPLES {
        let cuts = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at + 1).filter(|end| *end < text.len()));
        let letters = |cuts: &[usize]| {
            let values = split(syntax, text, cuts, &[]).unwrap();
            Vec::from_iter(
                values.into_iter().filter(|it| !text[it.range.clone()].is_ascii()).map(|it| (it.field, it.quoting)),
            )
        };
        assert_eq!(letters(&cuts), letters(&[]), "{syntax}");
    }
}

#[test]
fn a_cell_that_a_piece_cuts_is_not_whole() {
    let values = split(Syntax::Csv, "a,b\n1,long", &[8], &[]).unwrap();
    let is_whole = |value: &Value| matches!(value.quoting, Quoting::Bare { is_whole: true, .. });
    assert_eq!(Vec::from_iter(values.iter().map(is_whole)), [true, true, true, false, false]);
}

#[test]
fn a_column_is_picked_by_its_title_or_its_number() {
    let text = SAMPLES[1].1;
    for name in ["b", "B", "2"] {
        let values = split(Syntax::Csv, text, &[], &[name]).unwrap();
        let picked = values.iter().filter(|value| value.is_picked).map(|value| &text[value.range.clone()]);
        assert_eq!(Vec::from_iter(picked.filter(|cell| !cell.is_ascii())), ["ü"]);
    }
}

#[test]
fn what_does_not_parse_is_told() {
    for (syntax, text) in [
        (Syntax::Json, "{\"a\": \"open}"),
        (Syntax::Csv, "a,b\n1,\"open\n"),
        (Syntax::Sql, "INSERT INTO t VALUES ('open);"),
    ] {
        assert!(split(syntax, text, &[], &[]).is_err(), "{syntax}");
    }
}

#[test]
fn a_replacement_is_spelled_as_its_value_is() {
    for (quoting, source, text, spelled) in [
        (Quoting::Json, "\\u00C3\\u00A9", "é", Some("\\u00E9")),
        (Quoting::Json, "x", "😀\"\\\n", Some("😀\\\"\\\\\\n")),
        (Quoting::Doubled(b'\''), "x", "l'été", Some("l''été")),
        (Quoting::Backslashed(b'\''), "x", "'\\", Some("\\'\\\\")),
        (Quoting::Markup(b'"'), "x", "<\"&", Some("&lt;&#34;&amp;")),
        (Quoting::Markup(b'<'), "x", "\u{1}", None),
        (Quoting::Bare { delimiter: b';', is_whole: true }, "x", "a;b", None),
        (Quoting::Unknown, "x", "a\"", None),
    ] {
        assert_eq!(quoting.spelled(text, source).as_deref(), spelled, "{quoting:?}");
    }
}
