//! Applies the repairs of a value's findings to get its new text, and checks that the container can take that text.
//!
//! A repair is dropped, with the reason, if it does not fit its field or the file's encoding, or if a new name would
//! collide with another or point to another folder.

use std::collections::HashMap;
use std::hash::BuildHasher;

use super::JudgedValue;
use crate::analysis::findings::Kind;
use crate::analysis::repair::Plan;
use crate::format::container::{NewValue, Result, ValueRole};
use crate::pipeline::parts::OpenContainer;

/// Decides the repairs of one container's values.
pub(super) struct RepairCheck<'a> {
    container: &'a OpenContainer,
    plan: &'a Plan,
    /// Whether the shared label is false and stays so.
    keeps_false_label: bool,
    /// The sorted hashes of all the names as they are now. They are read when the first name is repaired.
    old_names: Option<Vec<u64>>,
    /// For the hash of each new name, the hash of the name that becomes it.
    new_names: HashMap<[u8; 8], u32>,
}

impl<'a> RepairCheck<'a> {
    pub(super) fn new(container: &'a OpenContainer, plan: &'a Plan, keeps_false_label: bool) -> Self {
        Self { container, plan, keeps_false_label, old_names: None, new_names: HashMap::new() }
    }

    /// Sets the repair of `value`, or the obstacle to it.
    pub(super) fn decide(&mut self, value: &mut JudgedValue) -> Result<()> {
        let own = &value.findings[usize::from(value.shows_false_label)..];
        let misread = own.first().filter(|finding| finding.kind == Kind::Declaration);
        let mut edits = Vec::new();
        let mut text = String::new();
        let mut done = 0;
        for finding in own.iter().filter(|finding| finding.kind != Kind::Declaration && finding.is_taken_by(self.plan))
        {
            if let Some(remedy) = finding.remedy.as_ref().filter(|_| finding.span.start >= done) {
                text.extend([&value.text[done..finding.span.start], remedy.as_str()]);
                edits.push((finding.span.clone(), remedy.clone()));
                done = finding.span.end;
            }
        }
        text.push_str(&value.text[done..]);
        let takes_encoding = misread.is_some_and(|finding| finding.is_taken_by(self.plan));
        if edits.is_empty() && !takes_encoding {
            return Ok(());
        }
        // Writing the value would also settle an encoding that the plan leaves open.
        let is_reading_open = self.keeps_false_label
            || value.misreading.is_some()
                && misread.map_or(!self.plan.kinds.has(Kind::Declaration), |_| !takes_encoding);
        let bytes = value.target.encode(&text).ok();
        value.obstacle = match &bytes {
            _ if is_reading_open => Some("its encoding has to be corrected first"),
            _ if value.locked.is_some() => value.locked,
            None => Some("the file's encoding cannot hold the repaired text"),
            Some(bytes) if value.max_len.is_some_and(|max| bytes.len() > max) => {
                Some("the repaired text would not fit its field")
            }
            Some(_) if value.is_name() => self.obstacle_to_name(value, &text)?,
            Some(_) => None,
        };
        if let (Some(bytes), None) = (bytes, value.obstacle) {
            let edits = if value.is_utf8 && !takes_encoding { edits } else { vec![(0..value.old_len, text.clone())] };
            value.repair = Some(NewValue { text, bytes, edits });
        }
        Ok(())
    }

    fn obstacle_to_name(&mut self, value: &JudgedValue, new: &str) -> Result<Option<&'static str>> {
        if !has_same_shape(&value.text, new)
            || value.text.matches('\\').count() > value.shown_text().matches('\\').count()
        {
            return Ok(Some("the repaired name would lead to another folder"));
        }
        // Two entries for one folder do no harm.
        if new.ends_with('/') || new == value.shown_text() {
            return Ok(None);
        }
        let hasher = self.new_names.hasher().clone();
        let old_names = match &mut self.old_names {
            Some(old_names) => old_names,
            none => {
                let mut hashes = Vec::new();
                let mut may_change = 0;
                self.container.container.values(&mut |other| {
                    if other.role == ValueRole::Name {
                        may_change += usize::from(!other.bytes.is_ascii());
                        hashes.push(hasher.hash_one(other.declared.encoding.decode_lossy(other.bytes).as_str()));
                    }
                    Ok(())
                })?;
                hashes.sort_unstable();
                // Reserve the room now, since growing the table would briefly need twice the memory.
                self.new_names.reserve(may_change);
                none.insert(hashes)
            }
        };
        let exists = |name: &str| old_names.binary_search(&hasher.hash_one(name)).is_ok();
        let old = hasher.hash_one((value.shown_text(), &value.text)) as u32;
        let is_taken = match value.role {
            ValueRole::LinkTarget => exists(new) && exists(value.shown_text()),
            _ => exists(new) || *self.new_names.entry(hasher.hash_one(new).to_le_bytes()).or_insert(old) != old,
        };
        Ok(is_taken.then_some("another member has the repaired name"))
    }
}

/// Tests whether two paths have the same folders in the same places, and whether `new` adds no control.
fn has_same_shape(old: &str, new: &str) -> bool {
    let shape = |path: &str| {
        Vec::from_iter(path.split('/').map(|segment| ["", ".", ".."].iter().position(|it| *it == segment)))
    };
    let signs = |path: &str| path.matches(|char: char| char == '\\' || char.is_ascii_control()).count();
    shape(old) == shape(new) && signs(new) <= signs(old)
}
