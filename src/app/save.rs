//! Writing a file under a name that the user gives: atomically, in the background, and never over another unasked.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::background::Finish;
use super::jobs::Progress;
use super::{Action, Inspector, Question};
use crate::source::{Output, describe_io_error};
use crate::text::Text;
use crate::unicode::safe_path;

/// Writes the content, and returns a few words on it. It may stop early when `Progress` says so.
type Writer = Box<dyn FnOnce(&Text, &mut dyn Write, &Progress) -> io::Result<String> + Send>;

/// Something that is about to be written to a file.
pub(crate) struct Export {
    pub(super) label: String,
    pub(super) write: Writer,
    /// Whether it is the document itself, whose edits then count as saved.
    pub(super) is_document: bool,
}

/// Hands `visit` the bytes of `range` in pieces, until they end or the task is cancelled.
pub(super) fn for_each_piece(
    text: &Text,
    range: std::ops::Range<u64>,
    progress: &Progress,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    const PIECE: u64 = 256 << 10;
    for start in range.clone().step_by(PIECE as usize).take_while(|start| progress.go_on(*start)) {
        let end = range.end.min(start + PIECE);
        let piece = text.source().read(start..end)?;
        if start + (piece.len() as u64) < end {
            return Err(io::Error::other("the input was cut short while it was read"));
        }
        visit(&piece)?;
    }
    Ok(())
}

impl Inspector {
    /// Starts a task that no other replaces.
    pub(super) fn start_writing(
        &mut self,
        label: &'static str,
        work: impl FnOnce(&Text, &Progress) -> io::Result<Finish> + Send + 'static,
    ) {
        self.start_task(label, work);
        if let Some(task) = &mut self.task {
            task.writes = true;
        }
    }

    /// Says so, if it is so.
    pub(super) fn must_wait_for_writing(&mut self) -> bool {
        let Some(task) = self.task.as_ref().filter(|task| task.writes) else { return false };
        let cancel = self.settings.keys.hint(Action::Back);
        self.complain(format!("{} is not done yet. Wait for it, or cancel it with {cancel}", task.label));
        true
    }

    pub(super) fn ask_to_save_bytes(&mut self) {
        let write: Writer = Box::new(|text, out, progress| {
            for_each_piece(text, 0..text.len(), progress, |piece| out.write_all(piece))?;
            Ok(crate::text::notation::counted(text.len(), "byte"))
        });
        self.ask_to_export(Export { label: "Save as".into(), write, is_document: true }, "edited");
    }

    /// Suggests a name beside the input's: `notes.edited.txt`.
    pub(super) fn ask_to_export(&mut self, export: Export, tag: &str) {
        let suggestion = match &self.document.path {
            Some(path) if self.document.stamp.is_some() => {
                let extension = path.extension().map(|extension| format!(".{}", extension.display()));
                path.with_extension(format!("{tag}{}", extension.unwrap_or_default()))
            }
            _ => format!("{tag}.txt").into(),
        };
        self.ask_with(Question::SaveAs(export), &suggestion.to_string_lossy());
    }

    pub(super) fn save_as(&mut self, export: Export, typed: &str) {
        let in_home = typed.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let mut path = in_home.unwrap_or_else(|| typed.into());
        if let Some(input) = self.document.path.as_deref().filter(|input| input.to_str().is_none()) {
            path = spelt_like(input, &path);
        }
        if path.is_dir() {
            self.complain(format!("{} is a directory", safe_path(&path)));
            self.ask_with(Question::SaveAs(export), typed);
        } else if path.exists() {
            self.ask(Question::Overwrite(export, path));
        } else {
            self.write(export, path);
        }
    }

    pub(super) fn write(&mut self, export: Export, path: PathBuf) {
        let revision = self.document.revision();
        self.start_writing("Saving", move |text, progress| {
            let outcome = write_whole(&path, export.write, text, progress);
            Ok(Box::new(move |app| match outcome {
                Ok(summary) => {
                    if export.is_document {
                        app.document.mark_saved(revision);
                    }
                    app.watch_file();
                    app.say(format!("Saved {}: {summary}", safe_path(&path)));
                }
                Err(error) => app.complain(format!(
                    "Not saved: {}; nothing was written to {}",
                    describe_io_error(&error),
                    safe_path(&path)
                )),
            }))
        });
    }
}

/// `typed` with the bytes of `input` again where the prompt, which holds only text, showed U+FFFD for them.
fn spelt_like(input: &Path, typed: &Path) -> PathBuf {
    let restored = |part: &OsStr| {
        input.iter().chain(input.file_stem()).filter(|own| own.to_str().is_none()).find_map(|own| {
            let rest = part.to_str()?.strip_prefix(own.to_string_lossy().as_ref())?;
            Some(OsString::from_iter([own, rest.as_ref()]))
        })
    };
    typed.iter().map(|part| restored(part).unwrap_or_else(|| part.into())).collect()
}

fn write_whole(path: &Path, write: Writer, text: &Text, progress: &Progress) -> io::Result<String> {
    let mut out = io::BufWriter::new(Output::create(path)?);
    let summary = write(text, &mut out, progress)?;
    if !progress.go_on(text.len()) {
        return Err(io::ErrorKind::Interrupted.into());
    }
    out.into_inner()?.commit()?;
    Ok(summary)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::{Event, Key, Request};
    use crate::ui::tests::Driver;

    #[test]
    #[cfg(unix)]
    fn a_name_that_is_not_utf8_keeps_its_bytes() {
        let path = |bytes| Path::new(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
        let spelt = spelt_like(path(b"/d\xE9/n\xFF.txt"), Path::new("/d\u{FFFD}/n\u{FFFD}.edited.txt"));
        assert_eq!(spelt, path(b"/d\xE9/n\xFF.edited.txt"));
    }

    #[test]
    fn neither_another_task_nor_quitting_drops_a_save() {
        let folder = tempfile::tempdir().unwrap();
        let (path, (go_on, waiting)) = (folder.path().join("slow"), std::sync::mpsc::channel::<()>());
        let write: Writer = Box::new(move |_, out, _| {
            waiting.recv().map_err(io::Error::other)?;
            out.write_all(b"whole").map(|()| String::new())
        });
        let mut driver = Driver::new("abc");
        driver.press("/ b Enter").app.write(Export { label: String::new(), write, is_document: false }, path.clone());
        for key in ['n', ']', 'q'] {
            driver.app.handle(Event::Key(Key::Char(key)));
            assert!(driver.app.message.as_ref().unwrap().text.starts_with("Saving is not done yet"), "{key}");
        }
        assert_eq!(driver.app.take_requests(), []);
        go_on.send(()).unwrap();
        assert_eq!(driver.sees("Saved").press("q").app.take_requests(), [Request::Quit]);
        assert_eq!(std::fs::read(path).unwrap(), b"whole");
    }
}
