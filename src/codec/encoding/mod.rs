//! The encodings: a registry, and for each family one decoding step and one encoder. No I/O.
//!
//! ```
//! use mojiscope::encoding::{Encoding, Reason, UnitKind};
//!
//! let latin2: Encoding = "latin2".parse()?;
//! assert_eq!(latin2.name(), "ISO-8859-2");
//! assert_eq!(latin2.decode(b"\xA3\xF3d\xBC")?, "Łódź");
//! assert_eq!(Encoding::UTF_16BE.encode("💩")?, [0xD8, 0x3D, 0xDC, 0xA9]);
//!
//! // Decoding goes on after a fault, and every fault has a span and a reason.
//! let units: Vec<_> = Encoding::UTF_8.units(b"a\xE2\x82z").collect();
//! assert_eq!(units[1].span(), 1..3);
//! assert_eq!(units[1].fault().map(|fault| fault.reason()), Some(Reason::Truncated));
//! assert_eq!(units[2].kind, UnitKind::Char('z'));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "program")]
mod anatomy;
#[cfg(feature = "program")]
mod anchor;
mod cjk;
mod code_page;
mod decode;
mod encode;
mod fault;
mod list;
mod names;
mod phrase;
#[cfg(feature = "program")]
mod phrases;
#[cfg(feature = "program")]
mod portability;
mod registry;
mod shifting;
mod table;
mod targets;
#[cfg(feature = "program")]
mod tbl_file;
mod unit;
mod usage;
mod utf16;
mod utf32;
mod utf7;
mod utf8;
mod vector;

#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;

#[cfg(feature = "program")]
pub(crate) use anatomy::{ByteClass, ByteRole};
#[cfg(feature = "program")]
pub(crate) use anchor::ANCHOR_CONTEXT;
pub(crate) use cjk::Cjk;
pub(crate) use code_page::CodePage;
pub use code_page::TableError;
pub use decode::{DecodeError, Units};
pub use encode::{EncodeError, Encoder};
pub use fault::{Fault, Reason};
pub use names::UnknownEncoding;
#[cfg(feature = "program")]
pub(crate) use phrases::Phrases;
#[cfg(feature = "program")]
pub(crate) use portability::Program;
pub use registry::Encoding;
pub(crate) use registry::{Codec, Group};
pub(crate) use shifting::{ANNOUNCEMENT, Charset, Scheme};
use table::Table;
pub use unit::{ByteOrder, Unit, UnitKind};
pub(crate) use unit::{MAX_UNIT_LEN, State, Step};
pub(crate) use usage::{Region, Usage};
pub(crate) use utf8::Dialect;
#[cfg(feature = "program")]
pub(crate) use utf8::surrogate_in_utf8;
pub(crate) use utf16::join_surrogates;
#[cfg(feature = "program")]
pub(crate) use utf16::split_surrogates;
