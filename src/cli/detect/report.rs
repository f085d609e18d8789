//! Formats a detection for people: a one-line verdict, or a report with the candidates and the evidence.

use crate::analysis::detect::{Basis, Candidate, Declaration, Detection};
use crate::cli::common::WIDTH;
use crate::view::{Line, Marks, Role};
use unicode_segmentation::UnicodeSegmentation;

const INDENT: usize = 2;

/// Unlikely candidates are shown only up to this many rows.
const USUAL_ROWS: usize = 3;

const LIKELY: f64 = 0.01;

const DOUBTFUL: f64 = 0.7;

const BAR_WIDTH: usize = 5;

const EQUIVALENTS_NAMED: usize = 3;

pub(super) fn verdict(detection: &Detection) -> Line {
    let best = &detection.candidates[0];
    if detection.is_binary {
        return Line::of("binary", Role::Warning);
    }
    if detection.is_tie {
        let names: Vec<_> = detection.leaders().iter().map(|candidate| candidate.encoding.name()).collect();
        return Line::of(names.join(" or "), Role::Key).then("  a tie", Role::Warning);
    }
    let language = best.language.map(|language| format!(" · looks like {language}")).unwrap_or_default();
    let how = match detection.basis {
        _ if detection.is_ascii => "plain ASCII".into(),
        Basis::Bom => "from its BOM".into(),
        Basis::Structure => "from its structure".into(),
        Basis::Declaration => "as declared".into(),
        Basis::Statistics if detection.lacks_backing => format!("a doubtful guess{language}"),
        Basis::Statistics if detection.follows_neighbours => "a guess, as the files near it".into(),
        Basis::Statistics => format!("a guess, {} sure{language}", percentage(best.confidence)),
    };
    let look = if best.confidence < DOUBTFUL || detection.lacks_backing { Role::Warning } else { Role::Faint };
    let alias =
        if best.portable_name == best.encoding.name() { String::new() } else { format!(" ({})", best.portable_name) };
    Line::of(best.encoding.name(), Role::Key).then(alias, Role::Plain).then(format!("  {how}"), look)
}

pub(super) fn heading(name: &str) -> Line {
    Line::of(name, Role::Strong).then(": ", Role::Plain)
}

fn percentage(confidence: f64) -> String {
    match confidence * 100.0 {
        ..1.0 => "<1%".into(),
        percent => format!("{:.0}%", percent.min(99.0)),
    }
}

pub(super) fn report(name: &str, detection: &Detection) -> Vec<Line> {
    let heading = heading(name);
    let verdict = verdict(detection);
    // A path stays whole, so that it can be copied.
    let mut lines = match heading.width() + verdict.width() {
        ..=WIDTH => vec![heading.followed_by(verdict)],
        _ => [vec![heading], Line::plain(" ".repeat(INDENT)).followed_by(verdict).wrapped(WIDTH, INDENT)].concat(),
    };
    let is_shown = |(rank, candidate): &(usize, &Candidate)| *rank < USUAL_ROWS || candidate.confidence >= LIKELY;
    let shown: Vec<_> = detection.candidates.iter().enumerate().take_while(is_shown).map(|(_, it)| it).collect();
    match shown[..] {
        [only] if detection.is_binary || only.preview.is_empty() => {}
        [only] => lines.push(label("text").then(&only.preview, Role::Plain).cut(WIDTH)),
        _ => lines.extend(table(&shown, detection.leaders().len())),
    }
    let mut add = |name: &str, text: &str, role: Role| {
        let label = label(name);
        let indent = label.width();
        lines.extend(label.then(text, role).wrapped(WIDTH, indent));
    };
    add("why", &detection.evidence, Role::Plain);
    let equivalents: Vec<_> = detection.candidates[0].equivalents.iter().map(|encoding| encoding.name()).collect();
    if !equivalents.is_empty() {
        let (named, others) = equivalents.split_at(equivalents.len().min(EQUIVALENTS_NAMED));
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        add("also", &format!("the same text in {}{more}", named.join(", ")), Role::Plain);
    }
    if detection.is_tie {
        add("note", "the bytes cannot settle it: pick the one that reads correctly, with -e", Role::Plain);
    }
    if detection.is_mixed && !detection.is_binary {
        let advice = "`mojiscope check` shows where, and `mojiscope fix` makes all of it UTF-8";
        add("note", &format!("not all of it is {}: {advice}", detection.encoding()), Role::Warning);
    }
    if let Some(Declaration { form, name, span, is_contradicted, encoding, .. }) = &detection.declaration {
        let says = format!("the {form} says {name} at byte {}", span.start);
        if *is_contradicted {
            add("note", &format!("{says}, but the bytes contradict it"), Role::Warning);
        } else if encoding.is_none() {
            add("note", &format!("{says}, which is not an encoding that mojiscope knows"), Role::Warning);
        }
    }
    if detection.is_sampled && !detection.is_binary && detection.basis != Basis::Bom {
        add("note", "this is based on a sample; `mojiscope check` reads every byte", Role::Faint);
    }
    lines
}

fn label(name: &str) -> Line {
    Line::of(format!("{:INDENT$}{name:6}", ""), Role::Faint)
}

/// Returns a row for each candidate, and highlights the characters in which its preview differs from the best one's.
fn table(candidates: &[&Candidate], leaders: usize) -> Vec<Line> {
    let name_width = candidates.iter().map(|candidate| candidate.encoding.name().len()).max().unwrap_or_default();
    let row = |(rank, candidate): (usize, &&Candidate)| {
        let filled = (candidate.confidence * BAR_WIDTH as f64).round() as usize;
        let is_leader = rank < leaders;
        let mut line = Line::plain(" ".repeat(INDENT))
            .then("█".repeat(filled), if leaders > 1 { Role::Warning } else { Role::Good })
            .then("░".repeat(BAR_WIDTH - filled), Role::Faint)
            .then(
                format!(" {:>3}  ", percentage(candidate.confidence)),
                if is_leader { Role::Plain } else { Role::Faint },
            )
            .then(
                format!("{:name_width$}  ", candidate.encoding.name()),
                if is_leader { Role::Key } else { Role::Plain },
            );
        let other = &candidates[usize::from(rank == 0)].preview;
        for cluster in candidate.preview.graphemes(true) {
            let differs = !cluster.is_ascii() && !other.contains(cluster);
            line.push(cluster, if differs { Role::Strong.with(Marks::STRESS) } else { Role::Plain.into() });
        }
        line.cut(WIDTH)
    };
    candidates.iter().enumerate().map(row).collect()
}
