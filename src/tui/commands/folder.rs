//! Listing a folder, and opening its files.

use std::sync::{Arc, Mutex};

use super::inside::go_inside;
use super::panes::show_pane;
use crate::analysis::findings::{Kinds, Scope};
use crate::codec::encoding::Encoding;
use crate::codec::source::Input;
use crate::pipeline::folder::{Outbox, TextFile, Tree, in_order};
use crate::tui::input::keymap::Action;
use crate::tui::inspector::Inspector;
use crate::tui::state::document::{Document, EncodingReason};
use crate::tui::state::folder::{FileChecker, FolderFile, FolderListing, MAX_FILES};
use crate::tui::state::jobs::{Job, lock};

/// Starts checking the files of `tree`. Their list is shown in place of the document, which is empty.
pub(crate) fn list_folder(app: &mut Inspector, tree: Arc<Tree>, named: Option<Encoding>) {
    let checker = FileChecker {
        tree,
        named,
        skipped: Arc::default(),
        scope: Scope { languages: app.document.languages, ..Scope::of(Kinds::ALL) },
    };
    let own = checker.clone();
    let arrivals = Arc::<Mutex<Vec<FolderFile>>>::default();
    let shared = Arc::clone(&arrivals);
    let mut count = 0;
    let job = Job::spawn(&app.waker, move |progress| {
        let work = |found, outbox: &Outbox<'_, Option<FolderFile>>| {
            _ = outbox.send(own.check_entry(found, progress), size_of::<FolderFile>())
        };
        in_order(own.tree.walk(), rayon::current_num_threads(), work, |file| {
            count += usize::from(file.is_some());
            lock(&shared).extend(file);
            progress.should_continue(0) && count < MAX_FILES
        });
    });
    app.folder = Some(FolderListing {
        files: Vec::new(),
        ranked: Vec::new(),
        chosen: None,
        container_count: 0,
        filter: Default::default(),
        tally: Default::default(),
        arrivals,
        job: Some(job),
        recheck: None,
        checker,
    });
}

pub(crate) fn refresh_folder(app: &mut Inspector) {
    let is_visible = app.visible_folder().is_some();
    app.folder.iter_mut().filter(|_| is_visible).for_each(FolderListing::collect);
    if is_visible && app.pane.is_none() {
        show_pane(app, Action::Back, crate::tui::panes::files::open());
    }
}

/// Opens a file of the folder. Returns whether it could.
pub(crate) fn open_file(app: &mut Inspector, index: usize) -> bool {
    let Some(FolderListing { files, checker, .. }) = &app.folder else { return false };
    let FolderFile { entry: Some(entry), name, .. } = &files[index] else {
        app.show_message(
            files[index].error.clone().unwrap_or_else(|| "Only its name is wrong; `mojiscope check` says how".into()),
        );
        return false;
    };
    let name = name.clone();
    let path = entry.path.clone();
    let known = |file: TextFile| {
        (
            file.encoding,
            if file.is_named { EncodingReason::Named } else { EncodingReason::Detected(file.detection.into()) },
        )
    };
    let opened = entry.open(checker.named).and_then(|file| Ok((Input::open(&path)?, file.map(known))));
    let Some((Input::Seekable(source), known)) = app.or_show_error(opened) else { return false };
    go_inside(app, Document::in_languages(app.document.languages, name, source, known, 0).of_file(path), None);
    true
}

pub(crate) fn recheck_chosen_file(app: &mut Inspector) {
    let Some(folder) = &mut app.folder else { return };
    let Some((index, entry)) = folder.chosen.and_then(|index| Some((index, folder.files[index].entry.clone()?))) else {
        return;
    };
    let checker = folder.checker.clone();
    folder.recheck = Some((index, Job::spawn(&app.waker, move |progress| checker.check_entry(Ok(entry), progress))));
}
