//! Tests of checking and repairing the parts and values of containers.

use std::io::Write;

use super::budget::Budget;
use super::*;
use crate::analysis::findings::Scope;
use crate::analysis::repair::Plan;
use crate::codec::source::Source;
use crate::format::container::limits::Limit;
use crate::format::container::{
    ChangeLog, Changes, Container, ContainerError, ContainerValue, Correction, DeclaredEncoding, NewPart, Rebuilt,
    Result,
};

fn gzipped(text: &[u8]) -> Source {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    Source::from_bytes(encoder.finish().unwrap())
}

fn opened(source: &Source) -> OpenContainer {
    OpenContainer::open(source, "a.gz", None).unwrap().unwrap()
}

/// A table of one column, whose writer always gives the bytes of another text.
struct Column {
    cells: Vec<Vec<u8>>,
    declared: DeclaredEncoding,
    max_len: Option<usize>,
}

impl Container for Column {
    fn values(&self, visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        let value = |id, bytes| ContainerValue {
            max_len: self.max_len,
            ..ContainerValue::new(id, "cell", &"a cell", bytes, &self.declared)
        };
        (0..).zip(&self.cells).try_for_each(|(id, bytes)| visit(value(id, bytes)))
    }

    fn rebuild(&self, _: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        out.write_all(gzipped(b"something else").as_bytes().unwrap())?;
        Ok(Rebuilt::default())
    }
}

/// Each cell is a text and the encoding that it is stored in.
fn column(declared: &str, correction: Correction, max_len: Option<usize>, cells: &[(&str, &str)]) -> OpenContainer {
    let encoding = |name: &str| name.parse::<Encoding>().unwrap();
    let cells = cells.iter().map(|(text, name)| encoding(name).encode(text).unwrap()).collect();
    let declared = DeclaredEncoding { encoding: encoding(declared), correction, ..DeclaredEncoding::UTF_8 };
    let mut container = opened(&gzipped(b""));
    container.container = Box::new(Column { cells, declared, max_len });
    container
}

/// Returns the name of the new label, and what becomes of each value with findings: its new text, or the obstacle.
fn judged(container: &OpenContainer) -> (Option<&'static str>, Vec<(u64, String)>) {
    let values = ValueReader::new(container, &PartOptions::default()).unwrap();
    let mut results = Vec::new();
    let outcome = values.judge(container, &Scope::default(), &Plan::default(), &mut |value| {
        results.extend(value.repair.map(|new| new.text).or(value.obstacle.map(String::from)).map(|it| (value.id, it)));
        Ok(())
    });
    (outcome.unwrap().label.map(Encoding::name), results)
}

#[test]
fn a_value_that_is_right_as_declared_survives_a_pool_that_is_not() {
    let cells =
        [("Летний вечер у реки", "cp1251"), ("Françoise Müller", "latin1"), ("Дорога домой через поле", "cp1251")];
    let (_, results) = judged(&column("latin1", Correction::Rewrite, None, &cells));
    assert_eq!(results, [(0, cells[0].0.into()), (2, cells[2].0.into())]);
}

#[test]
fn a_legacy_value_that_is_valid_utf8_by_chance_follows_its_pool() {
    let cells = ["项目文档和会议记录", "目录", "使用说明书"].map(|text| (text, "gbk"));
    let (_, results) = judged(&column("cp437", Correction::Rewrite, None, &cells));
    assert_eq!(Vec::from_iter(results.iter().map(|(_, text)| text.as_str())), cells.map(|(text, _)| text));
}

#[test]
fn a_lone_value_that_may_be_utf8_by_chance_is_not_rewritten() {
    assert_eq!(judged(&column("cp437", Correction::Rewrite, None, &[("目录.txt", "gbk")])).1, []);
    for text in ["表.txt", "é.txt", "да.txt", "5 €"] {
        assert_eq!(judged(&column("cp437", Correction::Rewrite, None, &[(text, "utf-8")])).1, [(0, text.into())]);
    }
}

#[test]
fn a_false_label_is_corrected_in_place_of_the_values() {
    let cells = ["Молоко топлёное", "Хлеб ржаной", "Сахар"].map(|text| (text, "koi8-r"));
    assert_eq!(judged(&column("cp1252", Correction::Relabel, None, &cells)), (Some("KOI8-R"), Vec::new()));
    assert_eq!(judged(&column("koi8-r", Correction::Relabel, None, &cells)), (None, Vec::new()));
}

#[test]
fn a_label_stays_if_a_new_one_would_spoil_other_values() {
    let cells = [("Köln am Rhein", "utf-8"), ("Düsseldorf", "utf-8"), ("Nürnberg", "cp1252")];
    assert_eq!(judged(&column("cp1252", Correction::Relabel, None, &cells)).0, None);
}

#[test]
fn quotes_backslashes_and_line_ends_do_not_shift_a_repair() {
    let cells = [("\"a\\b\"\r\nGrÃ¼ÃŸe aus KÃ¶ln\n/", "utf-8")];
    let (_, results) = judged(&column("utf-8", Correction::Rewrite, None, &cells));
    assert_eq!(results, [(0, "\"a\\b\"\r\nGrüße aus Köln\n/".into())]);
}

#[test]
fn a_value_never_outgrows_its_field() {
    let cells = [("Северный ветер", "cp1251"), ("Летний вечер у самой реки", "cp1251")];
    let (_, results) = judged(&column("latin1", Correction::Rewrite, Some(30), &cells));
    assert_eq!(results, [(0, cells[0].0.into()), (1, "the repaired text would not fit its field".into())]);
}

#[test]
fn a_result_that_does_not_read_back_is_refused() {
    let mut log = ChangeLog::default();
    log.push_part(0, &NewPart { content: Some(Source::from_bytes(*b"new")), label: None }).unwrap();
    let changes = log.finish().unwrap();
    assert!(opened(&gzipped(b"old")).rebuilt(&changes).is_ok());
    let faulty = column("utf-8", Correction::Rewrite, None, &[("a", "utf-8")]);
    assert!(matches!(faulty.rebuilt(&changes), Err(ContainerError::Unverified(_))));
}

#[test]
fn expansion_past_the_budget_is_an_error() {
    let mut container = opened(&gzipped(&b"a line\n".repeat(20_000)));
    container.file.budget = Budget::of_bytes(10_000);
    let error = walk(&container, &PartOptions::default(), true, &mut |_| Ok(()), &mut |_, _| Ok(())).unwrap_err();
    assert!(matches!(error.cause(), ContainerError::Limit(Limit::Expansion)), "{error}");
}
