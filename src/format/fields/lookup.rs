//! Finds the fields at an offset or in a range, for the inspector and `dump --view fields`.

use super::walk::FieldQuery;
use super::{Field, FieldMap, FieldValue};
use crate::codec::source::Source;
use std::fs::File;
use std::io::{self, Read};
use std::ops::{ControlFlow, Range};
use std::path::Path;

/// The answer of [`FieldMap::path_at`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FieldPath {
    /// The fields that hold the byte, outermost first. There are none if the byte belongs to no known field.
    Found(Vec<Field>),
    /// The byte lies far along a list that has to be read from its start. Ask again: each call goes on from the last.
    Pending,
}

impl FieldMap {
    /// Like [`Self::open`], but finds the `.cpg` file itself if `source` is the file at `path`.
    pub(crate) fn open_file(source: &Source, path: Option<&Path>) -> io::Result<Option<Self>> {
        let table = path.filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("dbf")));
        let mut beside = table.into_iter().flat_map(|path| ["cpg", "CPG"].map(|it| path.with_extension(it)));
        let mut cpg = None;
        if let Some(path) = beside.find(|path| path.is_file()) {
            File::open(path)?.take(256).read_to_end(cpg.insert(Vec::new()))?;
        }
        Self::open(source, cpg.as_deref())
    }

    /// Finds the fields that hold the byte at `offset`. One call takes about a millisecond at most.
    pub(crate) fn path_at(&self, offset: u64) -> io::Result<FieldPath> {
        let mut path: Vec<Field> = Vec::new();
        let query = FieldQuery { may_pause: true, ..FieldQuery::all_in(offset..offset.saturating_add(1)) };
        let is_complete = self.run(query, &mut |field| {
            if !field.span.contains(&offset) {
                return ControlFlow::Continue(());
            }
            // Where fields overlap, the first one counts.
            if field.depth != path.len() {
                return ControlFlow::Break(());
            }
            let is_group = field.value == FieldValue::Group;
            path.push(field);
            if is_group { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(if is_complete { FieldPath::Found(path) } else { FieldPath::Pending })
    }

    /// Calls `visit` with each field that overlaps `span` and is at most `max_depth` deep, each group before its fields.
    ///
    /// For the children of a group, pass its span and its depth plus one. If [`Self::path_at`] has answered for an offset,
    /// this is as quick for the bytes around it.
    pub(crate) fn visit(
        &self,
        span: Range<u64>,
        max_depth: usize,
        mut visit: impl FnMut(Field) -> ControlFlow<()>,
    ) -> io::Result<()> {
        self.run(FieldQuery { max_depth, ..FieldQuery::all_in(span) }, &mut visit).map(drop)
    }
}
