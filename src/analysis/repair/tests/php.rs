//! Tests that the lengths in PHP's serialized strings stay correct after a repair.

use crate::analysis::repair::fix;
use crate::codec::encoding::Encoding;

fn serialized(text: &str) -> String {
    format!("s:{}:\"{text}\";", text.len())
}

#[test]
fn in_every_syntax_around_them() {
    let wrappers: [fn(&str) -> String; 11] = [
        |php| format!("a:1:{{i:0;{php}}}\n"),
        |php| format!("-- MySQL dump\nINSERT INTO `t` VALUES (1,'{}');\n", php.replace('"', "\\\"")),
        |php| format!("id,value,end\n1,\"{}\",x\n2,b,x\n", php.replace('"', "\"\"")),
        |php| format!("{}\n", serde_json::json!({ "value": php })),
        |php| format!("<a>{}</a>", php.replace('&', "&amp;").replace('"', "&quot;")),
        |php| format!("<a>{}</a>", php.replace('&', "&amp;")),
        |php| {
            format!("-- PostgreSQL\nCOPY t (a) FROM stdin;\n{}\n\\.\n", php.replace('\\', "\\\\").replace('\n', "\\n"))
        },
        |php| {
            let escaped = php.replace('\'', "''").replace('\n', "\\n");
            format!("PRAGMA foreign_keys=OFF;\nINSERT INTO t VALUES(replace('{escaped}','\\n',char(10)));\n")
        },
        |php| format!("C:3:\"Box\":{}:{{{php}}}", php.len()),
        |php| serde_json::json!([serde_json::json!([php]).to_string()]).to_string(),
        |php| serialized(&format!("a:1:{{i:0;{php}}}")),
    ];
    for wrap in wrappers {
        let [bad, good] = ["cafÃ© \"crÃ¨me\"\n& {x}", "café \"crème\"\n& {x}"].map(|text| wrap(&serialized(text)));
        assert_eq!(fix(bad.as_bytes(), None, &[]), good);
    }
}

#[test]
fn the_name_of_a_class_has_a_length_too() {
    assert_eq!(fix("O:11:\"GrÃ¶ÃŸe\":0:{}".as_bytes(), None, &[]), "O:7:\"Größe\":0:{}");
}

#[test]
fn a_custom_record_may_span_pieces() {
    let record = |line: &str| {
        let data = serialized(line).repeat(9_000);
        format!("C:3:\"Box\":{}:{{{data}}}", data.len())
    };
    assert!(fix(record("cafÃ© crÃ¨me\n").as_bytes(), None, &[]) == record("café crème\n"));
}

#[test]
fn into_utf8() {
    assert_eq!(fix(b"s:9:\"Gr\xFC\xDFe dir\";", Some(Encoding::WINDOWS_1252), &[]), serialized("Grüße dir"));
}

#[test]
fn across_pieces() {
    let [bad, good] =
        ["cafÃ© crÃ¨me\n", "café crème\n"].map(|line| serialized(&line.repeat(20_000)) + &serialized(line));
    assert!(fix(bad.as_bytes(), None, &[]) == good);
}

#[test]
fn a_length_that_was_false_is_not_touched() {
    // The dump was garbled after it was serialized, so the repair makes the length true again.
    assert_eq!(fix("s:12:\"cafÃ© crÃ¨me\";".as_bytes(), None, &[]), serialized("café crème"));
}
