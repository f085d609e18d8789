//! Keeping up with an input that changes: a pipe that is still sending, or a file that grows or is replaced.

use std::time::Duration;

use super::{Document, Inspector};
use crate::source::{Input, Source, Stamp};

impl Inspector {
    /// How often the file should be looked at, if there is one.
    pub(crate) fn watch_interval(&self) -> Option<Duration> {
        self.document.path.as_ref().filter(|_| self.document.source().spool_status().is_none())?;
        Some(Duration::from_millis(if self.is_following { 200 } else { 1000 }))
    }

    /// It costs one `stat`.
    pub(crate) fn file_has_changed(&self) -> bool {
        let Document { path, stamp, is_behind, .. } = &self.document;
        let may_catch_up = *is_behind && !self.document.is_edited();
        self.watch_interval().is_some() && (may_catch_up || path.as_deref().and_then(Stamp::of) != *stamp)
    }

    pub(super) fn toggle_following(&mut self) {
        self.is_following ^= true;
        if self.is_following {
            self.cursor = self.last_offset();
        }
    }

    pub(super) fn take_in_pipe(&mut self) {
        let source = self.document.source();
        if let Some(longer) =
            source.spool_status().filter(|_| !self.document.is_edited()).and_then(|_| source.refreshed())
        {
            self.grow(longer);
        }
    }

    fn grow(&mut self, source: Source) {
        self.document.grow(source);
        if self.is_following {
            self.cursor = self.last_offset();
        }
    }

    pub(super) fn watch_file(&mut self) {
        let Some(path) = self.document.path.clone().filter(|_| self.file_has_changed()) else { return };
        let stamp = Stamp::of(&path);
        let before = std::mem::replace(&mut self.document.stamp, stamp);
        self.document.is_behind = stamp.is_some() && self.document.has_unsaved_edits();
        let Some(stamp) = stamp else { return self.say("The file was deleted or moved; this is what it held") };
        if self.document.is_behind {
            return self.complain(match before.is_some_and(|before| before.identity == stamp.identity) {
                true => "The file changed on disk; your edits are kept, but now lie on its new bytes",
                false => "The file was replaced on disk; this is the old one, and your edits are kept",
            });
        }
        let has_grown = before.is_some_and(|before| before.identity == stamp.identity && before.len < stamp.len);
        // Rewriting in place also makes a file longer. Only a follower is sure that it is being appended to.
        let longer =
            self.document.source().refreshed().filter(|_| has_grown && self.is_following && !self.document.is_edited());
        if let Some(longer) = longer {
            return self.grow(longer);
        }
        if let Some(Input::Seekable(source)) = self.or_complain(Input::open(&path)) {
            self.document.reload(source);
            self.cursor = if self.is_following { self.last_offset() } else { self.cursor };
            self.say(if has_grown { "The file grew, and was reloaded" } else { "The file changed, and was reloaded" });
        }
    }
}
