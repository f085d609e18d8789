//! Tests of repairing and converting a text, and of the rules that refuse to replace it.

use super::verify::{RewriteVerifier, Tolerance};
use super::*;
use crate::analysis::convert::{Bom, ConvertOptions, OnError};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::format::syntax::Syntax;

const GERMAN: &str = "Die Größe der Übung ist für Müller schön, außerdem grüßt er täglich die Käufer in Köln";

fn encoding(name: &str) -> Encoding {
    name.parse().unwrap()
}

/// Converts `text` from `from` as the content of the file `name`. Returns the new text, or the refusal.
fn converted(name: &str, text: &str, from: &str, to: &str) -> Result<String, String> {
    let input = Input::Seekable(Source::from_bytes(encoding(from).encode(text).unwrap()));
    let text = TextInput::open(name.into(), input, Some(encoding(from)), Default::default()).unwrap().with_path(name);
    let options = ConvertOptions { target: encoding(to), bom: Bom::Auto, on_error: OnError::Fail, line_end: None };
    let request = ConvertRequest { options, mode: Mode::Replace(Overrides::default()) };
    let mut bytes = Vec::new();
    let outcome =
        convert(text, &request, &mut |part| std::io::Write::write_all(&mut bytes, part.new), &mut |_| {}).unwrap();
    outcome.refusal.map_or_else(|| Ok(encoding(to).resolve(&bytes).decode(&bytes).unwrap()), |it| Err(it.to_string()))
}

#[test]
fn every_label_follows_the_text() {
    let filler = "a { color: red }\n".repeat(5000);
    let templates = [
        ("a.xml", "<?xml version='1.0' encoding='NAME'?><a>TEXT</a>".to_owned()),
        ("a.jsp", "<%@ page pageEncoding='NAME' contentType='text/html;charset=NAME' %><meta charset=NAME>TEXT".into()),
        ("a.html", format!("<html><style>{filler}</style><META CHARSET=\"NAME\"><p>TEXT")),
        (
            "a.po",
            "msgid \"\"\nmsgstr \"\"\n\"Content-Type: text/plain; charset=NAME\\n\"\n\nmsgid \"a\"\nmsgstr \"TEXT\"\n"
                .into(),
        ),
        ("a.py", "# coding: NAME\nprint('TEXT')\n".into()),
    ];
    for (name, template) in templates {
        let text = |label: &str| template.replace("NAME", label).replace("TEXT", GERMAN);
        for (from, to) in [("ISO-8859-15", "UTF-8"), ("UTF-8", "ISO-8859-15")] {
            assert!(converted(name, &text(from), from, to) == Ok(text(to)), "{name} to {to}");
        }
    }
}

#[test]
fn each_sign_refuses_a_conversion_and_is_named() {
    let records = String::from_iter(["Müller", "Schröder", "Weiß", "Meier"].map(|name| format!("{name:12}0042\n")));
    let cases = [
        ("a.vcf", format!("BEGIN:VCARD\nNOTE;charset=ISO-8859-1:{GERMAN}\n"), "line 2 names its old encoding"),
        ("a.aff", format!("SET ISO8859-1\n# {GERMAN}\n"), "SET line would still say"),
        ("a.ps1", format!("echo '{GERMAN}'\n"), "PowerShell would misread"),
        ("print", format!("%!PS\n({GERMAN}) show\n"), "PostScript"),
        ("a.txt", records, "fixed-width"),
        ("a.c,v", format!("head\t1.1;\n@{GERMAN}@\n"), "RCS"),
        ("dump", format!("SVN-fs-dump-format-version: 2\n\n{GERMAN}\n"), "Subversion"),
        ("fix", format!("--- a\n+++ b\n@@ -1 +1 @@\n-a\n+{GERMAN}\n"), "patch"),
    ];
    for (name, text, reason) in cases {
        let refusal = converted(name, &text, "cp1252", "utf-8").unwrap_err();
        assert!(refusal.contains(reason), "{name}: {refusal}");
    }
    for (name, text) in [("a.xml", "<a>Köln</a>"), ("a.json", "[\"Köln\"]"), ("a.py", "x = 'Köln'\n")] {
        assert!(converted(name, text, "utf-8", "latin1").unwrap_err().contains("would misread"), "{name}");
    }
    assert!(converted("run", "#!/bin/sh\necho Köln\n", "utf-8", "utf-8-sig").is_err());
}

#[test]
fn what_only_resembles_a_sign_is_converted() {
    let cases = [
        ("a.txt", format!("{GERMAN}\n").repeat(5)),
        ("a.md", format!("{GERMAN}\n\n--- a\n+++ b\n@@ -1 +1 @@\n")),
        ("a.md", "| Köln    | 1 |\n| München | 2 |\n| Bonn    | 3 |\n| Ulm     | 4 |\n".into()),
        ("a.txt", format!("The charset KOI8-R is for Russian.\n{GERMAN}\n")),
        ("a.csv", "name,city\nMüller,Köln\n".into()),
    ];
    for (name, text) in cases {
        assert_eq!(converted(name, &text, "cp1252", "utf-8"), Ok(text));
    }
}

#[test]
fn verification_rejects_another_structure_other_characters_and_new_faults() {
    let failure = |syntax, old: &str, new: &[u8]| {
        let mut verifier =
            RewriteVerifier::new(Some(syntax), old, Encoding::UTF_8, Encoding::UTF_8).comparing_characters();
        old.as_bytes().chunks(3).for_each(|piece| verifier.push_old(piece));
        new.chunks(2).for_each(|piece| verifier.push_new(piece));
        verifier.finish(Tolerance::default()).failure.map(|refusal| refusal.to_string())
    };
    assert_eq!(failure(Syntax::Csv, "a,b\n1,é\n", "a,b\r\n1,\"é\"\r\n".as_bytes()), None);
    assert!(failure(Syntax::Csv, "a,b\n1,é\n", "a,b\n1,é\n2,3\n".as_bytes()).unwrap().contains("records"));
    assert!(failure(Syntax::Text, "café", "cafè".as_bytes()).unwrap().contains("same text"));
    assert!(failure(Syntax::Text, "café", b"caf\xC3").unwrap().contains("not valid UTF-8"));
}
