//! `mojiscope drill --mark`: marks files of answers, and writes the scores.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{DrillArgs, DrillAssignment, files};
use crate::cli::common::json::write_record;
use crate::cli::common::pages::print_pages;
use crate::cli::{Context, Failure, Outcome, Status, note};
use crate::codec::source::Output;
use crate::codec::unicode::{safe, safe_excerpt, safe_path};
use crate::teach::drill::{AnswerFile, DrillQuestion, MarkedSheet, canonical_seed};
use crate::view;

const SCORE_HEADINGS: [&str; 4] = ["name", "score", "total", "file"];

/// One student's marked file.
struct Submission {
    path: PathBuf,
    name: String,
    seed: String,
    questions: Vec<DrillQuestion>,
    marked: MarkedSheet,
}

/// Marks every file. One that cannot be marked gets a message, and does not stop the rest.
pub(super) fn run(
    args: &DrillArgs,
    assignment: &DrillAssignment,
    class: Option<&[String]>,
    context: &Context,
) -> Outcome {
    let paths = files::with_folders_opened(&args.mark)?;
    if let Some(csv) = args.csv.as_deref().and_then(|csv| csv.canonicalize().ok())
        && paths.iter().chain(&args.seeds).any(|path| path.canonicalize().is_ok_and(|path| path == csv))
    {
        return Err(Failure::new(format_args!("{}: --csv would overwrite one of the inputs", safe_path(&csv))));
    }
    args.csv.as_deref().map(check_scores_file).transpose()?;
    let mut status = Status::Fine;
    let mut submissions = Vec::new();
    for path in &paths {
        match mark_file(path, args, class, assignment) {
            Ok(submission) => submissions.push(submission),
            Err(Failure::CannotRun(message)) => {
                note(message);
                status = Status::Incomplete;
            }
            Err(other) => return Err(other),
        }
    }
    if submissions.iter().any(|submission| submission.marked.score() < submission.questions.len()) {
        status = status.max(Status::DataErrors);
    }
    let has_submitted = |name: &&String| submissions.iter().any(|submission| submission.name == **name);
    let absent = Vec::from_iter(class.unwrap_or_default().iter().filter(|name| !has_submitted(name)));
    for name in &absent {
        note(format_args!("no answers from {name}"));
    }

    if let Some(path) = &args.csv {
        let is_stdout = path.as_os_str() == "-";
        let output = if is_stdout { Ok(Output::stdout()) } else { Output::create(path) };
        output
            .and_then(|output| write_scores(output, &submissions, &absent, assignment.count))
            .map_err(|error| Failure::io(safe_path(path), &error))?;
        if is_stdout {
            for submission in submissions.iter().filter(|it| it.marked.may_be_of_another_sheet()) {
                note(format_args!("{}: {}", label(submission), view::drill::seed_note(&submission.seed)));
            }
            return Ok(status);
        }
    }
    if args.json {
        print_json(&submissions)?;
    } else {
        let report = |it: &Submission| view::drill::report(&label(it), &it.seed, &it.questions, &it.marked);
        print_pages("Marked answers", &Vec::from_iter(submissions.iter().map(report)), args.format, context)?;
    }
    Ok(status)
}

/// Fails if `path` is a file with other content than scores, which writing the scores would destroy.
fn check_scores_file(path: &Path) -> Result<(), Failure> {
    if path.as_os_str() == "-" || !path.is_file() {
        return Ok(());
    }
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    read.map_err(|error| Failure::io(safe_path(path), &error))?;
    // A spreadsheet may have saved it again, with other separators or in another encoding.
    let letters = Vec::from_iter(start.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase));
    if start.is_empty() || letters.starts_with(SCORE_HEADINGS.concat().as_bytes()) {
        return Ok(());
    }
    let name = safe_path(path);
    Err(Failure::new(format_args!(
        "{name}: --csv would overwrite a file that is not a table of scores; give another name"
    )))
}

/// Returns the questions of a file. The heading of a printed sheet supplies the topics and the count that are not given.
fn questions_of(
    file: &AnswerFile,
    seed: &str,
    args: &DrillArgs,
    given: &DrillAssignment,
) -> Result<Vec<DrillQuestion>, String> {
    let Some((count, topics)) = file.count_and_topics() else { return Ok(given.questions(seed)) };
    if args.count.is_some() && given.count != count {
        return Err(format!("its heading gives a count of {count}, but --count is {}", given.count));
    }
    // A sheet with fewer questions than topics names only those that it has.
    let names = Vec::from_iter(topics.iter().map(|topic| topic.name));
    if !args.topics.is_empty() && !given.topics.iter().take(count).map(|topic| topic.name).eq(names.iter().copied()) {
        return Err(format!("it is a sheet on {}, and not on the topics that were given", names.join(", ")));
    }
    Ok(DrillAssignment { topics, count }.questions(seed))
}

/// Returns a file's name without its extension, and without what a browser or a file manager adds: `Bob (1).txt`,
/// `Bob - Copy.txt` and `Bob.txt.txt` all give `Bob`.
fn file_stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_number = |digits: &str| digits.parse::<u8>().is_ok();
    let numbered = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let stem = numbered.filter(|(name, digits)| !name.is_empty() && is_number(digits)).map_or(&*stem, |(name, _)| name);
    let stem = stem.trim_end();
    [" - Copy", " copy", ".txt"].iter().fold(stem, |stem, added| stem.strip_suffix(added).unwrap_or(stem)).into()
}

