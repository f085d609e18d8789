//! Tests of finding and repairing the text in Office, OpenDocument and EPUB files.

use std::io::Read;

use super::*;
use crate::format::container::candidates;

/// Builds a zip archive whose members are stored without compression.
fn archive(members: &[(&str, &str)]) -> Source {
    let mut bytes = Vec::new();
    let mut directory = Vec::new();
    for (name, content) in members {
        let len = (content.len() as u32).to_le_bytes();
        let crc = crc32fast::hash(content.as_bytes()).to_le_bytes();
        let name_len = (name.len() as u16).to_le_bytes();
        let header = [&[20, 0, 0, 0, 0, 0, 0, 0, 33, 0][..], &crc, &len, &len, &name_len, &[0, 0]].concat();
        let offset = (bytes.len() as u32).to_le_bytes();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &header, &[0; 10], &offset, name.as_bytes()].concat());
        bytes.extend([&b"PK\x03\x04"[..], &header, name.as_bytes(), content.as_bytes()].concat());
    }
    let count = (members.len() as u16).to_le_bytes();
    let sizes = [(directory.len() as u32).to_le_bytes(), (bytes.len() as u32).to_le_bytes()].concat();
    Source::from_bytes([&bytes[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, &sizes, &[0, 0]].concat())
}

fn try_open(name: &str, source: &Source) -> Result<Box<dyn Container>> {
    let opening = Opening { source, name, path: None, sidecar: None };
    let formats = candidates(&source.read(0..4096).unwrap(), name);
    formats.iter().find_map(|format| (format.open)(&opening).transpose()).unwrap()
}

/// Lists the values as "place: text", with a mark on those that are locked.
fn listed(name: &str, members: &[(&str, &str)]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut visit = |value: ContainerValue<'_>| {
        let mark = if value.locked.is_some() { " (locked)" } else { "" };
        lines.push(format!("{}: {}{mark}", value.place, String::from_utf8_lossy(value.bytes)));
        Ok(())
    };
    try_open(name, &archive(members)).unwrap().values(&mut visit).unwrap();
    lines
}

/// Replaces the value `old` with `new` in one edit, and returns the XML of the last member.
fn rewritten(name: &str, members: &[(&str, &str)], old: &str, new: &str) -> String {
    let source = archive(members);
    let document = try_open(name, &source).unwrap();
    let mut changes = ChangeLog::default();
    let change = NewValue { text: new.into(), bytes: new.into(), edits: vec![(0..old.len(), new.into())] };
    let mut visit = |value: ContainerValue<'_>| match value.bytes == old.as_bytes() {
        true => Ok(changes.push_value(value.id, &change)?),
        false => Ok(()),
    };
    document.values(&mut visit).unwrap();
    let mut bytes = Vec::new();
    assert_eq!(document.rebuild(&changes.finish().unwrap(), &mut bytes).unwrap().declined, []);

    let source = Source::from_bytes(bytes);
    let zip = Zip::open(&Opening { source: &source, name, path: None, sidecar: None }).unwrap().unwrap();
    let mut xml = String::new();
    let member = zip.member(members.last().unwrap().0).unwrap().unwrap();
    member.content.reader().unwrap().read_to_string(&mut xml).unwrap();
    xml
}

fn word_paragraph(runs: &[&str]) -> String {
    format!("<w:p>{}</w:p>", String::from_iter(runs.iter().map(|run| format!("<w:r><w:t>{run}</w:t></w:r>"))))
}

#[test]
fn repaired_characters_stay_in_their_runs() {
    let old = word_paragraph(&["GrÃ¼Ã", "Ÿe aus ", "MÃ¼nchen", " &amp; K&#195;&#182;ln"]);
    let new =
        rewritten("a.docx", &[("word/document.xml", &old)], "GrÃ¼ÃŸe aus MÃ¼nchen & KÃ¶ln", "Grüße aus München & Köln");
    assert_eq!(new, word_paragraph(&["Grüß", "e aus ", "München", " &amp; Köln"]));

    let old = word_paragraph(&["Ð´Ð°", "Ð½ÐµÑ‚"]);
    assert_eq!(
        rewritten("a.docx", &[("word/document.xml", &old)], "Ð´Ð°Ð½ÐµÑ‚", "данет"),
        word_paragraph(&["да", "нет"])
    );
}

#[test]
fn a_space_that_becomes_the_start_of_a_run_is_preserved() {
    let old = word_paragraph(&["cafÃ", "© noir"]);
    assert_eq!(
        rewritten("a.docx", &[("word/document.xml", &old)], "cafÃ© noir", "café noir"),
        r#"<w:p><w:r><w:t>café</w:t></w:r><w:r><w:t xml:space="preserve"> noir</w:t></w:r></w:p>"#
    );
}

