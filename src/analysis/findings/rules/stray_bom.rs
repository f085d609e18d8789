//! The finding `stray-bom`: a byte order mark (U+FEFF) after the start of a text, as when two files were joined.

use super::bom::BOM;
use super::cursor::{TextCursor, is_line_end};
use super::{Explanation, Problem, Rule, RuleContext};
use crate::analysis::findings::kind::{Descriptor, RepairPolicy};
use crate::analysis::findings::{Advice, Finding, Kind, Severity};

pub(in crate::analysis::findings) const KIND: Descriptor =
    Descriptor::new("stray-bom", Severity::Error, RepairPolicy::ByDefault, "U+FEFF after the start")
        .found_by(Rule::of(|char| char == BOM, look));

#[derive(Debug)]
struct StrayBom;

/// Reports the run of BOMs at `place`, and returns where it ends.
fn look(place: TextCursor<'_>, context: &mut RuleContext<'_>) -> usize {
    let run = place.run(|char| char == BOM);
    // The header of an XMP packet must have one, from which readers tell its encoding.
    if place.before().trim_end_matches(['"', '\'']).ends_with("<?xpacket begin=") {
        return run.end;
    }
    let is_sure = starts_joined_file(place, place.moved_to(run.end).char());
    context.problems.push(Problem { is_sure, ..Problem::with_remedy(run.clone(), StrayBom, "") });
    run.end
}

/// Whether another file can have begun here. Code that strips BOMs, and tables of characters, hold one on purpose.
fn starts_joined_file(place: TextCursor<'_>, next: Option<char>) -> bool {
    let line = place.text[place.around(|char| !is_line_end(char)).start..place.at].trim_start_matches([' ', '\t', BOM]);
    let is_quoted = ['"', '`'].iter().any(|quote| line.matches(*quote).count() % 2 == 1) || line.ends_with('\'');
    match line.chars().next_back() {
        None => true,
        // A program that took the BOM for text has quoted it with the first word.
        Some('"' | '\'') if is_quoted => next.is_some_and(char::is_alphanumeric),
        Some(last) => {
            !is_quoted && (last.is_ascii_alphanumeric() || ";,})>.\"\t".contains(last) || line.ends_with("*/"))
        }
    }
}

impl Explanation for StrayBom {
    fn kind(&self) -> Kind {
        Kind::StrayBom
    }

    fn headline(&self, _: &Finding) -> String {
        "U+FEFF, a byte order mark, after the start".into()
    }

    fn advice(&self, finding: &Finding) -> Advice {
        match finding.is_sure() {
            true => Advice::new(
                "Typical of joined or included files. It cannot be seen, but is now part of the text.",
                "`fix` removes it.",
            ),
            false => Advice::new(
                "It cannot be seen, but here it may be intended, as in code that strips BOMs.",
                "`fix --unsure` removes it.",
            ),
        }
    }
}
