//! Starts the full-screen inspector, which is what `mojiscope [INPUT]` does without a command.
//!
//! It loads the settings and opens the input: a file, a pipe, a part of a container, a folder or two files side by
//! side. If the output is not a terminal, it prints a dump or a diff instead. The inspector itself is in `tui`.

use std::cell::Cell;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::common::args::{InputArgs, Origin};
use super::common::place::{PlaceArgs, check_within};
use super::common::scoping::LanguageArgs;
use super::dump::{self, DumpArgs};
use super::{Context, Failure, Outcome, Status, diff};
use crate::analysis::diff::reconcile;
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, SPOOL_CAP, Source};
use crate::codec::unicode::{Repertoire, safe_path};
use crate::pipeline::folder::{self, Tree};
use crate::tui::{
    Document, EncodingReason, EventLoop, Inspector, Settings, Waker, compare_with, enter_part, find_parts, list_folder,
    use_controlling_terminal,
};
use crate::view::theme::Theme;

const SAMPLE: &str = include_str!("../../assets/sample.txt");
const MAX_SETTINGS_LEN: u64 = 64 << 10;

#[derive(Debug, clap::Args)]
pub(super) struct InspectArgs {
    #[command(flatten)]
    input: InputArgs,
    /// Another file, to see beside the first. `-e` may then name two encodings: cp1250,utf-8
    #[arg(value_name = "SECOND")]
    second: Option<PathBuf>,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    language: LanguageArgs,
    /// Leave the mouse to the terminal, so that it can select text
    #[arg(long)]
    no_mouse: bool,
    /// Run in the middle of a pipeline: show the input on the terminal, and write the edited bytes to standard output
    #[arg(long, conflicts_with_all = ["second", "part"])]
    filter: bool,
}

impl InspectArgs {
    pub(super) fn has_two_inputs(&self) -> bool {
        self.second.is_some()
    }

    /// Whether any is given. Before a command's name they would mean nothing.
    pub(super) fn is_used(&self) -> bool {
        let PlaceArgs { encoding, start, origin } = &self.place;
        self.input.named_origin().is_some()
            || self.filter
            || !self.language.languages.is_empty()
            || [encoding, start, origin].iter().any(|option| option.is_some())
    }
}

pub(super) fn run(args: InspectArgs, context: &Context) -> Outcome {
    let languages = args.language.resolve()?;
    if args.filter {
        return run_as_filter(&args, languages, context);
    }
    if let Some(second) = args.second.as_deref() {
        return run_on_two(&args, [args.input.origin(), Origin::of_path(second)], languages, context);
    }
    if let Origin::Path(folder) = args.input.origin()
        && folder.is_dir()
    {
        return run_on_folder(&args, folder, languages, context);
    }
    if !io::stdout().is_terminal() {
        return dump::run(
            &DumpArgs { input: args.input, place: args.place, languages, ..DumpArgs::default() },
            context,
        );
    }
    let start = args.place.start()?;
    let origin = args.place.origin()?;
    let named = context.reading(args.place.encoding.as_deref())?;
    let is_sample = matches!(args.input.origin(), Origin::Stdin) && io::stdin().is_terminal();
    if !args.input.part.is_empty() {
        return run_on_part(&args, named, languages, context);
    }
    open(
        context,
        "`mojiscope dump FILE` prints the same bytes",
        |settings, waker| {
            settings.mouse &= !args.no_mouse;
            let document = match is_sample {
                true => sample(named, origin),
                false => document(args.input.origin(), named, languages, origin, waker)?,
            };
            let start = start.within(document.len());
            if document.source().spool_status().is_none() {
                check_within(&document.name, "offset", start, document.len())?;
                check_within(&document.name, "origin", origin, document.len())?;
            }
            Ok(document)
        },
        |app| {
            app.viewport.start_at(start);
            app.shows_welcome = is_sample;
        },
    )
}

/// Opens the part that `--part` names inside its containers, so that its edits can be saved in them.
fn run_on_part(args: &InspectArgs, named: Option<Encoding>, languages: Languages, context: &Context) -> Outcome {
    if args.place.origin.is_some() {
        return Err(Failure::new("--origin cannot be used with --part; press > in the inspector instead"));
    }
    let start = args.place.start()?;
    let parts = Cell::new(Vec::new());
    let load = |settings: &mut Settings, _: &Waker| {
        settings.mouse &= !args.no_mouse;
        let origin = args.input.named_origin().unwrap_or(Origin::Stdin);
        let name = origin.name();
        let source = origin.open(None)?.into_source().map_err(|error| Failure::io(&name, &error))?;
        let mut outer = Document::in_languages(languages, name, source, None, 0);
        if let Origin::Path(path) = origin {
            outer = outer.of_file(path.into());
        }
        parts.set(find_parts(&outer, &args.input.part).map_err(Failure::new)?);
        Ok(outer)
    };
    open(context, "`mojiscope dump FILE --part NAME` prints the same bytes", load, |app| {
        parts.take().into_iter().for_each(|part| enter_part(app, part));
        if let Some(named) = named {
            let head = app.document.source().read(0..4).unwrap_or_default();
            app.document.read_as(named.resolve(&head), EncodingReason::Named);
        }
        app.viewport.start_at(start);
    })
}

