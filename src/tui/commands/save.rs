//! Saving to a file: atomically, in the background, and never over another file without asking.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::dispatch::quit;
use super::inside::leave_all_embedded;
use super::save_plan::SavePlan;
use super::task::start_writing;
use super::watch::{reopen_after_save, watch_file};
use crate::codec::source::{Stamp, describe_io_error, is_same_file};
use crate::codec::text::Text;
use crate::codec::text::notation::counted;
use crate::codec::unicode::safe_path;
use crate::pipeline::Refusal;
use crate::tui::inspector::Inspector;
use crate::tui::state::document::Document;
use crate::tui::state::jobs::JobProgress;
use crate::tui::state::prompt::Question;

/// Writes the content, and returns a summary such as "12 bytes". It may stop early when its job is cancelled.
pub(crate) type ExportWriter = Box<dyn FnOnce(&Text, &mut dyn Write, &JobProgress) -> io::Result<String> + Send>;

/// Something that is about to be written to a file.
pub(crate) struct Export {
    pub(crate) label: String,
    pub(crate) write: ExportWriter,
    /// Whether it is the document itself, whose edits then count as saved.
    pub(crate) is_document: bool,
    pub(crate) is_patch: bool,
    pub(crate) then_quits: bool,
    /// Whether the user has chosen to replace the input in spite of a refusal.
    pub(crate) is_forced: bool,
    /// Whether the user has chosen to replace a valid container with a corrupt one.
    pub(crate) allows_corruption: bool,
    /// A warning that is added to the question whether to overwrite.
    pub(crate) caution: &'static str,
}

impl Export {
    pub(crate) fn new(label: impl Into<String>, write: ExportWriter) -> Self {
        Self {
            label: label.into(),
            write,
            is_document: false,
            is_patch: false,
            then_quits: false,
            is_forced: false,
            allows_corruption: false,
            caution: "",
        }
    }
}

/// Hands `visit` the bytes of `range` in pieces, until they end or the task is cancelled.
fn for_each_piece(
    text: &Text,
    range: std::ops::Range<u64>,
    progress: &JobProgress,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    const PIECE: u64 = 256 << 10;
    for start in range.clone().step_by(PIECE as usize).take_while(|start| progress.should_continue(*start)) {
        let end = range.end.min(start + PIECE);
        let piece = text.source().read(start..end)?;
        if start + (piece.len() as u64) < end {
            return Err(io::Error::other("the input was cut short while it was read"));
        }
        visit(&piece)?;
    }
    Ok(())
}

/// The bytes of the selection, or else all.
fn bytes_to_save(app: &Inspector) -> Export {
    let selection = app.selection();
    let (label, is_document) = if selection.is_some() { ("Save the selection as", false) } else { ("Save as", true) };
    let write: ExportWriter = Box::new(move |text, out, progress| {
        let range = selection.unwrap_or(0..text.len());
        for_each_piece(text, range.clone(), progress, |piece| out.write_all(piece))?;
        Ok(counted(range.end - range.start, "byte"))
    });
    Export { is_document, ..Export::new(label, write) }
}

/// Offers the edits as a patch if they can no longer be saved as a file. Returns whether it did.
fn offer_patch(app: &mut Inspector) -> bool {
    watch_file(app);
    if !app.document.is_original_lost() {
        return false;
    }
    let write: ExportWriter = Box::new(|text, out, _| {
        let changes = text.source().changes();
        super::patch::write(&changes, out)?;
        Ok(counted(changes.len() as u64, "edit"))
    });
    let mut name = app.document.path.clone().unwrap_or_default().into_os_string();
    name.push(".patch");
    let export = Export { is_patch: true, ..Export::new("Save the edits as a patch", write) };
    app.ask_with_suggestion(Question::SaveAs(export), &name.to_string_lossy());
    app.show_error("Not saved: another program has rewritten the file, so saving would mix two versions");
    true
}

/// Asks where to save the selection, or else the document. With edits inside a container, that is the container.
pub(crate) fn ask_to_save_bytes(app: &mut Inspector) {
    if app.must_wait_for_writing() {
        return;
    }
    if app.is_embedded() && app.viewport.anchor.is_none() {
        if app.documents().any(Document::has_unsaved_edits) {
            return leave_all_embedded(app, Box::new(ask_to_save_bytes));
        }
        let export = Export { label: "Extract these bytes to".into(), ..bytes_to_save(app) };
        return ask_to_export(app, Export { is_document: false, ..export }, "extracted");
    }
    if offer_patch(app) {
        return;
    }
    ask_for_name(app, bytes_to_save(app));
}

