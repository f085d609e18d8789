//! Joins the texts of many values into batches, so that `search` can match them at once and map each match back to its
//! value.

use std::fmt::Write;
use std::ops::Range;

use super::ValueReader;
use super::reader::is_suspect;
use crate::format::container::{Result, ValueRole};
use crate::pipeline::parts::OpenContainer;

/// How many bytes of text and places a batch holds.
const BATCH_LEN: usize = 256 << 10;

/// The right texts of some values, each followed by a line feed.
#[derive(Default)]
pub(crate) struct ValueBatch {
    pub text: String,
    places: String,
    /// For each value, where it is in `text` and in `places`.
    spans: Vec<(Range<u64>, Range<usize>)>,
}

impl ValueBatch {
    /// Finds the value that holds all of `span`. Returns its place in words, and the span within it.
    pub(crate) fn locate(&self, span: &Range<u64>) -> Option<(&str, Range<u64>)> {
        let (value, place) = self.spans[..self.spans.partition_point(|(value, _)| value.start <= span.start)].last()?;
        (span.end <= value.end).then(|| (&self.places[place.clone()], span.start - value.start..span.end - value.start))
    }
}

impl ValueReader {
    /// Gives `visit` the texts of all the values but the names of members.
    pub(crate) fn for_each_batch(
        &self,
        container: &OpenContainer,
        visit: &mut dyn FnMut(&ValueBatch) -> Result<()>,
    ) -> Result<()> {
        if self.text_count == 0 {
            return Ok(());
        }
        let mut batch = ValueBatch::default();
        let listed = container.container.values(&mut |value| {
            if value.role != ValueRole::Text {
                return Ok(());
            }
            let text_start = batch.text.len() as u64;
            let place_start = batch.places.len();
            match str::from_utf8(value.bytes) {
                Ok(text) if !is_suspect(&value) => batch.text.push_str(text),
                _ => batch.text.push_str(&self.read(&value).text),
            }
            let _ = write!(batch.places, "{}", value.place);
            batch.spans.push((text_start..batch.text.len() as u64, place_start..batch.places.len()));
            batch.text.push('\n');
            if batch.text.len() + batch.places.len() >= BATCH_LEN { visit(&std::mem::take(&mut batch)) } else { Ok(()) }
        });
        listed.and_then(|()| visit(&batch)).map_err(|error| error.at(&container.place))
    }
}
