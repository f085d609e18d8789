//! What the unit at an offset is, and the worked steps from its bytes to its code point.

mod faults;
mod forms;
mod numbers;

use std::io;

pub(crate) use numbers::{Number, numbers};

use crate::encoding::{ByteRole, Encoding, MAX_UNIT_LEN, Unit, UnitKind};
use crate::text::notation::{counted, hex};
use crate::text::{Cluster, Text, Window};
use crate::unicode::{Facts, label};

/// What a part of a step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Byte(ByteRole),
    Marker,
    Result,
    Aside,
}

/// One labelled line of an explanation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub label: &'static str,
    pub parts: Vec<(String, Tone)>,
}

impl Step {
    fn new(label: &'static str) -> Self {
        Self { label, parts: Vec::new() }
    }

    fn then(mut self, text: impl Into<String>, tone: Tone) -> Self {
        self.parts.push((text.into(), tone));
        self
    }

    fn plain(self, text: impl Into<String>) -> Self {
        self.then(text, Tone::Plain)
    }

    fn result(self, text: impl Into<String>) -> Self {
        self.then(text, Tone::Result)
    }

    fn aside(self, text: impl Into<String>) -> Self {
        self.then(text, Tone::Aside)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Explanation {
    /// `U+1F4A9 PILE OF POO`, or what is there in place of a character.
    pub title: String,
    pub is_fault: bool,
    /// Category, plane, block, script, direction and width.
    pub facts: Vec<String>,
    pub steps: Vec<Step>,
}

/// `None` past the end.
pub(crate) fn explain(text: &Text, offset: u64) -> io::Result<Option<Explanation>> {
    let reach = MAX_UNIT_LEN as u64;
    let window = text.window(offset.saturating_sub(reach)..offset + reach)?;
    let Some(unit) = window.index_at(offset).map(|index| window.units[index]) else { return Ok(None) };
    let (encoding, bytes) = (window.encoding, window.bytes(unit.span()));
    let untitled = |title: &str, steps| Explanation { title: title.into(), is_fault: false, facts: Vec::new(), steps };
    Ok(Some(match unit.kind {
        UnitKind::Malformed(_) => faults::explain(&window, &unit),
        UnitKind::Shift => untitled("Shift sequence", forms::shift_steps(encoding, &unit, bytes)),
        UnitKind::Skipped => {
            let why = format!("decoding starts at byte {}, so this one is left out", text.origin());
            untitled("Before the origin", vec![Step::new("origin").plain(why)])
        }
        _ => explain_char(&window, &unit, text.cluster_at(offset)?),
    }))
}

fn explain_char(window: &Window, unit: &Unit, cluster: Option<Cluster>) -> Explanation {
    let names: Vec<_> =
        unit.code_points().map(|code_point| format!("U+{code_point:04X} {}", label(code_point))).collect();
    let facts = Facts(unit.code_points().next().unwrap_or_default());
    let mut steps = Vec::from_iter(remark(window.encoding, unit));
    steps.extend(forms::char_steps(window.encoding, unit, window.bytes(unit.span())));
    steps.extend(cluster.as_ref().and_then(cluster_step));
    steps.extend(elsewhere(window.encoding, &String::from_iter(unit.chars())));
    Explanation {
        title: names.join(" + ") + if unit.is_bom() { " (the BOM)" } else { "" },
        is_fault: false,
        facts: vec![
            format!("{} ({})", facts.category_name(), facts.category_code()),
            facts.plane().to_string(),
            facts.block_name(),
            format!("{} script", facts.script_name()),
            format!("{} ({})", facts.direction_name(), facts.direction_code()),
            facts.width_name().into(),
        ],
        steps,
    }
}

/// For the characters that are about encoding itself.
fn remark(encoding: Encoding, unit: &Unit) -> Option<Step> {
    let (label, words) = match (unit.kind, encoding.byte_order()) {
        (_, Some(order)) if unit.is_bom() => {
            ("BOM", format!("reads as FEFF, not FFFE, so the text is {}", order.name()))
        }
        _ if unit.is_bom() => ("BOM", format!("only a signature: {encoding} has no byte order")),
        (UnitKind::Char('\u{FEFF}'), _) => ("BOM", "not at the start, so it is an invisible character".into()),
        (UnitKind::Char('\u{FFFE}'), Some(_)) => {
            ("BOM", "a BOM with its bytes swapped: the byte order is wrong".into())
        }
        (UnitKind::Char('\u{FFFD}'), _) => {
            ("stored", "valid here: an earlier decoder wrote it over bytes that it lost".into())
        }
        (UnitKind::Surrogate(_), _) => ("surrogate", "it has no partner, which WTF-8 allows and UTF-8 does not".into()),
        _ => return None,
    };
    Some(Step::new(label).plain(words))
}

fn cluster_step(cluster: &Cluster) -> Option<Step> {
    const LISTED: usize = 5;
    let count = cluster.text.chars().count();
    let listed: Vec<_> = cluster.text.chars().take(LISTED).map(|char| format!("{:04X}", u32::from(char))).collect();
    let sizes = format!(
        "  {}{}, {}",
        if cluster.cut { "over " } else { "" },
        counted(count as u64, "code point"),
        counted(cluster.span.end - cluster.span.start, "byte")
    );
    let members = format!(" = {}{}", listed.join(" "), if count > LISTED { " …" } else { "" });
    (count > 1).then(|| Step::new("cluster").result(&cluster.text).plain(members).aside(sizes))
}

/// Its bytes in the Unicode forms that the input is not in.
fn elsewhere(encoding: Encoding, text: &str) -> Option<Step> {
    let utf16 = if encoding == Encoding::UTF_16BE { Encoding::UTF_16LE } else { Encoding::UTF_16BE };
    let utf32 = if encoding == Encoding::UTF_32BE { Encoding::UTF_32LE } else { Encoding::UTF_32BE };
    let first = if encoding == Encoding::UTF_8 { Encoding::UTF_16LE } else { Encoding::UTF_8 };
    let mut step = Step::new("elsewhere");
    for form in [first, utf16, utf32] {
        let gap = if step.parts.is_empty() { "" } else { "  " };
        step = step.aside(format!("{gap}{form} ")).plain(hex(&form.encode(text).ok()?));
    }
    (!text.is_empty()).then_some(step)
}

/// The bare text, as it is copied.
impl std::fmt::Display for Explanation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "{}", self.title)?;
        if !self.facts.is_empty() {
            writeln!(out, "{}", self.facts.join(" · "))?;
        }
        self.steps.iter().try_for_each(|step| {
            writeln!(out, "{}: {}", step.label, step.parts.iter().map(|(text, _)| text.as_str()).collect::<String>())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    #[test]
    fn explains_each_family() {
        let cases: [(Encoding, &[u8], u64); 20] = [
            (Encoding::UTF_8, b"\xC4\x85", 1),
            (Encoding::UTF_8, "👩‍👧".as_bytes(), 0),
            (Encoding::UTF_8, b"\xEF\xBB\xBF", 0),
            (Encoding::UTF_8, b"\xE0\x80\xAF", 2),
            (Encoding::UTF_8, b"\xE2\x82a", 0),
            (Encoding::UTF_8, b"\xED\xA0\xBD", 0),
            (Encoding::UTF_8, b"a\x85", 1),
            (Encoding::CESU_8, b"\xED\xA0\xBD\xED\xB2\xA9", 0),
            (Encoding::UTF_16LE, b"\x3D\xD8\xA9\xDC", 3),
            (Encoding::UTF_16BE, b"\xFF\xFE", 0),
            (Encoding::UTF_16LE, b"\0\xDC", 0),
            (Encoding::UTF_32LE, b"\x05\x01\0\0", 0),
            (Encoding::ISO_8859_2, b"\xA3", 0),
            (Encoding::WINDOWS_1252, b"\x81", 0),
            (Encoding::SHIFT_JIS, b"\x95\x5C", 1),
            (Encoding::GB18030, b"\x94\x39\xDA\x33", 0),
            (Encoding::ISO_2022_JP, b"\x1B$BF|", 0),
            (Encoding::ISO_2022_JP, b"\x1B$BF|", 4),
            (Encoding::UTF_7, b"+ZeVnLA-", 0),
            (Encoding::UTF_7, b"+ZeVnLA-", 4),
        ];
        let explained = cases.map(|(encoding, bytes, offset)| {
            let explanation = explain(&Text::new(Source::from_bytes(bytes), encoding, 0), offset).unwrap().unwrap();
            format!("{encoding} {} at {offset}\n{explanation}", hex(bytes))
        });
        insta::assert_snapshot!(explained.join("\n"));
    }
}
