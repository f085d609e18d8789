//! The background check of a container: its damaged values, its parts, and a verdict for each part.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::part_table::{PartTable, PartVerdict};
use crate::analysis::findings::{Kind, Kinds, Scope, Tally};
use crate::analysis::language::Languages;
use crate::analysis::repair::Plan;
use crate::codec::encoding::Encoding;
use crate::codec::source::describe_io_error;
use crate::format::container::Changes;
use crate::format::container::{ContainerError, Protection, Result, Unchecked};
use crate::pipeline;
use crate::pipeline::parts::{
    JudgedValue, ListedPart, OpenContainer, PartContent, PartEvent, PartOptions, PartText, ValueReader, walk,
};
use crate::tui::state::container::ContainerAddress;
use crate::tui::state::corruption::{ContainerHealth, check_health, is_corruption};
use crate::tui::state::jobs::{Job, JobProgress, Waker, lock};

/// The most damaged values that are listed.
const MAX_VALUES: usize = 100_000;
/// The check of a container over this size waits a moment first, since typing would only cancel it.
const MAX_LEN_WITHOUT_DELAY: u64 = 256 << 10;
const DELAY: Duration = Duration::from_millis(40);

#[derive(Default)]
pub(crate) struct ContainerContents {
    /// The name of the format. It stays `None` if the bytes are not a container.
    pub title: Option<&'static str>,
    pub parts: PartTable,
    /// The names, tags and cells that have problems.
    pub values: Vec<JudgedValue>,
    /// The index in `values` of each name, by the number of the value.
    pub names: HashMap<u64, usize>,
    /// The right encoding, if the label that the values share is false.
    pub label: Option<Encoding>,
    pub tally: Tally,
    /// How many values were read, and how many parts could not be checked.
    pub value_count: u64,
    pub unchecked: u64,
    /// Why the check stopped early, or why it was not made.
    pub error: Option<String>,
    /// Whether it or one of its parts is corrupt or truncated.
    pub is_corrupt: bool,
    pub is_done: bool,
}

pub(crate) struct ContainerScan {
    /// The length of the input, which changes while a pipe is read.
    pub len: u64,
    contents: Arc<Mutex<ContainerContents>>,
    _job: Job<()>,
}

/// What to look for in a container. Valid text in another encoding than UTF-8 is not a problem there.
pub(crate) fn container_scope(languages: Languages) -> Scope {
    Scope { languages, ..Scope::of(Kinds::ALL.without(Kinds::of(&[Kind::NotUtf8]))) }
}

/// The plan that makes every sure repair, and keeps each text in its encoding.
pub(crate) fn container_plan() -> Plan {
    let mut plan = Plan::default();
    plan.kinds = plan.kinds.without(Kinds::of(&[Kind::NotUtf8]));
    plan
}

/// The plan that gives a repair for every value that has one, sure or not.
fn offering_plan() -> Plan {
    let mut plan = container_plan();
    plan.takes_unsure = true;
    plan
}

/// Fails unless each of the new values in `changes` is still the repair of the value with its number.
///
/// Another program can change a database through its journal while the file itself stays the same. The numbers may
/// then mean other rows than those that were reviewed.
pub(crate) fn confirm_repairs(container: &OpenContainer, changes: &Changes, languages: Languages) -> Result<()> {
    let mut reviewed = changes.values();
    let mut confirmed = 0;
    let values = ValueReader::new(container, &PartOptions::new(None, languages))?;
    values.judge(container, &container_scope(languages), &offering_plan(), &mut |value| {
        confirmed += usize::from(reviewed.get(value.id)?.is_some_and(|new| Some(new) == value.repair));
        Ok(())
    })?;
    match confirmed == changes.values().count() {
        true => Ok(()),
        false => Err(ContainerError::refused("its values have changed since the review; undo it, and review again")),
    }
}

fn check_cancelled(progress: &JobProgress) -> Result<()> {
    if progress.should_continue(0) { Ok(()) } else { Err(ContainerError::Stopped) }
}

fn tally_text(part: PartText, scope: &Scope, tally: &mut Tally, progress: &JobProgress) -> Result<()> {
    if let Some(label) = &part.false_label {
        tally.add_one(label.finding.kind, label.finding.severity);
    }
    let scope = part.narrowed(scope);
    let mut scan = pipeline::scan(part.text, &scope)?;
    while let Some(batch) = scan.next_batch()? {
        check_cancelled(progress)?;
        batch.findings.iter().for_each(|finding| tally.add(finding));
    }
    Ok(())
}

/// Counts the problems in `container` at any depth. Also returns how many of its parts could not be checked.
pub(crate) fn tally_container(
    container: &OpenContainer,
    options: &PartOptions,
    progress: &JobProgress,
) -> Result<(Tally, u64)> {
    let scope = container_scope(options.languages);
    let mut tally = Tally::default();
    let mut count = |event: PartEvent<'_>| {
        check_cancelled(progress)?;
        match event {
            PartEvent::Text(part) => tally_text(*part, &scope, &mut tally, progress),
            PartEvent::Values(container, values) => {
                let mut add = |value: JudgedValue| {
                    value.findings.iter().for_each(|finding| tally.add_one(finding.kind, finding.severity));
                    check_cancelled(progress)
                };
                values.judge(container, &scope, &container_plan(), &mut add).map(drop)
            }
        }
    };
    let counts = walk(container, options, true, &mut count, &mut |_, _| check_cancelled(progress))?;
    Ok((tally, counts.unchecked))
}

