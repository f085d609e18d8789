//! Opening a part of a container, and applying the repairs that were taken in the review of a container.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::inside::go_inside;
use super::save::ask_to_save_bytes;
use super::task::{start_task, start_writing};
use crate::analysis::language::Languages;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::notation::counted;
use crate::codec::unicode::safe;
use crate::format::container::{ChangeLog, ContainerError, NewValue};
use crate::pipeline::parts::{ListedPart, OpenContainer, PartContent, PartOptions, ValueReader, plan_repair};
use crate::pipeline::{Mode, Overrides, RepairRequest};
use crate::tui::inspector::Inspector;
use crate::tui::state::backup::MAX_BACKUP_LEN;
use crate::tui::state::container::{ContainerAddress, PartAddress};
use crate::tui::state::document::{Document, EncodingReason};
use crate::tui::state::jobs::JobProgress;
use crate::tui::state::parent::InnerPlace;
use crate::tui::state::scans::parts::container_plan;

/// The repairs that the user has taken in a container.
#[derive(Default)]
pub(crate) struct ContainerRepairs {
    /// The new names, tags and cells, in rising order of their numbers.
    pub values: Vec<(u64, NewValue)>,
    /// The new encoding of the label that the values share.
    pub label: Option<Encoding>,
    /// The numbers of the parts that get their sure repairs, and of those that were offered and left.
    pub taken_parts: BTreeSet<u64>,
    pub left_parts: BTreeSet<u64>,
}

/// A part that has been read, ready to become a document.
struct LoadedPart {
    address: PartAddress,
    source: Source,
    /// Its encoding, if the container declares one, and whether that declaration is true.
    encoding: Option<(Encoding, bool)>,
}

impl LoadedPart {
    fn load(
        address: ContainerAddress,
        container: &OpenContainer,
        listed: ListedPart,
        languages: Languages,
    ) -> io::Result<Self> {
        let mut source = container.part_source(&listed.part)?;
        // A stored part lies in the outer file, and edits must not depend on that staying as it is.
        if listed.part.content.as_plain().is_some() && source.len() <= MAX_BACKUP_LEN {
            source = Source::copy_of(source.reader(0..source.len()))?;
        }
        let options = PartOptions::new(None, languages);
        let encoding = match listed.part.declared.as_ref().map(|_| container.open_part(&listed, &options, false)) {
            Some(Ok(PartContent::Text(part))) => Some((part.text.encoding, part.false_label.is_none())),
            _ => None,
        };
        let file_name = container.file_name_of(&listed.part);
        Ok(Self { address: PartAddress { container: address, listed, file_name }, source, encoding })
    }

    fn into_document(self, languages: Languages) -> Document {
        let PartAddress { container, listed, file_name } = &self.address;
        let own_name = if listed.part.name.is_empty() { file_name } else { &listed.part.name };
        let name = format!("{} › {}", container.name, safe(if own_name.is_empty() { "content" } else { own_name }));
        let known = self.encoding.map(|(encoding, is_true)| {
            (encoding, if is_true { EncodingReason::Labelled } else { EncodingReason::Mislabelled })
        });
        let mut document = Document::in_languages(languages, name, self.source, known, 0);
        document.part = Some(Arc::new(self.address));
        document
    }
}

/// Lists the parts of `container` up to the one with the number `id`, and returns that.
fn find_by_id(
    container: &OpenContainer,
    id: u64,
    languages: Languages,
    progress: &JobProgress,
) -> io::Result<ListedPart> {
    let values = ValueReader::new(container, &PartOptions::new(None, languages))?;
    let mut found = None;
    let listing = container.list_parts(&values, &mut |listed| {
        found = (listed.part.id == id).then_some(listed);
        if found.is_none() && progress.should_continue(0) { Ok(()) } else { Err(ContainerError::Stopped) }
    });
    match (found, listing) {
        (Some(listed), _) => Ok(listed),
        (None, Err(error)) => Err(error.into()),
        (None, Ok(())) => Err(io::Error::other("the container no longer has this part")),
    }
}

