//! The command `mojiscope detect`.

mod census;
mod container;

use std::io;
use std::sync::Arc;

use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use super::common::args::{InputsArgs, Origin};
use super::common::console::{self, Console};
use super::common::containers::{Containers, InsideArgs, Unpacked};
use super::common::items::{Item, Items, WalkArgs};
use super::common::json::write_record;
use super::common::scoping::LanguageArgs;
use super::common::{Context, Failure, Outcome, Status, WIDTH};
use crate::analysis::detect::{Basis, Candidate, Declaration, Detection, detect_source, drain_stream};
use crate::analysis::language::Languages;
use crate::codec::source::Input;
use crate::pipeline::folder::{LineEnds, Tree};
use crate::pipeline::parts::PartOptions;
use crate::view::{Line, Marks, Role};
use census::{CensusEntry, EncodingCensus};
use container::PartListing;

const INDENT: usize = 2;
/// Unlikely candidates are shown only up to this many rows.
const USUAL_ROWS: usize = 3;
const LIKELY: f64 = 0.01;
const DOUBTFUL: f64 = 0.7;
const BAR_WIDTH: usize = 5;
const EQUIVALENTS_NAMED: usize = 3;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mojiscope detect old.txt     the likeliest readings, side by side
  mojiscope detect project/    a line for each file, and a census")]
pub(super) struct DetectArgs {
    #[command(flatten)]
    inputs: InputsArgs,
    #[command(flatten)]
    language: LanguageArgs,
    /// Print only the verdict, one input a line
    #[arg(short, long, conflicts_with = "json")]
    brief: bool,
    /// Print JSON Lines, one input a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    inside: InsideArgs,
    #[command(flatten)]
    walk: WalkArgs,
}

enum DetectEvent {
    /// A report of several lines is about to be printed.
    Report,
    File(CensusEntry),
}

pub(super) fn run(args: &DetectArgs, context: &Context) -> Outcome {
    let printer = context.printer(&io::stdout());
    let languages = args.language.resolve()?;
    let items = Items::new(&args.inputs, &args.walk, languages);
    let containers = Containers::new(&args.inside, PartOptions::new(None, languages), None);
    let work = |item: &Item<'_>, mut console: &Console<'_, DetectEvent>| {
        let origin = item.origin();
        let cannot_read = |error| Failure::io(item.origin().name(), &error);
        let file = match item {
            Item::Found(entry) if !entry.is_folder => entry.open(None).map_err(cannot_read)?,
            _ => None,
        };
        let mut input = match item {
            Item::Named(..) => Some(origin.open(None)?),
            Item::Found(_) => file.as_ref().map(|file| Input::Seekable(file.source.clone())),
        };
        match containers.unpack(item, input.as_mut())? {
            Unpacked::Container(container) => {
                let is_detailed = !args.brief && !items.has_folder();
                return PartListing { args, origin, printer, console, is_detailed }.list(&containers, &container);
            }
            Unpacked::Skipped => return Ok(Status::Fine),
            Unpacked::Plain => {}
        }
        let (detection, ends, read_as) = match (item, input, file) {
            (Item::Named(_, _, files), Some(input), _) => (examine(origin, input, files, languages)?, None, None),
            (_, _, Some(file)) => {
                let ends = LineEnds::of(&file).map_err(cannot_read)?;
                console.send_event(DetectEvent::File(CensusEntry::new(origin.name(), &file, ends)));
                let is_overruled =
                    file.is_named && !file.detection.is_ascii && file.encoding != file.detection.encoding();
                (file.detection, Some(ends), is_overruled.then(|| file.encoding.name()))
            }
            _ => return Ok(Status::Fine),
        };
        if args.json {
            let line_endings = ends.map(|ends| ends.name().to_ascii_lowercase());
            write_record(
                &mut console,
                &DetectionRecord { line_endings, read_as, ..DetectionRecord::of(origin, &detection) },
            )?;
        } else if args.brief || items.has_folder() {
            let overruled = read_as.map(|name| format!(" · read as {name}, by mojiscope.toml")).unwrap_or_default();
            let line = heading(&origin.name()).followed_by(verdict(&detection)).then(overruled, Role::Warning);
            printer.print(&mut console, &line)?;
        } else {
            console.send_event(DetectEvent::Report);
            report(&origin.name(), &detection).iter().try_for_each(|line| printer.print(&mut console, line))?;
        }
        Ok(Status::Fine)
    };
    let mut census = EncodingCensus::default();
    let mut needs_gap = false;
    let status = console::each(&items, context, work, |event, out| {
        match event {
            DetectEvent::Report => out.extend(std::mem::replace(&mut needs_gap, true).then_some(b'\n')),
            DetectEvent::File(file) => census.add(file),
        }
        Ok(())
    })?;
    containers.note_skipped();
    if !args.json && !args.brief {
        census.lines().iter().try_for_each(|line| printer.print(&mut io::stdout(), line))?;
    }
    Ok(status)
}

