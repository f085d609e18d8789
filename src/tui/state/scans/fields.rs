//! The fields of a known binary format at the cursor, and in the visible rows.

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::sync::Arc;

use crate::analysis::field_text::likelier_encoding;
use crate::analysis::language::Languages;
use crate::analysis::strings::FoundString;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::fields::{Field, FieldMap, FieldPath, FieldValue};
use crate::tui::state::jobs::{Job, JobProgress, Waker};

/// The most fields that are tinted, since those of a damaged file can overlap without end.
const MAX_VISIBLE: usize = 8192;
/// The longest file whose checksums are verified, since every edit starts that again.
const MAX_VERIFIED_LEN: u64 = 256 << 20;
/// The most faults that are kept.
const MAX_FAULTS: usize = 5000;

/// Which fields the screen needs.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct FieldRequest {
    pub generation: u64,
    pub len: u64,
    /// False while a pipe is being read, or if it was cut short.
    pub is_complete: bool,
    pub focus: u64,
    pub visible: Range<u64>,
}

#[derive(Default)]
pub(crate) struct NearbyFields {
    /// The fields that hold the cursor, outermost first.
    pub path: Vec<Field>,
    /// The encoding that the text of the innermost field is likelier to be in than the one that readers use.
    pub likelier: Option<Encoding>,
    /// Every second visible field.
    pub tinted: Vec<Range<u64>>,
}

#[derive(Default)]
pub(crate) struct FieldScan {
    /// `None` unless the format is known.
    pub map: Option<Arc<FieldMap>>,
    /// The last answer. It stays on the screen until the next one is there.
    pub nearby: NearbyFields,
    /// The wrong checksums and other faults in the whole file, in order, if its format has checksums.
    pub damage: Vec<Field>,
    damage_job: Option<Job<Vec<Field>>>,
    request: Option<FieldRequest>,
    job: Option<Job<io::Result<NearbyFields>>>,
}

impl FieldScan {
    pub(crate) fn refresh(
        &mut self,
        source: &Source,
        path: Option<&Path>,
        languages: Languages,
        request: FieldRequest,
        waker: &Waker,
    ) {
        let previous = self.request.replace(request.clone());
        let version = |it: &FieldRequest| (it.generation, it.len, it.is_complete);
        if previous.as_ref().map(version) != Some(version(&request)) {
            self.map = FieldMap::open_file(source, path).ok().flatten().map(Arc::new);
            self.damage.clear();
            let may_verify = request.is_complete && request.len <= MAX_VERIFIED_LEN;
            let map = self.map.clone().filter(|map| may_verify && map.has_checksums());
            self.damage_job = map.map(|map| Job::spawn(waker, move |progress| find_damage(&map, progress)));
        }
        if let Some(damage) = self.damage_job.as_mut().and_then(Job::take) {
            self.damage = damage;
            self.damage_job = None;
        }
        let Some(map) = self.map.clone() else {
            self.nearby = NearbyFields::default();
            self.job = None;
            return;
        };
        if previous.as_ref() != Some(&request) {
            self.job = Some(
                Job::spawn_urgent(waker, move |progress| find_nearby(&map, &request, languages, progress))
                    .wait_briefly(),
            );
        }
        if let Some(nearby) = self.job.as_mut().and_then(Job::take) {
            self.nearby = nearby.unwrap_or_default();
            self.job = None;
        }
    }

    /// Returns the first fault that starts inside a group, or that is exactly any other field.
    pub(crate) fn damage_in(&self, field: &Field) -> Option<&Field> {
        let next = self.damage.get(self.damage.partition_point(|fault| fault.span.start < field.span.start));
        next.filter(|fault| match field.value {
            FieldValue::Group => field.span.contains(&fault.span.start),
            _ => field.span == fault.span,
        })
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn is_busy(&self) -> bool {
        self.job.is_some() || self.damage_job.is_some()
    }
}

/// Reads the whole file, and returns its faults. An error in reading is shown when the rows are drawn.
fn find_damage(map: &FieldMap, progress: &JobProgress) -> Vec<Field> {
    let mut faults = Vec::new();
    let _ = map.visit_verified(|field| {
        let goes_on = progress.should_continue(field.span.start);
        faults.extend((field.value == FieldValue::Fault).then_some(field));
        if goes_on && faults.len() < MAX_FAULTS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    faults.sort_by_key(|fault| fault.span.start);
    faults
}

fn find_nearby(
    map: &FieldMap,
    request: &FieldRequest,
    languages: Languages,
    progress: &JobProgress,
) -> io::Result<NearbyFields> {
    let path = loop {
        match map.path_at(request.focus)? {
            FieldPath::Found(path) => break path,
            FieldPath::Pending if progress.should_continue(0) => {}
            FieldPath::Pending => return Ok(NearbyFields::default()),
        }
    };
    let mut leaves = Vec::new();
    // Counting from the start of each group keeps a field's tint the same however the rows are scrolled.
    let start = group_start(map, request.visible.start)?;
    let mut is_tinted = false;
    map.visit(start..request.visible.end, usize::MAX, |field| {
        is_tinted = field.value != FieldValue::Group && !is_tinted;
        // A long run of raw bytes is told apart by its tinted neighbours, and would only darken the screen.
        is_tinted &= field.value != FieldValue::Bytes || field.span.end - field.span.start <= 32;
        leaves.extend(is_tinted.then_some(field.span));
        if leaves.len() < MAX_VISIBLE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    let text = path.last().and_then(Field::text);
    let likelier = text.and_then(|text| likelier_encoding(map, request.focus, text, languages));
    Ok(NearbyFields { path, likelier, tinted: leaves })
}

/// Where the innermost group that holds `offset` starts, if that is near. Otherwise `offset` itself.
fn group_start(map: &FieldMap, offset: u64) -> io::Result<u64> {
    const REACH: u64 = 1 << 10;
    let FieldPath::Found(path) = map.path_at(offset)? else { return Ok(offset) };
    let group = path.iter().rfind(|field| field.value == FieldValue::Group);
    Ok(group.map(|group| group.span.start).filter(|start| offset - start <= REACH).unwrap_or(offset))
}

/// The text of `field` as a string that can be chosen, if it is stored as plain text.
pub(crate) fn string_of_field(field: &Field) -> Option<FoundString> {
    let FieldValue::Text(text) = &field.value else { return None };
    Some(FoundString { span: text.span.clone()?, encoding: text.encoding, text: text.decoded() })
}