/// Opens the part with the number `id` in place of the document.
pub(crate) fn open_part(app: &mut Inspector, id: u64) {
    let address = app.document.container_address();
    let languages = app.document.languages;
    let generation = app.document.generation();
    start_task(app, "Opening the part", move |_, progress| {
        let container = address.require()?;
        let listed = find_by_id(&container, id, languages, progress)?;
        let part = LoadedPart::load(address, &container, listed, languages)?;
        Ok(Box::new(move |app| {
            if app.document.generation() == generation {
                let mut document = part.into_document(languages);
                document.is_from_list = true;
                enter_part(app, document);
            }
        }))
    });
}

/// Shows `part`, which was read from the current document, in its place.
pub(crate) fn enter_part(app: &mut Inspector, part: Document) {
    let place = part.part.clone().map(InnerPlace::Part);
    go_inside(app, part, place);
}

/// Reads the parts that `names` lead to, outermost first. A compressed stream on the way needs no name.
pub(crate) fn find_parts(outer: &Document, mut names: &[String]) -> io::Result<Vec<Document>> {
    let options = PartOptions::new(None, outer.languages);
    let mut parts: Vec<Document> = Vec::new();
    while let Some(name) = names.first() {
        let address = parts.last().unwrap_or(outer).container_address();
        let container = address.require()?;
        let wanted = if container.is_compression() { String::new() } else { name.clone() };
        let (listed, _) = container.select(&[wanted], &options)?;
        if !container.is_compression() || name.is_empty() || *name == container.file_name_of(&listed.part) {
            names = &names[1..];
        }
        parts.push(LoadedPart::load(address, &container, listed, outer.languages)?.into_document(outer.languages));
    }
    Ok(parts)
}

/// Rebuilds the container with `repairs` made, as one edit in memory.
pub(crate) fn repair_container(app: &mut Inspector, repairs: ContainerRepairs, then_saves: bool) {
    if app.document.edit_kinds().pending.is_some() {
        return app.show_error("Not repaired: save or undo the repairs of the last review first");
    }
    let address = app.document.container_address();
    let languages = app.document.languages;
    let generation = app.document.generation();
    start_writing(app, "Repairing", move |_, _| {
        let container = address.require()?;
        let mut log = ChangeLog::default();
        log.label = repairs.label;
        repairs.values.iter().try_for_each(|(id, value)| log.push_value(*id, value))?;
        let mut repaired_parts = 0;
        if !repairs.taken_parts.is_empty() {
            let mut request = RepairRequest::new(container_plan(), Mode::Replace(Overrides::default()));
            request.scope.languages = languages;
            let options = PartOptions::new(None, languages);
            let (planned, _) = plan_repair(&container, &request, &options, false, &mut ())?;
            // A part that was not offered changes only as the companion of another, as a `.cpg` file does.
            for change in planned.parts() {
                let (id, part) = change?;
                if !repairs.left_parts.contains(&id) {
                    repaired_parts += u64::from(repairs.taken_parts.contains(&id));
                    log.push_part(id, &part)?;
                }
            }
        }
        let changes = log.finish()?;
        let rebuilt = (!changes.is_empty()).then(|| address.rebuild(&container, changes)).transpose()?;
        let summary = summarize(&repairs, repaired_parts, rebuilt.as_ref().and_then(|rebuilt| rebuilt.declined));
        Ok(Box::new(move |app| {
            if app.document.generation() != generation {
                return app.show_error("Not repaired: the input changed in the meantime");
            }
            if let Some(rebuilt) = rebuilt {
                app.document.edit_container(rebuilt, app.viewport.cursor);
            }
            if then_saves {
                ask_to_save_bytes(app);
            }
            app.show_message(summary);
        }))
    });
}

fn summarize(repairs: &ContainerRepairs, repaired_parts: u64, declined: Option<(usize, &str)>) -> String {
    let values = repairs.values.len().saturating_sub(declined.map_or(0, |(count, _)| count)) as u64;
    let missed = repairs.taken_parts.len() as u64 - repaired_parts;
    let clauses = [
        (values > 0).then(|| format!("{} repaired", counted(values, "value"))),
        repairs.label.map(|label| format!("the label now says {label}")),
        (repaired_parts > 0).then(|| format!("{} repaired", counted(repaired_parts, "part"))),
        declined.map(|(count, reason)| format!("{count} left, since {reason}")),
        (missed > 0).then(|| format!("no sure repair in {}, which you can open and review", counted(missed, "part"))),
    ];
    format!("In memory: {}", Vec::from_iter(clauses.into_iter().flatten()).join(", "))
}
