//! The `learn` command, which starts a lesson in the inspector, or prints it as a worksheet. The lessons are in
//! `teach`.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use super::common::pages::{PageFormat, print_pages};
use super::{Context, Failure, Outcome, Status, inspect};
use crate::codec::unicode::safe_path;
use crate::teach::lesson::{Lesson, MAX_LESSON_LEN, built_in, find_built_in};
use crate::view::worksheet::{key_lines, list_lines, worksheet_lines};

#[derive(Debug, clap::Args)]
pub(super) struct LearnArgs {
    /// A lesson's number or name, or the path of a lesson file. Without one, choose from the list
    #[arg(value_name = "LESSON|PATH")]
    lesson: Option<PathBuf>,
    /// Print the list of lessons, or one lesson as a worksheet. This is the default if the output is not a terminal
    #[arg(long)]
    print: bool,
    /// Print the answers to the worksheet
    #[arg(long, requires = "lesson")]
    key: bool,
    /// How the worksheet or its key is written
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    format: PageFormat,
}

pub(super) fn run(args: &LearnArgs, context: &Context) -> Outcome {
    let lesson = args.lesson.as_deref().map(find).transpose()?;
    if io::stdout().is_terminal() && !args.print && !args.key && args.format == PageFormat::Text {
        return inspect::open(
            context,
            "`mojiscope learn --print` prints the lessons",
            |_, _| Ok(inspect::sample(None, 0)),
            |app| crate::tui::start_lessons(app, lesson),
        );
    }
    let Some(lesson) = lesson else {
        print_pages("Lessons", &[list_lines(built_in())], args.format, context)?;
        return Ok(Status::Fine);
    };
    let worksheet = (args.print || !args.key).then(|| worksheet_lines(&lesson));
    let pages = Vec::from_iter(worksheet.into_iter().chain(args.key.then(|| key_lines(&lesson))));
    print_pages(&lesson.title, &pages, args.format, context)?;
    Ok(Status::Fine)
}

/// Loads a lesson. A built-in lesson takes precedence over a file of the same name, which can be given as `./NAME`.
fn find(wanted: &Path) -> Result<Lesson, Failure> {
    if let Some(index) = wanted.to_str().and_then(find_built_in) {
        return Ok(built_in()[index].clone());
    }
    let shown = safe_path(wanted);
    let mut bytes = Vec::new();
    let is_bare_word = wanted.components().count() == 1 && wanted.extension().is_none();
    match std::fs::File::open(wanted).and_then(|file| file.take(MAX_LESSON_LEN + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && is_bare_word => {
            let names: Vec<_> = built_in().iter().map(|lesson| lesson.name.as_str()).collect();
            Err(Failure::new(format_args!(
                "no lesson or file is called '{shown}'; the lessons are {}",
                names.join(", ")
            )))
        }
        Err(error) => Err(Failure::io(shown, &error)),
        Ok(_) => Lesson::read(&shown, &bytes).map_err(|error| Failure::new(format_args!("{shown}: {error}"))),
    }
}
