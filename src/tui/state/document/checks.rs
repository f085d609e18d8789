//! Starts the background scans that a document needs, and gives access to their results.

use std::path::Path;
use std::sync::{Arc, MutexGuard};

use super::{Document, EncodingReason};
use crate::analysis::findings::{Kind, Kinds, Scope};
use crate::analysis::strings;
use crate::codec::encoding::Encoding;
use crate::codec::source::SpoolStatus;
use crate::format::container::{Format, HEAD_LEN, PartKind, candidates};
use crate::tui::state::container::ContainerAddress;
use crate::tui::state::jobs::Waker;
use crate::tui::state::scans::ScanRequest;
use crate::tui::state::scans::fields::{FieldRequest, FieldScan};
use crate::tui::state::scans::findings::{FindingsScan, ScanSetup};
use crate::tui::state::scans::parts::{ContainerContents, ContainerScan};
use crate::tui::state::scans::strings::{MAX_AUTO_LISTED_IN_CONTAINER, MAX_LISTED};

/// A larger container is checked only when the user opens the list of its parts.
const MAX_AUTO_CHECKED_LEN: u64 = 64 << 20;
/// How many bytes are sampled for evidence before the first findings are shown.
const EVIDENCE_LEN: u64 = 16 << 20;

impl Document {
    /// Returns the scan for findings. Binary data has none.
    pub(crate) fn findings(&self) -> Option<&FindingsScan> {
        self.scans.findings.as_ref()
    }

    /// Starts or updates every scan that the next frame needs.
    pub(crate) fn refresh_scans(&mut self, wants: &ScanRequest, waker: &Waker) {
        // Valid text in another encoding is not listed as a problem, because the header already says so.
        let scope = Scope::of(Kinds::ALL.without(Kinds::of(&[Kind::NotUtf8])));
        let scope = self.file_name().map_or(scope.clone(), |path| scope.for_file(path, false));
        let setup = (!self.is_binary()).then(|| ScanSetup {
            scope: Scope { languages: self.languages, reach: EVIDENCE_LEN, ..scope },
            is_named: !matches!(self.encoding_reason, EncodingReason::Detected(_)),
            locks: Arc::clone(&self.locks),
        });
        self.scans.refresh(&self.text, setup, wants, waker);
        if self.len() <= MAX_AUTO_CHECKED_LEN {
            self.check_container(waker);
        }
        if self.is_binary() || self.format.is_some() && self.has_fixed_layout() {
            let request = FieldRequest {
                generation: self.generation,
                len: self.len(),
                is_complete: self.source().spool_status().is_none_or(|status| status == SpoolStatus::Complete),
                focus: wants.focus,
                visible: wants.visible.clone(),
            };
            self.fields.refresh(self.text.source(), self.path.as_deref(), self.languages, request, waker);
        } else {
            self.fields = FieldScan::default();
        }
        if self.is_binary() {
            let is_container = self.container_formats().iter().any(|format| !format.is_only_metadata());
            let limit = if is_container { MAX_AUTO_LISTED_IN_CONTAINER } else { MAX_LISTED };
            self.strings.refresh(
                self.text.source(),
                &self.string_options(wants.table),
                wants.visible.clone(),
                limit,
                waker,
            );
        }
    }

    /// How to open the bytes as they are now as a container.
    pub(crate) fn container_address(&self) -> ContainerAddress {
        // SQLite reads a database through its path, and would not see edits in memory.
        let is_edited_database =
            self.is_edited() && self.source().read(0..16).is_ok_and(|head| head == b"SQLite format 3\0");
        let path = self.path.clone().filter(|_| !is_edited_database);
        ContainerAddress { source: self.source().clone(), name: self.name.clone(), path, part: self.part.clone() }
    }

    /// Returns the container formats that its first bytes and its name suggest.
    fn container_formats(&self) -> Vec<&'static Format> {
        let head = self.source().read(0..HEAD_LEN as u64).unwrap_or_default();
        let name = self.file_name().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        candidates(&head, &name)
    }

    /// Starts checking the parts and values, if it may be a container and they are not being checked already.
    pub(crate) fn check_container(&mut self, waker: &Waker) {
        let len = self.len();
        self.scans.container.take_if(|scan| scan.len != len && scan.contents().is_done);
        let has_signature = || {
            let is_declared =
                self.part.as_ref().is_some_and(|part| matches!(part.listed.part.kind, PartKind::Container(_)));
            is_declared || !self.container_formats().is_empty()
        };
        let is_whole = self.source().spool_status() != Some(SpoolStatus::Reading);
        if self.scans.container.is_none() && is_whole && *self.may_be_container.get_or_init(has_signature) {
            self.scans.container =
                Some(ContainerScan::start(self.container_address(), self.languages, self.is_edited(), waker));
        }
    }

    /// What has been found in it so far, if it is a container.
    pub(crate) fn container(&self) -> Option<MutexGuard<'_, ContainerContents>> {
        let contents = self.scans.container.as_ref()?.contents();
        (contents.title.is_some() || contents.error.is_some() || !contents.is_done).then_some(contents)
    }

    fn string_options(&self, table: Option<Encoding>) -> strings::StringOptions {
        strings::StringOptions {
            encodings: Vec::from_iter(table),
            languages: self.languages,
            fields: self.fields.map.clone(),
            ..Default::default()
        }
    }

    pub(crate) fn list_strings(&mut self, table: Option<Encoding>, waker: &Waker) {
        self.strings.list(self.text.source(), &self.string_options(table), MAX_LISTED, waker);
    }
}