fn ask_for_name(app: &mut Inspector, export: Export) {
    let tag = if export.is_document { "edited" } else { "selection" };
    ask_to_export(app, export, tag);
}

/// Runs `:w`. Without a name it saves over the input, and does not ask first.
pub(crate) fn write_command(app: &mut Inspector, name: &str, then_quits: bool) {
    if app.must_wait_for_writing() {
        return;
    }
    if app.is_embedded() && app.viewport.anchor.is_none() {
        let name = name.to_owned();
        return leave_all_embedded(app, Box::new(move |app| write_command(app, &name, then_quits)));
    }
    let export = Export { then_quits, ..bytes_to_save(app) };
    match app.document.path.clone().filter(|_| app.document.watch.is_some()) {
        _ if !name.is_empty() => save_as(app, export, name),
        Some(_) if export.is_document && !app.document.is_edited() => {
            if then_quits {
                quit(app)
            } else {
                app.show_message("Nothing has changed")
            }
        }
        Some(path) if export.is_document => confirm_overwrite(app, export, path, false),
        // A device is not watched, and is only written after a question.
        None if export.is_document
            && app.document.source().shares_file_with(app.document.stored())
            && let Some(path) = app.document.path.clone() =>
        {
            confirm_overwrite(app, export, path, true)
        }
        _ => ask_for_name(app, export),
    }
}

/// Overwrites `path`. It asks first if `must_ask` is set, or if data could be lost that the user cannot see.
fn confirm_overwrite(app: &mut Inspector, export: Export, path: PathBuf, must_ask: bool) {
    watch_file(app);
    let caution = match &app.document.watch {
        _ if !app.document.path.as_deref().is_some_and(|input| is_same_file(input, &path)) => "",
        _ if !export.is_document => "The rest of the input would be lost. ",
        Some(watch) if watch.has_grown => "Its writer's next lines may be lost. ",
        _ => "",
    };
    if must_ask || !caution.is_empty() {
        app.ask(Question::Overwrite(Export { caution, ..export }, path));
    } else {
        write_export(app, export, path);
    }
}

/// Suggests a name beside the input's: `notes.edited.txt`.
pub(crate) fn ask_to_export(app: &mut Inspector, export: Export, tag: &str) {
    let suggestion = match &app.document.path {
        Some(path) if app.document.watch.is_some() => {
            let extension = path.extension().map(|extension| format!(".{}", extension.display()));
            path.with_extension(format!("{tag}{}", extension.unwrap_or_default()))
        }
        _ => format!("{tag}.txt").into(),
    };
    app.ask_with_suggestion(Question::SaveAs(export), &suggestion.to_string_lossy());
}

pub(crate) fn save_as(app: &mut Inspector, export: Export, typed: &str) {
    let in_home = typed.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    let mut path = in_home.unwrap_or_else(|| typed.into());
    if let Some(input) = app.document.path.as_deref().filter(|input| input.to_str().is_none()) {
        path = restore_invalid_bytes(input, &path);
    }
    if path.is_dir() {
        app.show_error(format!("{} is a directory", safe_path(&path)));
        app.ask_with_suggestion(Question::SaveAs(export), typed);
    } else if path.exists() {
        confirm_overwrite(app, export, path, true);
    } else {
        write_export(app, export, path);
    }
}

/// Writes `export` to `path` in the background. If that is the input, the rules for replacing a file apply.
pub(crate) fn write_export(app: &mut Inspector, export: Export, path: PathBuf) {
    // Bytes that another program has appended are read first. Saving would undo any other change, and is refused.
    if !export.is_patch && offer_patch(app) {
        return;
    }
    let is_input = app.document.path.as_deref().is_some_and(|input| is_same_file(input, &path));
    let known = app.document.watch.as_ref().map(|watch| watch.known).filter(|_| is_input);
    if known.is_some() && known != Stamp::of(&path) {
        ask_to_export(app, export, "edited");
        return app.show_error(
            "Not saved: another program has changed the file, and that would be lost. Choose another name",
        );
    }
    let then_quits = export.then_quits;
    let plan = SavePlan::new(&app.document, path, known, &export);
    start_writing(app, "Saving", move |text, progress| {
        if let Some(damage) = plan.damage(progress) {
            return Ok(Box::new(move |app| {
                let export = Export { allows_corruption: true, caution: "In spite of that: ", ..export };
                app.ask(Question::Overwrite(export, plan.path));
                app.show_error(format!("Not saved, since {damage}"));
            }));
        }
        // The check may have ended early because it was cancelled.
        if !progress.should_continue(0) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let outcome = match plan.patch(text).transpose() {
            Some(patched) => patched,
            None => match plan.refusal(text) {
                Ok(Some(refusal)) => return Ok(Box::new(move |app| show_refusal(app, &refusal, export, plan.path))),
                Ok(None) => plan.write(text, export.write, progress),
                Err(error) => Err(error),
            },
        };
        Ok(Box::new(move |app| finish_saving(app, &plan, outcome, is_input, then_quits)))
    });
}

