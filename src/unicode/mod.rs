//! Facts about a code point or a cluster, and text that is safe to show. No bytes, no I/O.

mod cluster;
mod facts;
mod glyph;
mod names;
mod safe;

pub(crate) use cluster::ClusterBreaker;
pub(crate) use facts::{Facts, Plane, is_invisible};
pub(crate) use glyph::{Glyph, Repertoire};
pub(crate) use names::{abbreviation, by_name, label, name};
pub(crate) use safe::{mention, safe, safe_excerpt, safe_path, shell_quote};
