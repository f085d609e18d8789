//! Says what the user can do on the command line when a file was not replaced.

use crate::pipeline::Refusal;

impl Refusal {
    /// Says what the user can do on the command line. `flag` is the option that names the input's encoding.
    pub(crate) fn advice(&self, flag: &str) -> String {
        match self {
            Self::Unverified(_) => "write the result to another file with -o, and compare the two".into(),
            Self::Binary { has_known_format: true, .. } | Self::NotRegular => "write to another file with -o".into(),
            Self::Binary { .. } | Self::HasNul => "if all of it is text, use --force".into(),
            Self::DeclaredBinary => "remove the attribute, or use --force".into(),
            Self::ProjectEncoding(declared) => format!("change {} first, or use --force", declared.file),
            Self::FalseLabel(_) | Self::NamesEncoding(_) | Self::Companion(_) => {
                "use --force, and then change that name yourself".into()
            }
            Self::Reader { reader, .. } => match reader.unicode_target() {
                Some(target) => format!("use `convert -t {target} -w`, or --force"),
                None => "if another program reads it, use --force".into(),
            },
            Self::Layout { .. } | Self::FalseLength => "--force changes it all the same".into(),
            Self::NarrowTable(_) => "change the table's charset to utf8mb4 first, or use --force".into(),
            Self::WeakGuess(_) => format!("choose with {flag}"),
            Self::WeakGuessAtLines(_) => "see --diff, and accept that with --unsure".into(),
            Self::Mixed(_) => {
                "see `mojiscope fix --diff --also not-utf8`, and accept that with `fix -w --also not-utf8 --force`"
                    .into()
            }
            Self::NeedsRepair(_) => "`mojiscope fix -w --also not-utf8` reads each part as it needs".into(),
            Self::AlreadyUtf8(_) => format!("leave out {flag}, or use --force"),
            Self::Lossy(_) => "accept that with --lossy".into(),
            Self::File(refusal) => format!("{}, or use --force", refusal.advice()),
        }
    }
}
