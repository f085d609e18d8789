//! The `drill` command, which generates exercises on encodings.
//!
//! It lets a student practise on a terminal, prints sheets and their answer keys, and marks the answers. The questions
//! come from `teach`.

mod files;
mod mark;
mod practice;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use serde_json::json;

use super::common::json::write_record;
use super::common::pages::{PageFormat, print_pages};
use super::{Context, Failure, Outcome, Status};
use crate::teach::drill::{Drill, DrillQuestion, Topic, canonical_seed, parse_topics};
use crate::view;

/// The number of questions on a sheet, unless `--count` gives another.
const DEFAULT_COUNT: u16 = 10;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mojiscope drill utf-8-encode                              practise until you stop
  mojiscope drill surrogates --seed ada --print             Ada's sheet; --key has its answers
  mojiscope drill --seeds class.txt --print --format html   a sheet for each student
  mojiscope drill --mark answers/*.txt --csv scores.csv     mark them all

With --mark, the exit status is 1 if any answer is wrong.")]
pub(super) struct DrillArgs {
    /// The topics, separated by commas, or `all`. --list shows them, and which are the default
    #[arg(value_name = "TOPIC,…", value_delimiter = ',')]
    topics: Vec<String>,
    /// Any text, such as a student's name. The same seed always gives the same questions
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    seed: Option<String>,
    /// A file with one student's name on each line. Each name is the seed of that student's sheet
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    seeds: Option<PathBuf>,
    /// The number of questions [default: 10, or no end when practising]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: Option<u16>,
    /// Print the sheet, without answers. This is the default if the output is not a terminal
    #[arg(long)]
    print: bool,
    /// Print the answers, with their working
    #[arg(long)]
    key: bool,
    /// Print one line of JSON for each question, or for each marked file
    #[arg(long, conflicts_with_all = ["print", "key", "format"])]
    json: bool,
    /// Mark these files of answers. Without --seed, the seed is the name in each file, or else the file's own name
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["print", "key"])]
    mark: Vec<PathBuf>,
    /// With --mark, also write the scores to this CSV file, or only to standard output if it is -
    #[arg(long, value_name = "FILE", requires = "mark")]
    csv: Option<PathBuf>,
    /// How sheets, keys and marked answers are written
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: PageFormat,
    /// List the topics
    #[arg(long, conflicts_with_all = ["json", "print", "key", "mark"])]
    list: bool,
}

/// What all the sheets of one assignment have in common.
struct DrillAssignment {
    topics: Vec<&'static Topic>,
    count: usize,
}

impl DrillAssignment {
    fn questions(&self, seed: &str) -> Vec<DrillQuestion> {
        Drill::new(&self.topics, seed).take(self.count).collect()
    }
}

pub(super) fn run(args: &DrillArgs, context: &Context) -> Outcome {
    if args.list {
        print_pages("Drill topics", &[view::drill::topic_list()], args.format, context)?;
        return Ok(Status::Fine);
    }
    let topics = parse_topics(&args.topics).map_err(Failure::new)?;
    let assignment = DrillAssignment { topics, count: args.count.unwrap_or(DEFAULT_COUNT).into() };
    if args.seed.as_deref().is_some_and(|seed| canonical_seed(seed).is_empty()) {
        return Err(Failure::new("--seed is empty; give a name or any other text"));
    }
    let class = args.seeds.as_deref().map(files::read_class).transpose()?;
    if !args.mark.is_empty() {
        return mark::run(args, &assignment, class.as_deref(), context);
    }
    let wants_output = args.print || args.key || args.json || args.format != PageFormat::Text || class.is_some();
    if !wants_output && io::stdin().is_terminal() && io::stdout().is_terminal() {
        return practice::run(args, &assignment.topics, context);
    }
    let seeds = match (class, &args.seed) {
        (Some(class), _) => class,
        (None, Some(seed)) => vec![seed.clone()],
        (None, None) if args.key && !args.print => {
            return Err(Failure::new("--key needs the --seed that is printed at the top of the sheet"));
        }
        (None, None) => vec![random_seed()],
    };
    match args.json {
        true => print_json(&assignment, &seeds)?,
        false => print_sheets(args, &assignment, &seeds, context)?,
    }
    Ok(Status::Fine)
}

/// Returns a new seed that is short enough to be copied from a sheet.
fn random_seed() -> String {
    format!("{:06}", RandomState::new().hash_one(()) % 1_000_000)
}

/// Prints the sheets, the keys, or the sheets followed by the keys.
fn print_sheets(args: &DrillArgs, assignment: &DrillAssignment, seeds: &[String], context: &Context) -> io::Result<()> {
    let mut sheets = Vec::new();
    let mut keys = Vec::new();
    for seed in seeds {
        let questions = assignment.questions(seed);
        sheets.extend((args.print || !args.key).then(|| view::drill::sheet(seed, &questions)));
        keys.extend(args.key.then(|| view::drill::key(seed, &questions)));
    }
    let title = if sheets.is_empty() { "Answer key" } else { "Exercises" };
    sheets.append(&mut keys);
    print_pages(title, &sheets, args.format, context)
}

fn print_json(assignment: &DrillAssignment, seeds: &[String]) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for seed in seeds {
        for (number, DrillQuestion { topic, difficulty, exercise }) in (1..).zip(assignment.questions(seed)) {
            let choices = Vec::from_iter(exercise.key.answer.lettered_options().map(|(_, text)| text));
            let record = json!({
                "seed": seed,
                "number": number,
                "topic": topic.name,
                "difficulty": difficulty.name(),
                "question": exercise.question,
                "choices": (!choices.is_empty()).then_some(choices),
                "answer": exercise.key.answer.to_string(),
                "working": exercise.working,
                "code_points": exercise.code_points,
            });
            write_record(&mut out, &record)?;
        }
    }
    out.flush()
}