/// Reads the whole input, lets the user edit it on the terminal, and writes the result to standard output.
fn run_as_filter(args: &InspectArgs, languages: Languages, context: &Context) -> Outcome {
    let input = args.input.origin();
    if io::stdout().is_terminal() || matches!(input, Origin::Stdin) && io::stdin().is_terminal() {
        return Err(Failure::new("--filter is for the middle of a pipeline, as in `cmd | mojiscope --filter | cmd`"));
    }
    let terminal = use_controlling_terminal().map_err(|error| Failure::io("--filter needs a terminal", &error))?;
    let named = context.reading(args.place.encoding.as_deref())?;
    let source =
        Source::copy_of(input.open(named)?.into_reader()).map_err(|error| Failure::io(input.name(), &error))?;
    let known = named.map(|named| (named, EncodingReason::Named));
    let document = Document::in_languages(languages, input.name(), source, known, args.place.origin()?);
    let mut settings = settings(context, context.colors(&terminal))?;
    settings.mouse &= !args.no_mouse;
    let events = EventLoop::new();
    let mut app = Inspector::new(document, settings, context.table, events.waker());
    app.filter_verdict = Some(false);
    app.viewport.start_at(args.place.start()?);
    events.run(&mut app).map_err(|error| Failure::io("the terminal", &error))?;
    if app.filter_verdict != Some(true) {
        return Err(Failure::new("cancelled; nothing was sent on"));
    }
    let source = app.document.source();
    let mut out = io::stdout().lock();
    io::copy(&mut source.reader(0..source.len()), &mut out)?;
    io::Write::flush(&mut out)?;
    Ok(Status::Fine)
}

fn run_on_folder(args: &InspectArgs, folder: &Path, languages: Languages, context: &Context) -> Outcome {
    const INSTEAD: &str = "`mojiscope detect FOLDER` and `mojiscope check FOLDER` print what it holds";
    if !io::stdout().is_terminal() {
        return Err(Failure::new(format_args!("{}: is a directory; {INSTEAD}", safe_path(folder))));
    } else if args.place.start.is_some() || args.place.origin.is_some() {
        return Err(Failure::new("--start and --origin are for a file"));
    }
    let named = context.input_encoding(args.place.encoding.as_deref())?;
    let stand_in = |settings: &mut Settings, _: &Waker| {
        settings.mouse &= !args.no_mouse;
        Ok(Document::in_languages(languages, safe_path(folder), Source::from_bytes([]), None, 0))
    };
    open(context, INSTEAD, stand_in, |app| {
        list_folder(app, Tree::new(folder, folder::WalkOptions { languages, ..Default::default() }), named)
    })
}

fn run_on_two(args: &InspectArgs, inputs: [Origin<'_>; 2], languages: Languages, context: &Context) -> Outcome {
    let named = diff::named_encodings(args.place.encoding.as_deref(), context)?;
    if !io::stdout().is_terminal() {
        return diff::compare(inputs, named, languages, false, context);
    }
    diff::refuse_two_pipes(inputs)?;
    if args.place.origin.is_some() {
        return Err(Failure::new("--origin is for one input"));
    }
    let start = args.place.start()?;
    let second = Cell::new(None);
    open(
        context,
        "`mojiscope diff A B` prints the differences",
        |settings, waker| {
            settings.mouse &= !args.no_mouse;
            let open = |which: usize| document(inputs[which], named[which], languages, 0, waker);
            let mut documents = [open(0)?, open(1)?];
            let encodings = reconcile(documents.each_ref().map(Document::for_comparison));
            for (document, encoding) in documents.iter_mut().zip(encodings) {
                // A pipe is detected anew as it fills.
                if document.encoding() != encoding && document.source().spool_status().is_none() {
                    document.read_as(encoding, EncodingReason::Matched);
                }
            }
            let [a, b] = documents;
            second.set(Some(b));
            Ok(a)
        },
        |app| {
            app.viewport.start_at(start);
            second.take().into_iter().for_each(|document| compare_with(app, document));
        },
    )
}

/// Runs the inspector on the document that `load` returns. `adjust` can change its state before the first frame.
/// `instead` is the advice for a terminal that cannot show it.
pub(super) fn open(
    context: &Context,
    instead: &str,
    load: impl FnOnce(&mut Settings, &Waker) -> Result<Document, Failure>,
    adjust: impl FnOnce(&mut Inspector),
) -> Outcome {
    if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return Err(Failure::new(format_args!("this terminal cannot draw a screen (TERM=dumb); {instead}")));
    }
    let events = EventLoop::new();
    let mut settings = settings(context, context.colors(&io::stdout()))?;
    let document = load(&mut settings, &events.waker())?;
    let mut app = Inspector::new(document, settings, context.table, events.waker());
    app.course.store = progress_path();
    if let Some(warning) = app.settings.warning.take() {
        app.show_warning(format!("Settings, {warning}"));
    }
    adjust(&mut app);
    events.run(&mut app).map_err(|error| Failure::io("the terminal", &error))?;
    Ok(Status::Fine)
}