fn check_part(
    container: &OpenContainer,
    listed: &ListedPart,
    options: &PartOptions,
    progress: &JobProgress,
) -> Result<PartVerdict> {
    let mut verdict = PartVerdict::default();
    let mut tally = Tally::default();
    match container.open_part(listed, options, true)? {
        PartContent::Text(part) => {
            let is_ascii = part.detection.as_ref().is_some_and(|detection| detection.is_ascii);
            verdict.content = if is_ascii { "plain ASCII" } else { part.text.encoding.name() };
            verdict.is_checked = true;
            tally_text(*part, &container_scope(options.languages), &mut tally, progress)?;
        }
        PartContent::Container(nested) => {
            let unchecked;
            (tally, unchecked) = tally_container(&nested, options, progress)?;
            verdict.content = nested.format.title;
            verdict.is_checked = true;
            verdict.skip_reason = (unchecked > 0).then(|| "some of its parts cannot be read".into());
        }
        PartContent::Binary => verdict.content = "binary",
        PartContent::Structure => verdict.content = "structure",
        PartContent::Unchecked(reason) => verdict.skip_reason = Some(reason.to_string()),
    }
    verdict.problems = (tally.total() > 0).then_some(tally);
    Ok(verdict)
}

fn check_container(
    address: &ContainerAddress,
    options: &PartOptions,
    contents: &Mutex<ContainerContents>,
    progress: &JobProgress,
) -> io::Result<()> {
    let Some(container) = address.open()? else { return Ok(()) };
    lock(contents).title = Some(container.format.title);
    let values = ValueReader::new(&container, options)?;
    lock(contents).value_count = values.text_count;
    container.list_parts(&values, &mut |listed| {
        check_cancelled(progress)?;
        match lock(contents).parts.push(&listed.part) {
            true => Ok(()),
            false => Err(ContainerError::refused("the list is full; `mojiscope check` reads all parts")),
        }
    })?;
    if container.protection() == Some(Protection::Signed) {
        return Err(ContainerError::Unchecked(Unchecked::Signed).into());
    }
    check_values(&container, &values, options, contents, progress)?;
    Ok(check_parts(&container, &values, options, contents, progress)?)
}

fn check_values(
    container: &OpenContainer,
    values: &ValueReader,
    options: &PartOptions,
    contents: &Mutex<ContainerContents>,
    progress: &JobProgress,
) -> Result<()> {
    let outcome = values.judge(container, &container_scope(options.languages), &offering_plan(), &mut |value| {
        check_cancelled(progress)?;
        let mut contents = lock(contents);
        value.findings.iter().for_each(|finding| contents.tally.add_one(finding.kind, finding.severity));
        let index = contents.values.len();
        if index < MAX_VALUES {
            contents.names.extend(value.is_name().then_some((value.id, index)));
            contents.values.push(value);
        }
        Ok(())
    })?;
    lock(contents).label = outcome.label;
    Ok(())
}

/// Gives each part in the table its verdict. The parts are listed a second time, since the table cannot open them.
fn check_parts(
    container: &OpenContainer,
    values: &ValueReader,
    options: &PartOptions,
    contents: &Mutex<ContainerContents>,
    progress: &JobProgress,
) -> Result<()> {
    let mut index = 0;
    container.list_parts(values, &mut |listed| {
        check_cancelled(progress)?;
        let verdict = check_part(container, &listed, options, progress).unwrap_or_else(|error| {
            lock(contents).is_corrupt |= is_corruption(&error);
            PartVerdict { skip_reason: Some(error.cause().to_string()), ..PartVerdict::default() }
        });
        let mut contents = lock(contents);
        verdict.problems.iter().for_each(|problems| contents.tally.merge(problems));
        contents.unchecked += u64::from(verdict.skip_reason.is_some());
        contents.parts.set_verdict(index, verdict);
        index += 1;
        Ok(())
    })
}

impl ContainerScan {
    /// Starts the check. If the container `is_edited`, its binary parts are read to their ends too.
    pub(crate) fn start(address: ContainerAddress, languages: Languages, is_edited: bool, waker: &Waker) -> Self {
        let len = address.source.len();
        let contents = Arc::<Mutex<ContainerContents>>::default();
        let shared = Arc::clone(&contents);
        let job = Job::spawn(waker, move |progress| {
            if len > MAX_LEN_WITHOUT_DELAY {
                std::thread::sleep(DELAY);
            }
            let check = || check_container(&address, &PartOptions::new(None, languages), &shared, progress);
            let error = progress.should_continue(0).then(check).and_then(io::Result::err).map(ContainerError::from);
            let must_read_all = is_edited && progress.should_continue(0) && !lock(&shared).is_corrupt;
            let is_corrupt = error.as_ref().is_some_and(is_corruption)
                || must_read_all && matches!(check_health(&address, progress), ContainerHealth::Corrupt(_));
            let mut contents = lock(&shared);
            contents.is_corrupt |= is_corrupt;
            contents.error = error.map(|error| match error {
                ContainerError::Io(error) => describe_io_error(&error),
                other => other.cause().to_string(),
            });
            contents.is_done = true;
        });
        Self { len, contents, _job: job }
    }

    pub(crate) fn contents(&self) -> MutexGuard<'_, ContainerContents> {
        lock(&self.contents)
    }
}
