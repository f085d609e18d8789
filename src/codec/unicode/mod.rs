//! Unicode properties, names and grapheme clusters, and making text safe to display.

#[cfg(feature = "program")]
mod blocks;
#[cfg(feature = "program")]
mod cluster;
#[cfg(feature = "program")]
mod descriptions;
mod facts;
mod glyph;
#[cfg(feature = "program")]
mod name_search;
mod names;
mod safe;

#[cfg(feature = "program")]
pub(crate) use blocks::BlockRange;
#[cfg(feature = "program")]
pub(crate) use cluster::{ClusterBreaker, clusters};
#[cfg(feature = "program")]
pub(crate) use descriptions::Plane;
#[cfg(feature = "program")]
pub(crate) use facts::long_name;
pub(crate) use facts::{Facts, is_invisible};
pub(crate) use glyph::{Glyph, Repertoire};
#[cfg(feature = "program")]
pub(crate) use name_search::{Closeness, NameMatches, search_names};
#[cfg(feature = "program")]
pub(crate) use names::name;
pub(crate) use names::{abbreviation, by_name, label};
pub(crate) use safe::{mention, safe, safe_excerpt, safe_path};