/// Names a submission by its file, and by its student too if the file's name does not say who that is.
fn label(submission: &Submission) -> String {
    match canonical_seed(&submission.name) == canonical_seed(&file_stem(&submission.path)) {
        true => safe_path(&submission.path),
        false => format!("{} ({})", safe_excerpt(&submission.name, 60), safe_path(&submission.path)),
    }
}

fn mark_file(
    path: &Path,
    args: &DrillArgs,
    class: Option<&[String]>,
    assignment: &DrillAssignment,
) -> Result<Submission, Failure> {
    let failure = |cause: String| Failure::new(format_args!("{}: {cause}", safe_path(path)));
    let file = AnswerFile::parse(&files::read_text(path)?);
    let is_same = |one: &str, other: &str| canonical_seed(one) == canonical_seed(other);
    let clues = Vec::from_iter([file.seed.clone(), file.name.clone(), Some(file_stem(path))].into_iter().flatten());
    let (name, seed) = match (args.seed.as_deref(), class) {
        (Some(seed), _) => {
            if let Some(own) = file.seed.as_deref().filter(|own| !is_same(own, seed)) {
                let own = safe_excerpt(own, 60);
                let seed = safe_excerpt(seed, 60);
                return Err(failure(format!("it is the sheet for the seed '{own}', not '{seed}'")));
            }
            (file.name.clone().unwrap_or_else(|| file_stem(path)), seed.to_owned())
        }
        (None, Some(class)) => {
            let listed = clues.iter().find_map(|clue| class.iter().find(|name| is_same(name, clue)));
            let unknown = || failure(format!("'{}' is not in the list of students", safe_excerpt(&clues[0], 60)));
            let name = listed.ok_or_else(unknown)?;
            let is_other_student = |own: &&str| !is_same(own, name) && class.iter().any(|listed| is_same(listed, own));
            if let Some(own) = file.name.as_deref().filter(is_other_student) {
                return Err(failure(format!("it has the name '{}' on the sheet of '{}'", safe(own), safe(name))));
            }
            (name.clone(), name.clone())
        }
        (None, None) => (file.name.clone().unwrap_or_else(|| file_stem(path)), clues[0].clone()),
    };
    let questions = questions_of(&file, &seed, args, assignment).map_err(failure)?;
    let marked = file.mark(&questions).map_err(failure)?;
    Ok(Submission { path: path.to_owned(), name, seed, questions, marked })
}

/// Returns `text` as a cell that a spreadsheet keeps as text. Otherwise `=1+1` would run, and `007` would become 7.
fn text_cell(text: &str) -> String {
    let text = safe(text);
    let is_name = text.starts_with(char::is_alphabetic) && !["true", "false"].contains(&text.to_lowercase().as_str());
    // A spreadsheet that splits rows at semicolons would start a new cell there.
    let text = text.replace(';', ",");
    if is_name { text } else { format!("'{text}") }
}

/// Writes a row for each student, with 1 or 0 for each question. A student who handed nothing in has empty cells.
fn write_scores(mut output: Output, submissions: &[Submission], absent: &[&String], count: usize) -> io::Result<()> {
    // Without a BOM, Excel reads the names in the system's code page.
    let mut writer = csv::Writer::from_writer("\u{FEFF}".as_bytes().to_vec());
    let count = submissions.iter().map(|submission| submission.questions.len()).max().unwrap_or(count);
    let headings = SCORE_HEADINGS.map(String::from);
    writer.write_record(headings.into_iter().chain((1..=count).map(|number| format!("q{number}"))))?;
    for Submission { path, name, marked, questions, .. } in submissions {
        let file = safe_path(path.file_name().map_or(path.as_path(), Path::new));
        let cells = [text_cell(name), marked.score().to_string(), questions.len().to_string(), text_cell(&file)];
        let points = (0..questions.len()).map(|index| u8::from(marked.is_right(index)).to_string());
        writer.write_record(cells.into_iter().chain(points).chain(vec![String::new(); count - questions.len()]))?;
    }
    for name in absent {
        let cells = [text_cell(name), String::new(), count.to_string()];
        writer.write_record(cells.into_iter().chain(vec![String::new(); count + 1]))?;
    }
    output.write_all(&writer.into_inner().map_err(|error| error.into_error())?)?;
    output.commit()
}

fn print_json(submissions: &[Submission]) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for Submission { path, name, seed, questions, marked } in submissions {
        let mistake = |index: usize| {
            let answer = marked.answers[index].as_ref();
            json!({
                "number": index + 1,
                "written": answer.map(|(written, _)| written),
                "answer": questions[index].exercise.key.answer.to_string(),
                "mistake": answer.map(|(_, feedback)| &feedback.message),
            })
        };
        let mistakes = Vec::from_iter((0..questions.len()).filter(|index| !marked.is_right(*index)).map(mistake));
        let record = json!({
            "path": path.to_string_lossy(), "name": name, "seed": seed,
            "score": marked.score(), "total": questions.len(), "mistakes": mistakes,
        });
        write_record(&mut out, &record)?;
    }
    out.flush()
}