/// Updates the document after a save, and says how the save went. `is_input` tells whether it replaced the input.
fn finish_saving(app: &mut Inspector, plan: &SavePlan, outcome: io::Result<String>, is_input: bool, then_quits: bool) {
    match outcome {
        Ok(summary) => {
            if plan.is_document {
                app.document.mark_saved(plan.revision);
            } else {
                app.viewport.anchor = None;
            }
            if plan.is_document && is_input {
                reopen_after_save(app, &plan.path);
            }
            app.show_message(format!("Saved {}: {summary}", safe_path(&plan.path)));
            if then_quits {
                quit(app);
            }
        }
        Err(error) => {
            let cause = describe_io_error(&error);
            app.show_error(format!("Not saved: {cause}; nothing was written to {}", safe_path(&plan.path)));
        }
    }
}

/// Says why the input was not replaced, and asks whether to do it anyway if that is allowed.
fn show_refusal(app: &mut Inspector, refusal: &Refusal, export: Export, path: PathBuf) {
    if refusal.can_be_forced() {
        app.ask(Question::Overwrite(Export { is_forced: true, caution: "In spite of that: ", ..export }, path));
    } else {
        ask_to_export(app, export, "edited");
    }
    app.show_error(format!("Not saved, since {refusal}"));
}

/// Puts back into `typed` the bytes of `input` that are not UTF-8, which the prompt showed as U+FFFD.
fn restore_invalid_bytes(input: &Path, typed: &Path) -> PathBuf {
    let restored = |part: &OsStr| {
        input.iter().chain(input.file_stem()).filter(|own| own.to_str().is_none()).find_map(|own| {
            let rest = part.to_str()?.strip_prefix(own.to_string_lossy().as_ref())?;
            Some(OsString::from_iter([own, rest.as_ref()]))
        })
    };
    typed.iter().map(|part| restored(part).unwrap_or_else(|| part.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::input::event::InputEvent;
    use crate::tui::input::key::Key;
    use crate::tui::inspector::TerminalRequest;
    use crate::tui::tests::Driver;

    #[test]
    #[cfg(unix)]
    fn a_name_that_is_not_utf8_keeps_its_bytes() {
        let path = |bytes| Path::new(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
        let spelt = restore_invalid_bytes(path(b"/d\xE9/n\xFF.txt"), Path::new("/d\u{FFFD}/n\u{FFFD}.edited.txt"));
        assert_eq!(spelt, path(b"/d\xE9/n\xFF.edited.txt"));
    }

    #[test]
    fn saving_waits_for_a_repair() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        std::fs::write(&path, "abc").unwrap();
        let mut driver = crate::tui::tests::on_file(&path);
        let (_go_on, waiting) = std::sync::mpsc::channel::<()>();
        start_writing(&mut driver.app, "Repairing", move |_, _| {
            waiting.recv().map_err(io::Error::other)?;
            Ok(Box::new(|_| {}))
        });
        write_command(&mut driver.app, "", false);
        assert!(driver.app.message.unwrap().text.starts_with("Repairing is not done yet"));
    }

    #[test]
    fn neither_another_task_nor_quitting_drops_a_save() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("slow");
        let (go_on, waiting) = std::sync::mpsc::channel::<()>();
        let write: ExportWriter = Box::new(move |_, out, _| {
            waiting.recv().map_err(io::Error::other)?;
            out.write_all(b"whole").map(|()| String::new())
        });
        let mut driver = Driver::new("abc");
        write_export(&mut driver.press("/ b Enter").app, Export::new("", write), path.clone());
        for key in ['n', ']', 'q'] {
            driver.app.handle(InputEvent::Key(Key::Char(key)));
            assert!(driver.app.message.as_ref().unwrap().text.starts_with("Saving is not done yet"), "{key}");
        }
        assert_eq!(driver.app.take_requests(), []);
        go_on.send(()).unwrap();
        assert_eq!(driver.sees("Saved").press("q").app.take_requests(), [TerminalRequest::Quit]);
        assert_eq!(std::fs::read(path).unwrap(), b"whole");
    }
}
