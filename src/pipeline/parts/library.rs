//! The public API for containers: [`Options::check_container`], [`Options::fix_container`] and their results.
//!
//! These are thin wrappers around [`walk()`] and [`plan_repair`], which the commands use too.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use super::{OpenContainer, PartCounts, PartEvent, PartPath, RepairSummary, ValueFinding, plan_repair, walk};
use crate::analysis::findings::{Kind, Kinds, Severity};
use crate::analysis::repair::Plan;
use crate::codec::source::{Input, Source};
use crate::codec::unicode::safe_path;
use crate::format::container::{Changes, Rebuilt, Result, copy_range};
use crate::pipeline::options::Options;
use crate::pipeline::{self, Mode, Overrides};

/// Which text of a container a [`PartFinding`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FoundIn {
    /// The content of a part, such as a member of an archive.
    Text,
    /// The name of a member.
    Name,
    /// A tag, a cell, a header or a paragraph.
    Value,
    /// The encoding that a part, or a whole table, declares.
    Label,
}

/// One thing that is wrong inside a container.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartFinding {
    /// The names of the parts that lead to it, outermost first. For a value, the last one is its place in words.
    pub part: Vec<String>,
    /// Which text it is in.
    pub found_in: FoundIn,
    /// What it is about.
    pub kind: Kind,
    /// How much it matters.
    pub severity: Severity,
    /// The offsets of its bytes in the part, or in the value's text as UTF-8.
    pub span: Range<u64>,
    /// Its line in the part or the value, from 1.
    pub line: u64,
    /// Its column in code points, from 1.
    pub column: u64,
    /// The cause, and what to do. It is safe to print, and its wording may change.
    pub message: String,
    /// The text that should stand in its place, if that is known for sure.
    pub remedy: Option<String>,
}

/// What was read in a container, and what was repaired.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContainerReport {
    /// The format of the outer container, such as `zip` or `gzip`.
    pub format: &'static str,
    /// How many parts were read as text.
    pub text_parts: u64,
    /// How many tags, cells, headers and paragraphs were read.
    pub values: u64,
    /// How many parts were skipped as binary data.
    pub binary_parts: u64,
    /// How many parts were not checked, since they are encrypted, signed or unsupported.
    pub unchecked_parts: u64,
    /// How many findings were repaired.
    pub repaired: u64,
    /// How many parts and values have repairs that could not be made safely.
    pub refused: u64,
    /// Whether the repaired container differs from the input.
    pub has_changes: bool,
}

impl ContainerReport {
    fn new(container: &OpenContainer, counts: PartCounts) -> Self {
        Self {
            format: container.format.name,
            text_parts: counts.texts,
            values: counts.values,
            binary_parts: counts.binaries,
            unchecked_parts: counts.unchecked,
            ..Self::default()
        }
    }
}

impl PartFinding {
    fn of_value(place: &PartPath, found_in: FoundIn, finding: &ValueFinding, value_text: &str) -> Self {
        let (line, column) = finding.position_in(value_text);
        Self {
            part: place.names.clone(),
            found_in,
            kind: finding.kind,
            severity: finding.severity,
            span: finding.span.start as u64..finding.span.end as u64,
            line,
            column,
            message: finding.message(),
            remedy: finding.remedy.clone().filter(|_| finding.is_sure),
        }
    }
}

fn open(source: &Source, path: Option<&Path>) -> io::Result<OpenContainer> {
    let name = path.map_or_else(|| "the input".into(), safe_path);
    let unknown = || io::Error::new(io::ErrorKind::InvalidInput, format!("{name}: not a container of a known format"));
    OpenContainer::open(source, &name, path)?.ok_or_else(unknown)
}

fn open_file(path: &Path) -> io::Result<OpenContainer> {
    open(&Input::open(path)?.into_source()?, Some(path))
}

impl Options {
    /// Gives `visit` each finding in an archive, a compressed file, a document, a mail, a tagged file or a database.
    ///
    /// Anything else fails with [`io::ErrorKind::InvalidInput`]. A container that is truncated, corrupt or past a limit
    /// fails with [`io::ErrorKind::InvalidData`].
    pub fn check_container(
        &self,
        reader: impl Read,
        mut visit: impl FnMut(PartFinding),
    ) -> io::Result<ContainerReport> {
        Ok(self.check_opened(&open(&Source::copy_of(reader)?, None)?, &mut visit)?)
    }