/// Returns the built-in sample: text in many scripts, and then some malformed bytes. `-e` writes the text in that
/// encoding if it fits.
pub(super) fn sample(named: Option<Encoding>, origin: u64) -> Document {
    let text = SAMPLE.replace("\r\n", "\n");
    let faults = b"Broken: cut \xE2\x82, overlong \xC0\xAF, surrogate \xED\xA0\xBD, Latin-1 caf\xE9\n";
    let written = named.filter(|named| *named != Encoding::UTF_8).and_then(|named| named.encode(&text).ok());
    let source = Source::from_bytes(written.unwrap_or_else(|| [text.as_bytes(), faults].concat()));
    let known = named.map_or((Encoding::UTF_8, EncodingReason::Typed), |named| (named, EncodingReason::Named));
    Document::new("sample".into(), source, Some(known), origin).into_scratch()
}

fn document(
    input: Origin<'_>,
    named: Option<Encoding>,
    languages: Languages,
    origin: u64,
    waker: &Waker,
) -> Result<Document, Failure> {
    let source = match input.open(named.filter(|named| *named != Encoding::BYTES))? {
        Input::Seekable(source) => source,
        stream => {
            let waker = Waker::clone(waker);
            let spooled = Source::spooling(stream.into_reader(), SPOOL_CAP, move || waker());
            spooled.map_err(|error| Failure::io("a temporary file for the pipe", &error))?
        }
    };
    let typed = matches!(input, Origin::Text(_)).then_some((Encoding::UTF_8, EncodingReason::Typed));
    let document = Document::in_languages(
        languages,
        if matches!(input, Origin::Stdin) { "stdin".into() } else { input.name() },
        source,
        named.map(|named| (named, EncodingReason::Named)).or(typed),
        origin,
    );
    Ok(match input {
        Origin::Path(path) => document.of_file(path.into()),
        Origin::Stdin => document,
        _ => document.into_scratch(),
    })
}

/// `MOJISCOPE_CONFIG` names another file, or none if it is empty.
fn settings_path() -> Option<PathBuf> {
    let usual = || Some(etcetera::choose_base_strategy().ok()?.config_dir().join("mojiscope").join("config.toml"));
    match std::env::var_os("MOJISCOPE_CONFIG") {
        Some(named) => (!named.is_empty()).then(|| named.into()),
        None => usual().filter(|path| path.exists()),
    }
}

/// Windows has no folder for state apart from data.
fn progress_path() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("mojiscope").join("progress.toml"))
}

/// The settings file, overruled by the command line.
fn settings(context: &Context, has_colors: bool) -> Result<Settings, Failure> {
    let mut settings = Settings::default();
    if let Some(path) = settings_path() {
        let shown = safe_path(&path);
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&path).and_then(|file| file.take(MAX_SETTINGS_LEN + 1).read_to_end(&mut bytes));
        if read.map_err(|error| Failure::io(&shown, &error))? as u64 > MAX_SETTINGS_LEN {
            return Err(Failure::new(format_args!("{shown}: the settings may have at most 64 KiB")));
        }
        let text = Encoding::from_bom(&bytes).map_or(Encoding::UTF_8, |(encoding, _)| encoding).decode_lossy(&bytes);
        settings = Settings::parse(&text).map_err(|error| Failure::new(format_args!("{shown}: {error}")))?;
    }
    settings.ascii |= context.repertoire == Repertoire::Ascii;
    settings.theme = if has_colors { context.theme.unwrap_or(settings.theme) } else { Theme::Mono };
    Ok(settings)
}
