//! The `diff` command, which explains why two inputs differ.
//!
//! `analysis::diff` finds the differences and their causes. This module opens the inputs, and prints JSON Lines or a
//! [`report`].

mod args;
mod report;

use std::io::{self, IsTerminal, Read, Write};

pub(super) use args::{DiffArgs, named_encodings};

use super::common::args::Origin;
use super::common::progress::Progress;
use super::common::{Context, Failure, Outcome, Status, json};
use crate::analysis::detect::{Detection, detect_source};
use crate::analysis::diff::{self, DiffEvent, DiffInput, DiffPlace, DiffSummary, Difference, NAMES};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, SPOOL_CAP, Source};
use crate::codec::text::notation::size;

pub(super) fn run(args: &DiffArgs, context: &Context) -> Outcome {
    let named = named_encodings(args.encoding.as_deref(), context)?;
    compare(args.inputs.origins()?, named, args.language.resolve()?, args.json, context)
}

pub(super) fn refuse_two_pipes(origins: [Origin<'_>; 2]) -> Result<(), Failure> {
    match origins {
        [Origin::Stdin, Origin::Stdin] => Err(Failure::new("only one of the two inputs can be standard input")),
        _ => Ok(()),
    }
}

pub(super) fn compare(
    origins: [Origin<'_>; 2],
    named: [Option<Encoding>; 2],
    languages: Languages,
    is_json: bool,
    context: &Context,
) -> Outcome {
    refuse_two_pipes(origins)?;
    // Both are opened before a pipe is waited for.
    let open = |which: usize| origins[which].open(named[which].filter(|named| *named != Encoding::BYTES));
    let a = open(0)?;
    let b = open(1)?;
    let inputs =
        [open_seekable(origins[0], a, named[0], languages)?, open_seekable(origins[1], b, named[1], languages)?];
    let readings = inputs.each_ref().map(|(source, encoding, detection)| DiffInput {
        source,
        encoding: *encoding,
        detection: detection.as_ref(),
    });
    let encodings = diff::reconcile(readings);

    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut progress = Progress::new(Some(inputs[0].0.len()), is_json && io::stdout().is_terminal(), context);
    let mut summary = DiffSummary::default();
    let mut written = Ok(());
    let compared =
        diff::compare([0, 1].map(|which| (inputs[which].0.clone(), encodings[which])), false, &mut |event| {
            match event {
                DiffEvent::Difference(difference) if is_json => written = write_record(&mut out, &difference, origins),
                DiffEvent::Difference(difference) => summary.add(&difference),
                DiffEvent::Reached([offset, _]) => progress.reach(offset),
            }
            written.is_ok()
        });
    drop(progress);
    summary.outcome = match compared {
        Ok(outcome) => outcome,
        Err(diff::DiffError::Read(which, error)) => return Err(Failure::io(origins[which].name(), &error)),
        Err(diff::DiffError::Stopped) => Default::default(),
    };
    if !is_json {
        let guesses = inputs.each_ref().map(|(.., detection)| detection.as_ref());
        let printer = context.printer(&io::stdout());
        written = report::lines(&summary, origins, guesses).iter().try_for_each(|line| printer.print(&mut out, line));
    }
    // The exit status is still right if the reader has closed the pipe.
    match written.and_then(|()| out.flush()).map_err(Failure::from) {
        Ok(()) | Err(Failure::ClosedPipe) => {
            Ok(if summary.outcome.is_same_bytes { Status::Fine } else { Status::DataErrors })
        }
        Err(failure) => Err(failure),
    }
}

/// Makes an input seekable and finds its encoding. Also returns the detection, unless the encoding was known.
fn open_seekable(
    origin: Origin<'_>,
    input: Input,
    named: Option<Encoding>,
    languages: Languages,
) -> Result<(Source, Encoding, Option<Detection>), Failure> {
    let failure = |error: io::Error| Failure::io(origin.name(), &error);
    let source = match input {
        Input::Seekable(source) => source,
        stream => {
            let copied =
                Source::written(u64::MAX, |file| io::copy(&mut stream.into_reader().take(SPOOL_CAP + 1), file));
            let (source, len) =
                copied.map_err(|error| Failure::io("a temporary file for the pipe", &error))?.map_err(failure)?;
            if len > SPOOL_CAP {
                return Err(Failure::new(format_args!(
                    "{}: a pipe may have at most {}; save it to a file",
                    origin.name(),
                    size(SPOOL_CAP)
                )));
            }
            source
        }
    };
    if let Some(known) = named.or(matches!(origin, Origin::Text(_)).then_some(Encoding::UTF_8)) {
        let encoding = known.resolve(&source.read(0..4).map_err(failure)?);
        return Ok((source, encoding, None));
    }
    let detection = detect_source(&source, languages).map_err(failure)?;
    Ok((source, detection.encoding(), Some(detection)))
}

fn write_record(out: &mut impl Write, difference: &Difference, origins: [Origin<'_>; 2]) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct SpanRecord {
        offset: u64,
        length: u64,
    }
    #[derive(serde::Serialize)]
    struct ChainRecord {
        garbled: String,
        chain: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        undo: Option<String>,
    }
    #[derive(serde::Serialize)]
    struct DifferenceRecord {
        cause: &'static str,
        a: SpanRecord,
        b: SpanRecord,
        message: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        lines: Option<[u64; 2]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        columns: Option<[u64; 2]>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        chains: Vec<ChainRecord>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        advice: Vec<crate::format::readers::ReaderAdvice>,
    }
    let places = difference.places.each_ref();
    let [a, b] = places.map(|place| SpanRecord { offset: place.span.start, length: place.len() });
    let has_lines = !difference.is_binary() && places[0].line > 0;
    let both = |number: fn(&DiffPlace) -> u64| has_lines.then(|| places.map(number));
    let chains = difference.cause.simplest_chains().into_iter().map(|fit| ChainRecord {
        garbled: NAMES[fit.garbled].to_ascii_lowercase(),
        chain: fit.chain.to_string(),
        undo: fit.chain.is_exact().then(|| fit.chain.argument()),
    });
    let cause = difference.cause.code();
    let message = difference.message();
    let lines = both(|place| place.line);
    let columns = both(|place| place.column);
    let advice = difference.mistake().map(|(damaged, mistake)| mistake.advice(origins[damaged].path(), None).to_vec());
    let advice = advice.unwrap_or_default();
    json::write_record(
        out,
        &DifferenceRecord { cause, a, b, message, lines, columns, chains: chains.collect(), advice },
    )
}
