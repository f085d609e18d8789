//! The core of mojiscope, a hex and encoding inspector.
//!
//! [`Options`] does what the commands `check` and `fix` do. Turn off the default feature `program` to build without the
//! terminal's libraries.

#![warn(missing_docs, unreachable_pub)]
#![deny(unsafe_code)]

// The layers, from the lowest to the highest. Each one imports only from those before it.
mod codec;

mod format;

mod analysis;

mod pipeline;

#[cfg(feature = "program")]
mod teach;

#[cfg(feature = "program")]
mod view;

#[cfg(feature = "program")]
mod tui;

#[cfg(feature = "program")]
mod cli;

#[cfg(fuzzing)]
pub mod fuzzing;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
mod manual {}

pub mod findings {
    //! Finds what is wrong with a text, and says where and why.
    //!
    //! ```
    //! use mojiscope::findings::{Kind, Severity, check};
    //!
    //! let findings = check("id,city\n1,Málaga\n2,NÃ®mes\n".as_bytes(), None);
    //! let finding = &findings[0];
    //! assert_eq!((finding.kind(), finding.severity()), (Kind::Mojibake, Severity::Error));
    //! assert_eq!((finding.line(), finding.column(), finding.span()), (3, 4, 21..25));
    //! assert_eq!(finding.remedy(), Some("î"));
    //! assert!(finding.message().starts_with("UTF-8 read as windows-1252"));
    //! ```

    pub use crate::analysis::findings::{Finding, Findings, Kind, Severity, UnknownKind};
    pub use crate::pipeline::plain::{check, check_reader};
}

pub mod repair {
    //! Repairs a text. The result is UTF-8, with nothing changed but the damage.
    //!
    //! ```
    //! use mojiscope::findings::Kind;
    //! use mojiscope::repair::{fix, fix_reader};
    //!
    //! assert_eq!(fix("The depotâ€™s cafÃ©\r\n".as_bytes(), None, &[]), "The depot’s café\r\n");
    //!
    //! let (input, mut output) = (std::io::Cursor::new("ware\u{AD}house caf%C3%A9"), Vec::new());
    //! let report = fix_reader(input, &mut output, None, &[Kind::Invisible, Kind::Escaped])?;
    //! assert_eq!(output, "warehouse café".as_bytes());
    //! assert_eq!((report.mended(Kind::Invisible), report.is_lossy()), (1, false));
    //! # Ok::<(), std::io::Error>(())
    //! ```

    pub use crate::analysis::repair::Report;
    pub use crate::pipeline::plain::{fix, fix_reader};
}

pub use analysis::detect;
/// The program's entry point, which is no part of the library's interface.
#[cfg(feature = "program")]
#[doc(hidden)]
pub use cli::run as run_program;
pub use codec::encoding;
pub use pipeline::options::{BadOption, Edit, Options, Repaired};
pub use pipeline::parts::library::{ContainerReport, FoundIn, PartFinding};
