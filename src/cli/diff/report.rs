//! Formats the report of `diff`: the verdict, and then each group of differences with the command that repairs it.

use crate::analysis::detect::{Basis, Detection};
use crate::analysis::diff::{DiffCause, DiffRemedy, DiffSummary, DifferenceGroup, Garbling, NAMES};
use crate::cli::common::WIDTH;
use crate::cli::common::args::Origin;
use crate::codec::text::notation::{counted, grouped, size};
use crate::view::difference::{place_lines, role_of};
use crate::view::{Line, Role};

const INDENT: usize = 4;
/// How many lines describe the chains other than the likeliest.
const MAX_OTHER_CHAINS: usize = 2;

pub(super) fn lines(summary: &DiffSummary, origins: [Origin<'_>; 2], detections: [Option<&Detection>; 2]) -> Vec<Line> {
    let role = if summary.total() == 0 { Role::Good } else { Role::Strong };
    let mut lines = vec![Line::of(summary.verdict(), role)];
    if summary.outcome.is_same_bytes {
        return lines;
    }
    for (which, origin) in origins.into_iter().enumerate() {
        let is_guess = detections[which].is_some_and(|it| it.basis == Basis::Statistics);
        let reading = match summary.outcome.encodings[which] {
            Some(encoding) if !summary.is_binary() => format!("{encoding}{}", if is_guess { ", a guess" } else { "" }),
            _ => "compared as bytes".into(),
        };
        let facts = format!(" · {} · {reading}", size(summary.outcome.lens[which]));
        lines.push(
            Line::of(format!("  {} ", NAMES[which]), Role::Strong)
                .then(origin.name(), Role::Plain)
                .then(facts, Role::Faint),
        );
    }
    let (stored, others): (Vec<_>, Vec<_>) = summary.groups.iter().partition(|group| group.first.cause.is_storage());
    lines.extend((!stored.is_empty()).then(Line::new));
    lines.extend(stored.into_iter().flat_map(|group| storage(summary, group)));
    lines.extend(summary.storage_remedy().map(|remedy| command(&remedy, origins)));
    for group in others {
        lines.push(Line::new());
        lines.extend(entry(group, origins));
    }
    let hidden = Vec::from_iter(
        summary
            .counts
            .iter()
            .filter(|(.., hidden)| *hidden > 0)
            .map(|(code, _, hidden)| format!("{} {code}", grouped(*hidden))),
    );
    if !hidden.is_empty() {
        lines.extend([
            Line::new(),
            Line::of(format!("Not shown: {}. --json lists all.", hidden.join(", ")), Role::Faint),
        ]);
    }
    lines
}

fn headline(group: &DifferenceGroup, remark: &str) -> Vec<Line> {
    let cause = &group.first.cause;
    Line::of(cause.code(), role_of(cause))
        .then(format!(": {}", group.first.message()), Role::Plain)
        .then(remark, Role::Faint)
        .wrapped(WIDTH, 2)
}

fn storage(summary: &DiffSummary, group: &DifferenceGroup) -> Vec<Line> {
    let cause = &group.first.cause;
    let place = &group.first.places[0];
    let count =
        summary.outcome.storage.iter().filter(|(known, _)| known.code() == cause.code()).map(|(_, count)| count).sum();
    let remark = match cause {
        DiffCause::LineEnds(_) | DiffCause::StrayBytes(..) if count > 1 => {
            format!(" · {}, from line {}", counted(count, "place"), place.line)
        }
        DiffCause::LineEnds(_) | DiffCause::StrayBytes(..) => format!(" · line {}", place.line),
        DiffCause::Encoding { is_same: true } => format!(" · from byte {}", grouped(place.span.start)),
        _ => String::new(),
    };
    headline(group, &remark)
}

fn entry(group: &DifferenceGroup, origins: [Origin<'_>; 2]) -> Vec<Line> {
    let mut lines = headline(group, "");
    lines.extend(place_lines(&group.first, WIDTH - 2).into_iter().map(|line| Line::plain("  ").followed_by(line)));
    let remark = |words: String| Line::of("  = ", Role::Faint).then(words, Role::Plain).wrapped(WIDTH, INDENT);
    if group.count > 1 {
        let shown = |place: &u64| if group.first.is_binary() { format!("0x{place:X}") } else { place.to_string() };
        let places = Vec::from_iter(group.others.iter().map(shown)).join(", ");
        let noun = match group.others.len() {
            0 => "this line",
            _ if group.first.is_binary() => "",
            1 => "line ",
            _ => "lines ",
        };
        let more = grouped(group.count - 1);
        let rest = if group.has_more_places { ", …" } else { "" };
        lines.extend(remark(format!(
            "{more} more like it, {} {noun}{places}{rest}",
            if noun.is_empty() { "at" } else { "on" }
        )));
    }
    lines.extend(group.first.remedy().map(|remedy| command(&remedy, origins)));
    if let DiffCause::Mojibake { fits, .. } = &group.first.cause {
        if !fits[0].chain.is_exact() {
            lines.extend(remark("Not all of it can be undone without the other input.".into()));
        }
        lines.extend(other_chains(&group.first.cause.simplest_chains()).into_iter().flat_map(remark));
    }
    if let Some((damaged, mistake)) = group.first.mistake() {
        let advice = mistake.advice(origins[damaged].path(), None);
        lines.extend(advice.first().into_iter().flat_map(|likeliest| remark(likeliest.as_suspicion())));
    }
    lines
}

/// Describes the other chains that fit. Single-layer chains that differ only in their encodings share a line.
fn other_chains(fits: &[Garbling]) -> Vec<String> {
    let only_layer =
        |fit: &Garbling| Some(fit.chain.layers()[0]).filter(|_| fit.chain.layers().len() == 1 && fit.chain.is_exact());
    let mut families: Vec<(Garbling, Vec<&str>, Vec<&str>)> = Vec::new();
    for fit in &fits[1..] {
        let Some(layer) = only_layer(fit) else {
            families.push((*fit, Vec::new(), Vec::new()));
            continue;
        };
        let same_side = fits.iter().filter(|other| other.garbled == fit.garbled).filter_map(only_layer);
        let writers =
            Vec::from_iter(same_side.filter(|other| other.read == layer.read).map(|other| other.written.name()));
        let is_same = |known: &[&str]| known.len() == writers.len() && known.iter().all(|name| writers.contains(name));
        match families.iter_mut().find(|(first, known, _)| first.garbled == fit.garbled && is_same(known)) {
            Some((.., readers)) if readers.contains(&layer.read.name()) => {}
            Some((.., readers)) => readers.push(layer.read.name()),
            None => families.push((*fit, writers, vec![layer.read.name()])),
        }
    }
    let any_of =
        |names: &[&str]| if let [only] = names { (*only).into() } else { format!("any of {}", names.join(", ")) };
    let line = |(fit, writers, readers): (Garbling, Vec<&str>, Vec<&str>)| match (writers.len(), readers.len()) {
        (0 | 1, 0 | 1) => format!("or {} is garbled: {}", NAMES[fit.garbled], fit.chain),
        _ => format!("or {} is garbled: {} read as {}", NAMES[fit.garbled], any_of(&writers), any_of(&readers)),
    };
    let mut lines = Vec::from_iter(families.into_iter().map(line));
    if lines.len() > MAX_OTHER_CHAINS {
        lines.splice(MAX_OTHER_CHAINS.., ["and rarer chains, which --json lists".into()]);
    }
    lines
}

/// Formats a suggested command. It is never wrapped, so that it can be copied.
fn command(remedy: &DiffRemedy, origins: [Origin<'_>; 2]) -> Line {
    let input = origins[remedy.input].argument().unwrap_or_else(|| NAMES[remedy.input].into());
    Line::of("  $ ", Role::Faint).then(format!("mojiscope {} {input} {}", remedy.command, remedy.options), Role::Key)
}