#[test]
fn a_soft_hyphen_element_is_part_of_the_text() {
    let old = "<w:p><w:t>rÃ</w:t><w:softHyphen/><w:t>o gran</w:t><w:softHyphen/><w:t>de</w:t></w:p>";
    assert_eq!(
        rewritten("a.docx", &[("word/document.xml", old)], "rÃ\u{AD}o gran\u{AD}de", "río gran\u{AD}de"),
        "<w:p><w:t>rí</w:t><w:t>o gran</w:t><w:softHyphen/><w:t>de</w:t></w:p>"
    );
}

#[test]
fn field_codes_attributes_and_comments_are_not_text() {
    let xml = r#"<?xml version="1.0"?><w:p w:x="a>b"><!-- it's > --><w:instrText>LINK</w:instrText><w:t>one</w:t><w:br/>
        <w:t><![CDATA[<two>]]></w:t></w:p><w:p/><w:p><w:t>three</w:t></w:p>"#;
    assert_eq!(
        listed("a.docx", &[("word/document.xml", xml)]),
        ["paragraph 1: one", "paragraph 1: <two>", "paragraph 3: three"]
    );
}

const WORKBOOK: [(&str, &str); 4] = [
    ("xl/workbook.xml", r#"<sheets><sheet name="Towns" sheetId="7" r:id="r1"/></sheets>"#),
    ("xl/_rels/workbook.xml.rels", r#"<Relationship Id="r1" Target="worksheets/sheet9.xml"/>"#),
    (
        "xl/worksheets/sheet9.xml",
        r#"<row r="7"><c r="AB7" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>0</v></c></row>
        <row><c t="inlineStr"><is><t>Bonn</t></is></c><c><f>COUNTIF(AC:AC,"KÃ¶ln*")</f><v>1</v></c></row>"#,
    ),
    ("xl/sharedStrings.xml", "<sst><si><t>Ã_x0081_vila</t></si><si><r><t>KÃ¶</t></r><r><t>ln</t></r></si></sst>"),
];

#[test]
fn a_workbook_names_its_cells_and_locks_what_formulas_refer_to() {
    assert_eq!(
        listed("a.xlsx", &WORKBOOK),
        [
            "the name of sheet 1: Towns (locked)",
            "Towns!A8: Bonn",
            "Towns!AB7 and 1 more cell: Ã\u{81}vila",
            "Towns!AC7: KÃ¶ln (locked)"
        ]
    );
    assert!(rewritten("a.xlsx", &WORKBOOK, "Ã\u{81}vila", "Ávila").starts_with("<sst><si><t>Ávila</t></si><si><r>"));
}

#[test]
fn slides_are_numbered_in_the_order_of_the_presentation() {
    let members = [
        ("ppt/presentation.xml", r#"<p:sldId id="256" r:id="b"/><p:sldId id="257" r:id="a"/>"#),
        (
            "ppt/_rels/presentation.xml.rels",
            r#"<R Id="a" Target="slides/slide1.xml"/><R Id="b" Target="slides/slide2.xml"/>"#,
        ),
        ("ppt/slides/slide1.xml", "<a:p><a:r><a:t>Thanks</a:t></a:r></a:p>"),
    ];
    assert_eq!(listed("a.pptx", &members), ["slide 2, paragraph 1: Thanks"]);
}

#[test]
fn opendocument_counts_repeated_rows_and_columns() {
    let content = r#"<table:table table:name="S"><table:table-row table:number-rows-repeated="4"/><table:table-row>
        <table:table-cell table:number-columns-repeated="2"/><table:table-cell>
        <text:p>a<text:span>b</text:span><text:s/>c</text:p></table:table-cell></table:table-row></table:table>"#;
    let members = [("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", content)];
    assert_eq!(listed("", &members), ["the name of sheet 1: S (locked)", "S!C5: ab", "S!C5: c"]);
}

#[test]
fn an_epub_keeps_its_links_and_styles() {
    let page = "<style>p{}</style>\n<p>Un <a href='cafÃ©.xhtml'>caf&Atilde;&copy;</a></p>\n<p>noir</p>";
    let members = [("mimetype", "application/epub+zip"), ("a.xhtml", page)];
    assert_eq!(listed("", &members), ["a.xhtml, paragraph 1: Un cafÃ©", "a.xhtml, paragraph 2: noir"]);
    assert_eq!(rewritten("", &members, "Un cafÃ©", "Un café"), page.replace("&Atilde;&copy;", "é"));
}

#[test]
fn encrypted_and_truncated_documents_say_so() {
    let manifest = ("META-INF/manifest.xml", "<manifest:encryption-data/>");
    let encrypted = archive(&[("mimetype", "application/vnd.oasis.opendocument.text"), manifest]);
    assert_eq!(try_open("a.odt", &encrypted).err().unwrap().to_string(), "it is encrypted");

    let truncated = try_open("a.docx", &archive(&[("word/document.xml", "<w:p><w:t")])).unwrap();
    assert_eq!(truncated.values(&mut |_| Ok(())).unwrap_err().to_string(), "word/document.xml is truncated");
}
