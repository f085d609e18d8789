//! Reports which encodings a container's values are in, for `detect`.

use super::{Pool, ValueGroup, ValueReader};
use crate::analysis::detect::{Basis, Detection};
use crate::format::container::DeclaredEncoding;

impl ValueReader {
    /// Lists what the values are in: whether they are names, what they declare, and what their bytes say.
    pub(crate) fn detections(&self) -> Vec<(bool, &DeclaredEncoding, Detection)> {
        let pools = self.groups.iter().flat_map(|group| [(group, &group.legacy), (group, &group.utf8)]);
        let detection = |pool: &Pool| match &pool.verdict {
            Some(verdict) => verdict.detection.clone(),
            None => crate::analysis::detect::detect(&pool.sample.lines),
        };
        // In East Asian encodings, a few values are always valid UTF-8 by chance.
        let is_notable = |(group, pool): &(&ValueGroup, &Pool)| {
            pool.sample.count > 0
                && (std::ptr::eq(*pool, &group.legacy) || pool.sample.count * 4 > group.legacy.sample.count)
        };
        pools.filter(is_notable).map(|(group, pool)| (group.has_names, &group.declared, detection(pool))).collect()
    }

    /// Says what the values are in if [`Self::detections`] has nothing: they are all ASCII, or in UTF-16.
    pub(crate) fn detection_without_pools(&self) -> (Option<&DeclaredEncoding>, Detection) {
        let bom = self.wide.as_ref().and_then(|declared| declared.encoding.encode("\u{FEFF}text").ok());
        let detection = crate::analysis::detect::detect(bom.as_deref().unwrap_or(b"text"));
        match &self.wide {
            Some(declared) => (Some(declared), Detection { basis: Basis::Declaration, ..detection }),
            None => (None, detection),
        }
    }
}
