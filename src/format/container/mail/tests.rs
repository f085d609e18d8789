//! Tests of listing and rewriting the parts and headers of mail messages and mailboxes.

use proptest::prelude::*;

use super::*;
use crate::format::container::testing::{open_bytes, plan, rebuilt, shown_values};
use crate::format::container::{ChangeLog, ContainerError, NewPart, candidates};
use crate::format::mail::HeaderText;

const HEAD: &str = "From: a@example.org\nSubject: note\n";

fn opened(message: &str) -> Box<dyn Container> {
    open_bytes(message.as_bytes(), None, None).unwrap()
}

fn parts(container: &dyn Container) -> Vec<Part> {
    let mut parts = Vec::new();
    let listed = container.parts(&mut |part| {
        parts.push(part);
        Ok(())
    });
    listed.unwrap();
    parts
}

/// Lists each part as `name=content`.
fn contents(message: &str) -> Vec<String> {
    let text = |part: &Part| std::io::read_to_string(part.content.reader().unwrap()).unwrap();
    parts(&*opened(message)).iter().map(|part| format!("{}={}", part.name, text(part))).collect()
}

/// Rebuilds a message with a new content and label for its first part.
fn with_first_part(message: &str, content: Option<&str>, label: Option<Encoding>) -> Result<String> {
    let container = opened(message);
    let mut log = ChangeLog::default();
    let new = NewPart { content: content.map(|text| Source::from_bytes(text.as_bytes())), label };
    log.push_part(parts(&*container)[0].id, &new)?;
    let mut out = Vec::new();
    container.rebuild(&log.finish()?, &mut out)?;
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn only_mail_is_taken_for_mail() {
    let format = |text: &str, name| candidates(text.as_bytes(), name).first().map(|format| format.name);
    assert_eq!(format(&format!("{HEAD}\nhi\n"), ""), Some("mail"));
    assert_eq!(format("Subject: x\n\nhi\n", "a.eml"), Some("mail"));
    assert_eq!(format(&format!("From a@example.org Tue Mar  3 10:00:00 2020\n{HEAD}\n"), ""), Some("mbox"));
    for text in [
        "Package: a\nMaintainer: b <b@example.org>\n\n",
        "From: here\nTo: there\n\n",
        "From here on\nNote: nothing\n",
        "From 0123abcd Mon Sep 17 00:00:00 2001\nFrom: a@example.org\nSubject: [PATCH]\n\n",
    ] {
        assert_eq!(format(text, "a.txt"), None, "{text}");
    }
}

#[test]
fn parts_are_found_at_any_depth_and_decoded() {
    let message = format!(
        "{HEAD}Content-Type: multipart/mixed; boundary=b\n\npreamble\n--b\n\
         Content-Type: multipart/alternative;\n boundary=\"b2\"\n\n--b2 \n\nplain\n--bx\n--b2\n\
         Content-Transfer-Encoding: Quoted-Printable\n\ncaf=C3= \n=A9\n--b2--\n--b\n\
         Content-Disposition: attachment; filename*1*=%A9.txt;\n filename*0*=utf-8'fr'th%C3\n\
         Content-Transfer-Encoding: base64\n\nYQ==\nYmM=\n"
    );
    for newline in ["\n", "\r\n"] {
        let expected = [format!("part 1.1=plain{newline}--bx"), "part 1.2=café".into(), "thé.txt=abc".into()];
        assert_eq!(contents(&message.replace('\n', newline)), expected);
    }
}

#[test]
fn header_texts_are_decoded_as_mail_programs_show_them() {
    let message = "From: \"M, =?latin1?q?J=F6rg?=\" <j@example.org>, k@example.org (=?utf-8?b?w4VzYQ==?=)\n\
        Subject: Re: =?utf-8?q?caf=C3?=\n =?UTF-8?Q?=A9_noir?= and =?koi8-r?b?xME=?=\n\n";
    let expected = [
        "From=M, Jörg",
        "From=<j@example.org> (locked)",
        "From=k@example.org (locked)",
        "From=Åsa",
        "Subject=Re: café noir and да",
    ];
    assert_eq!(shown_values(&*opened(message)), expected);
    let raw_in_word = open_bytes(b"From: =?iso-8859-1?Q?J\xF6rg_M?= <j@example.org>\nTo: b\n\n", None, None).unwrap();
    assert_eq!(shown_values(&*raw_in_word)[0], "From=Jörg M");
}

#[test]
fn a_changed_value_reads_back_and_the_rest_keeps_its_bytes() {
    let message = "From: \"x, y\"<a@example.org>\r\nSubject: Re: x today\r\nDate: Tue, 3 Mar\r\n\
        Content-Type: text/plain; name=\"=?utf-8?q?x?=\"; charset=utf-8\r\n\
        Content-Disposition: attachment; filename*0=x; size=1; filename*1=.txt\r\n\r\nbody x\r\n";
    for new in ["é", "a\"b; c,\r\nBcc: d", &"Größe ".repeat(30)] {
        let container = opened(message);
        let (bytes, _) = rebuilt(&*container, &plan(&*container, None, &[("x", new)]));
        let text = String::from_utf8(bytes).unwrap();
        let is_kept = |shown: &String| shown.ends_with("(locked)");
        let expected =
            shown_values(&*container).into_iter().map(|it| if is_kept(&it) { it } else { it.replace('x', new) });
        assert_eq!(shown_values(&*opened(&text)), Vec::from_iter(expected));
        assert!(text.is_ascii() && text.contains("size=1") && text.ends_with("\r\n\r\nbody x\r\n"), "{text}");
    }
}

#[test]
fn a_label_is_corrected_or_added() {
    for (old, new) in [
        (
            "Content-Type: text/plain; CHARSET=\"latin1\"; a=b\n",
            "Content-Type: text/plain; charset=KOI8-R; a=b\nMIME-Version: 1.0\n",
        ),
        (
            "MIME-Version: 1.0\nContent-Type: text/html\n",
            "MIME-Version: 1.0\nContent-Type: text/html; charset=KOI8-R\n",
        ),
        ("", "MIME-Version: 1.0\nContent-Type: text/plain; charset=KOI8-R\n"),
    ] {
        let relabelled = with_first_part(&format!("{HEAD}{old}\nhi\n"), None, "koi8-r".parse().ok());
        assert_eq!(relabelled.unwrap(), format!("{HEAD}{new}\nhi\n"));
    }
}

#[test]
fn a_body_keeps_its_transfer_encoding_and_its_length_stays_true() {
    let message = |encoding: &str, body: &str| {
        format!("{HEAD}Content-Length: {}\nContent-Transfer-Encoding: {encoding}\n\n{body}", body.len())
    };
    for (old, new) in [
        (message("base64", "eA==\n\n"), message("base64", "Y2Fmw6k=\n\n")),
        (message("quoted-printable", "x=\n"), message("quoted-printable", "caf=C3=A9=\n")),
        (message("7bit", "x"), message("8bit", "café")),
    ] {
        assert_eq!(with_first_part(&old, Some("café"), None).unwrap(), new);
    }
    let with_footer = with_first_part(&message("base64", "eA==\n-- \nA list\n"), Some("é"), None);
    assert!(matches!(with_footer, Err(ContainerError::Refused(_))));
}

#[test]
fn signed_parts_are_protected() {
    let signed = "Content-Type: multipart/signed; boundary=s\n\n--s\n\ntext\n--s\n\nsignature\n--s--\n";
    assert_eq!(opened(&format!("{HEAD}{signed}")).protection(), Some(Protection::Signed));
    let forwarded = opened(&format!("{HEAD}Content-Type: multipart/mixed; boundary=b\n\n--b\n{signed}--b--\n"));
    assert!(matches!(parts(&*forwarded)[..], [Part { kind: PartKind::Unchecked(Unchecked::Signed), .. }]));
}

#[test]
fn a_mailbox_is_split_only_at_its_separators() {
    let separator = "From a@example.org Tue Mar  3 10:00:00 2020\n";
    let first = format!("{HEAD}\nFrom here on\n{}", "filler\n".repeat(3_000));
    let mailbox = format!("{separator}{first}\n{separator}{HEAD}\nb\n");
    assert!(contents(&mailbox) == [format!("message 1={first}"), format!("message 2={HEAD}\nb\n")]);
    assert_eq!(with_first_part(&mailbox, Some("To: b\n\nc\n"), None).unwrap(), mailbox.replace(&first, "To: b\n\nc\n"));
}

#[test]
fn the_limits_give_an_error() {
    let nested =
        String::from_iter((0..40).map(|n| format!("Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n")));
    for message in [format!("{HEAD}{nested}"), format!("{HEAD}{}", "X: y\n".repeat(220_000))] {
        let listed = open_bytes(message.as_bytes(), None, None).and_then(|container| container.parts(&mut |_| Ok(())));
        assert!(listed.unwrap_err().to_string().contains("which is the limit"));
    }
}

proptest! {
    #![proptest_config(crate::codec::encoding::samples::seeded(1000))]
    #[test]
    fn any_subject_reads_back(words in prop::collection::vec(prop::sample::select(vec!["Re:", " ", " ", "é", "=?", "?=", "\n", "\t", "a-long-plain-word"]), 1..30)) {
        let text = words.concat();
        let written = HeaderText::encode(&text, "\n");
        prop_assert!(written.is_ascii() && written.lines().all(|line| line.len() <= 76 && !line.trim().is_empty()), "{written}");
        prop_assert_eq!(String::from_utf8(HeaderText::decode(written.trim().as_bytes()).bytes).unwrap(), text);
    }
}