    /// Works like [`Self::check_container`], and also uses the files beside it: a `.cpg`, a database's journal, other songs.
    pub fn check_container_file(
        &self,
        path: impl AsRef<Path>,
        mut visit: impl FnMut(PartFinding),
    ) -> io::Result<ContainerReport> {
        Ok(self.check_opened(&open_file(path.as_ref())?, &mut visit)?)
    }

    /// Writes a repaired container of the same format. Nothing is written unless the result reads back as planned.
    pub fn fix_container(&self, reader: impl Read, mut writer: impl Write) -> io::Result<ContainerReport> {
        let container = open(&Source::copy_of(reader)?, None)?;
        let report = self.fix_opened(&container, |changes| {
            let (source, rebuilt) = container.rebuilt(changes)?;
            copy_range(&source, 0..source.len(), &mut writer)?;
            Ok(rebuilt)
        })?;
        writer.flush().map(|()| report)
    }

    /// Repairs a container in place, as `fix -w` does. One with nothing to repair is not written.
    pub fn fix_container_file(&self, path: impl AsRef<Path>) -> io::Result<ContainerReport> {
        let container = open_file(path.as_ref())?;
        Ok(self.fix_opened(&container, |changes| container.replace(changes, false))?)
    }

    fn check_opened(&self, container: &OpenContainer, visit: &mut dyn FnMut(PartFinding)) -> Result<ContainerReport> {
        let (scope, ignored) = self.check_scope();
        let mut report = |finding: PartFinding| {
            if scope.kinds.without(ignored).has(finding.kind) {
                visit(finding);
            }
        };
        let mut too_long = 0;
        let mut check = |event: PartEvent<'_>| {
            match event {
                PartEvent::Values(container, values) => {
                    let outcome = values.judge(container, &scope, &Plan::default(), &mut |value| {
                        for finding in &value.findings {
                            let place = value.path_in(&container.place);
                            report(PartFinding::of_value(&place, value.found_in(finding), finding, &value.text));
                        }
                        Ok(())
                    })?;
                    too_long += outcome.too_long;
                }
                PartEvent::Text(part) => {
                    if let Some(label) = &part.false_label {
                        report(PartFinding::of_value(&part.place, FoundIn::Label, &label.finding, ""));
                    }
                    let scope = part.narrowed(&scope);
                    let mut scan = pipeline::scan(part.text, &scope)?;
                    while let Some(batch) = scan.next_batch()? {
                        for finding in &batch.findings {
                            report(PartFinding {
                                part: part.place.names.clone(),
                                found_in: FoundIn::Text,
                                kind: finding.kind(),
                                severity: finding.severity(),
                                span: finding.span(),
                                line: finding.line(),
                                column: finding.column(),
                                message: finding.message(),
                                remedy: finding.remedy().map(String::from),
                            });
                        }
                    }
                }
            }
            Ok(())
        };
        let mut counts = walk(container, &self.part_options(), true, &mut check, &mut |_, _| Ok(()))?;
        counts.unchecked += too_long;
        Ok(ContainerReport::new(container, counts))
    }

    fn fix_opened(
        &self,
        container: &OpenContainer,
        write: impl FnOnce(&Changes) -> Result<Rebuilt>,
    ) -> Result<ContainerReport> {
        let mut request = self.repair_request(Mode::Replace(Overrides::default()));
        if !self.requests(Kind::NotUtf8) {
            request.plan.kinds = request.plan.kinds.without(Kinds::of(&[Kind::NotUtf8]));
        }
        let (changes, mut summary) = plan_repair(container, &request, &self.part_options(), false, &mut ())?;
        summary.add_declined(&write(&changes).map_err(|error| error.at(&container.place))?)?;
        let RepairSummary { repaired, skipped, obstacles, counts, .. } = summary;
        Ok(ContainerReport {
            repaired: repaired.total(),
            refused: skipped + obstacles.values().sum::<u64>(),
            has_changes: !changes.is_empty(),
            ..ContainerReport::new(container, counts)
        })
    }
}
