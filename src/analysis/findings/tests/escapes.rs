//! Tests of the findings about text that was left escaped, such as `%C3%A9`.

use super::*;

#[test]
fn percent_encoding() {
    finds(
        Kind::Escaped,
        &[
            ("caf%C3%A9%20au%20lait.txt", "%C3%A9%20au%20", "café au lait.txt"),
            ("my%20r%C3%A9sum%C3%A9.pdf", "%20r%C3%A9sum%C3%A9", "my résumé.pdf"),
            ("https://a.org/%D0%B4%D0%B0%2F%20x?q=%e6%97%a5", "%D0%B4%D0%B0%2F%20", "https://a.org/да%2F%20x?q=日"),
            ("next=K%25C3%25B6ln", "%25C3%25B6", "next=Köln"),
            ("name=M%FCller", "%FC", "name=Müller"),
            ("q=%EF%F0%E8%E2%E5%F2", "%EF%F0%E8%E2%E5%F2", "q=привет"),
            ("%D0%B4%D0%B0%D1", "%D0%B4%D0%B0%D1", "да%D1"),
            ("caf%C3%83%C2%A9", "%C3%83%C2%A9", "café"),
            ("%u017C%u00F3", "%u017C%u00F3", "żó"),
        ],
    );
}

#[test]
fn mail() {
    finds(
        Kind::Escaped,
        &[
            (
                "Gr=C3=BC=C3=\r\n=9Fe aus M=\r\nainz =3D ok\r\n",
                "=C3=BC=C3=\r\n=9Fe aus M=\r\nainz =3D",
                "Grüße aus Mainz = ok\r\n",
            ),
            (
                "FN;ENCODING=QUOTED-PRINTABLE;CHARSET=ISO-8859-2:Micha=B3",
                "=B3",
                "FN;ENCODING=QUOTED-PRINTABLE;CHARSET=ISO-8859-2:Michał",
            ),
            (
                "Subject: =?UTF-8?Q?Gr=C3=BC?=\n =?utf-8?B?w59l?= x",
                "=?UTF-8?Q?Gr=C3=BC?=\n =?utf-8?B?w59l?=",
                "Subject: Grüße x",
            ),
            ("=?iso-8859-1?q?caf=E9_noir?=", "=?iso-8859-1?q?caf=E9_noir?=", "café noir"),
        ],
    );
}

#[test]
fn code_points_and_references() {
    finds(
        Kind::Escaped,
        &[
            (r#"{"a":"\u017c\u00f3\u0142w \ud83d\udc22"}"#, r"\u017c\u00f3\u0142w \ud83d\udc22", r#"{"a":"żółw 🐢"}"#),
            (r#""\u0022\u00e9\u0020\u000a\u005c""#, r"\u0022\u00e9\u0020\u000a\u005c", r#""\u0022é \u000a\u005c""#),
            (
                r#"s = "M\u00c3\u00bcnchen it\u00e2\u20ac\u2122s""#,
                r"\u00c3\u00bcnchen it\u00e2\u20ac\u2122",
                r#"s = "München it’s""#,
            ),
            (r"cut \ud83d", r"\ud83d", ""),
            (
                "<b>&#1076;&#x430; &#60; &amp; it&#146;s</b>",
                "&#1076;&#x430; &#60; &amp; it&#146;",
                "<b>да &#60; &amp; it’s</b>",
            ),
            ("&#55357;&#56832;", "&#55357;&#56832;", "😀"),
            ("caf&Atilde;&copy;", "&Atilde;&copy;", "café"),
            ("caf&#195;&#169;", "&#195;&#169;", "café"),
        ],
    );
}

#[test]
fn byte_escapes() {
    finds(
        Kind::Escaped,
        &[
            (r"1,b'K\xc3\xb8benhavn',2", r"b'K\xc3\xb8benhavn'", "1,København,2"),
            (r#"b"l'\xc3\xa9t\xc3\xa9""#, r#"b"l'\xc3\xa9t\xc3\xa9""#, "l'été"),
            (r"b'M\xfcnchen'", r"b'M\xfcnchen'", "München"),
            (r#""GET /\xD0\xB4\xD0\xB0""#, r"\xD0\xB4\xD0\xB0", r#""GET /да""#),
            (r#"modified: "r\303\251sum\303\251.md""#, r"\303\251sum\303\251", r#"modified: "résumé.md""#),
        ],
    );
}

#[test]
fn what_only_looks_escaped_or_is_better_so() {
    is_quiet_on(&[
        "a%20b%2Fc 100%EA 50%discount %DATE% %CD% %defaults% %d%c %02f",
        "color=FF0000 id=AB key=E9x sum=C3 x=12",
        r#""\u003cb\u003e \u200b \ufeff \u00a0 \\u00e9 C:\users\x""#,
        "&#39; &#x27; &#160; &amp; &eacute; &Auml;",
        r#"b'\x89PNG\r\n' b'\xff\xfe' b"\xC3\xA9" '\u{e9}' \2 \377"#,
    ]);
}

#[test]
fn quoted_printable_around_iso_2022_jp() {
    finds(Kind::Escaped, &[("a =1B$BF|K=\n\\$=3D=1B(B b", "=1B$BF|K=\n\\$=3D=1B(B", "a 日本そ b")]);
    is_quiet_on(&["x=1B$B and y=1B"]);
}

#[test]
fn encoded_words_are_found_on_the_line_that_hides_a_letter() {
    let header = "Subject: =?utf-8?q?Re=3A_?=\n =?utf-8?q?caf=C3=A9?=\n";
    assert_eq!(Vec::from_iter(of_kind(Kind::Escaped, header).iter().map(Finding::line)), [1, 2]);
    assert_eq!(crate::analysis::repair::fix(header.as_bytes(), None, &[Kind::Escaped]), "Subject: Re: café\n");
}