fn examine(origin: Origin<'_>, input: Input, files: &Arc<Tree>, languages: Languages) -> Result<Detection, Failure> {
    let detection = match input {
        Input::Seekable(source) => detect_source(&source, languages).and_then(|own| match origin {
            Origin::Path(path) => files.weigh(path, &source, own, false),
            _ => Ok(own),
        }),
        stream @ Input::Stream { .. } => drain_stream(stream.into_reader(), languages),
    };
    detection.map_err(|error| Failure::io(origin.name(), &error))
}

fn verdict(detection: &Detection) -> Line {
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

fn heading(name: &str) -> Line {
    Line::of(name, Role::Strong).then(": ", Role::Plain)
}

fn percentage(confidence: f64) -> String {
    match confidence * 100.0 {
        ..1.0 => "<1%".into(),
        percent => format!("{:.0}%", percent.min(99.0)),
    }
}

fn report(name: &str, detection: &Detection) -> Vec<Line> {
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

#[derive(Serialize)]
struct DetectionRecord<'a> {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<&'a [String]>,
    /// Whether the record is about a container's names or its other values.
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    pool: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    declared: Option<&'static str>,
    binary: bool,
    basis: &'static str,
    candidates: Vec<CandidateRecord<'a>>,
    tie: bool,
    ascii: bool,
    sampled: bool,
    evidence: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    declaration: Option<DeclarationRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line_endings: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    read_as: Option<&'static str>,
}

#[derive(Serialize)]
struct CandidateRecord<'a> {
    encoding: &'static str,
    confidence: f64,
    portable_name: &'static str,
    preview: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    equivalents: Vec<&'static str>,
}

#[derive(Serialize)]
struct DeclarationRecord<'a> {
    offset: u64,
    length: u64,
    name: &'a str,
    encoding: Option<&'static str>,
    contradicted: bool,
}

impl<'a> DetectionRecord<'a> {
    fn of(origin: Origin<'_>, detection: &'a Detection) -> Self {
        let candidate = |candidate: &'a Candidate| CandidateRecord {
            encoding: candidate.encoding.name(),
            portable_name: candidate.portable_name,
            confidence: (candidate.confidence * 1000.0).round() / 1000.0,
            preview: crate::codec::unicode::safe(&candidate.preview).into_owned(),
            language: candidate.language,
            equivalents: candidate.equivalents.iter().map(|encoding| encoding.name()).collect(),
        };
        let declaration = |declaration: &'a Declaration| DeclarationRecord {
            offset: declaration.span.start,
            length: declaration.span.end - declaration.span.start,
            name: &declaration.name,
            encoding: declaration.encoding.map(|encoding| encoding.name()),
            contradicted: declaration.is_contradicted,
        };
        Self {
            path: origin.json_path(),
            part: None,
            pool: None,
            declared: None,
            binary: detection.is_binary,
            basis: detection.basis.code(),
            candidates: detection.candidates.iter().map(candidate).collect(),
            tie: detection.is_tie,
            ascii: detection.is_ascii,
            sampled: detection.is_sampled,
            evidence: &detection.evidence,
            declaration: detection.declaration.as_ref().map(declaration),
            line_endings: None,
            read_as: None,
        }
    }
}
