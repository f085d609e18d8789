//! Defines the arguments of `fix`, and turns them into a [`Plan`], which says what to repair, and a [`Scope`], which
//! says what to look for.

use crate::analysis::findings::{Kind, Kinds, RepairPolicy, Scope};
use crate::analysis::mojibake::Chain;
use crate::analysis::repair::Plan;
use crate::cli::common::args::InputsArgs;
use crate::cli::common::containers::InsideArgs;
use crate::cli::common::items::WalkArgs;
use crate::cli::common::scoping::{ReaderArgs, ScopeArgs, kind_parser};
use crate::cli::common::writing::OutputArgs;
use crate::cli::common::{Context, Failure};
use crate::codec::unicode::safe_excerpt;

const EXAMPLES: &str = "\
Examples:
  mojiscope fix export.csv --diff                 what would change?
  mojiscope fix -w *.csv                          repair in place
  mojiscope fix -w --also not-utf8 project/       repair, and convert to UTF-8
  mojiscope fix -w --names project/               a whole folder, and its file names
  mojiscope fix export.csv --for excel -w         store it as that program needs it
  mojiscope fix -w main.c --since HEAD            restore lost characters from git
  mojiscope fix --text 'cafÃƒÂ©' --explain        what happened to it?
  mojiscope fix --also bom,invisible,odd-space pasted.yaml > clean.yaml
  mojiscope fix --field name --undo windows-1250:windows-1252 people.csv

It repairs the errors that `check` is sure of, and leaves quotes, line ends and a leading UTF-8 BOM. The output is UTF-8, \
but with -w each file keeps its encoding and BOM.

Exit status: 0 if the text is whole, 1 if some of it is lost (with --diff, if anything would change), 2 if a file was \
skipped or the command could not run.";

fn repairable() -> Kinds {
    Kinds::ALL.without(Kinds::with_policy(RepairPolicy::Never))
}

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct FixArgs {
    #[command(flatten)]
    pub(super) inputs: InputsArgs,
    /// The encoding of the inputs [default: detected]
    #[arg(short, long, value_name = "ENC")]
    pub(super) encoding: Option<String>,
    #[command(flatten)]
    pub(super) output: OutputArgs,
    /// Repair the names of files and folders too
    #[arg(long, conflicts_with_all = ["output", "typed"])]
    names: bool,
    /// Repair only the names, so that -e and --unsure apply to them alone
    #[arg(long, conflicts_with_all = ["output", "typed"])]
    pub(super) names_only: bool,
    /// Repair these kinds too. With -w, not-utf8 converts to UTF-8
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(Kinds::with_policy(RepairPolicy::OnRequest).union(Kinds::of(&[Kind::NotUtf8]))))]
    also: Vec<Kind>,
    /// Repair only these kinds. Without not-utf8, the text stays in its encoding
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(repairable()), hide_possible_values = true)]
    only: Vec<Kind>,
    /// Leave these kinds as they are, byte for byte
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = kind_parser(Kinds::ALL), hide_possible_values = true)]
    ignore: Vec<Kind>,
    /// Also make the repairs that are only offered
    #[arg(long)]
    unsure: bool,
    /// Undo this chain wherever that is exact, and try no other: utf-8:windows-1252
    #[arg(long, value_name = "WRITTEN:READ,…", value_delimiter = ',')]
    undo: Vec<String>,
    #[command(flatten)]
    pub(super) reader: ReaderArgs,
    /// Restore the characters that became U+FFFD or ? from this older copy
    #[arg(long, value_name = "OLD", group = "older", conflicts_with_all = ["reader", "names_only"])]
    pub(super) reference: Option<std::path::PathBuf>,
    /// Restore them from this git revision. With -w, also restore the encoding and BOM [default input: .]
    #[arg(long, value_name = "REV", group = "older", conflicts_with_all = ["reader", "names_only", "typed"])]
    pub(super) since: Option<String>,
    /// The encoding of the older copy [default: detected]
    #[arg(long, value_name = "ENC", requires = "older")]
    pub(super) reference_encoding: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
    /// In place, also make the repairs that write U+FFFD over bytes
    #[arg(long)]
    pub(super) lossy: bool,
    /// Explain on standard error what happened to the text, with before and after
    #[arg(long)]
    pub(super) explain: bool,
    #[command(flatten)]
    pub(super) inside: InsideArgs,
    #[command(flatten)]
    pub(super) walk: WalkArgs,
}

impl FixArgs {
    pub(super) fn repairs_names(&self) -> bool {
        self.names || self.names_only
    }

    pub(super) fn plan(&self) -> Plan {
        let set = |kinds: &[Kind]| Kinds::from_iter(kinds.iter().copied());
        let first = if self.only.is_empty() { Plan::default().kinds } else { set(&self.only) };
        let mut plan = Plan::of_kinds(first.union(set(&self.also)).without(set(&self.ignore)));
        plan.takes_unsure = self.unsure;
        plan
    }

    /// Returns whether the command line asks for `kind` by name.
    pub(super) fn requests(&self, kind: Kind) -> bool {
        self.only.contains(&kind) || self.also.contains(&kind)
    }

    /// Returns those of the kinds that a project ignores that the command line does not ask for.
    pub(super) fn not_requested(&self, ignored: Kinds) -> Kinds {
        let forced = (!self.undo.is_empty()).then_some(Kind::Mojibake);
        ignored.without(self.only.iter().chain(&self.also).copied().chain(forced).collect())
    }

    /// Returns what to look for. That includes the optional kinds, so that the summary can name the option for them.
    pub(super) fn scope(&self, plan: &Plan, context: &Context) -> Result<Scope, Failure> {
        let optional =
            if self.only.is_empty() { Kinds::with_policy(RepairPolicy::OnRequest) } else { Kinds::default() };
        let kinds = plan.scope().kinds.union(optional.without(self.ignore.iter().copied().collect()));
        let undo = (!self.undo.is_empty()).then(|| self.chain(context)).transpose()?;
        if undo.is_some() && !plan.kinds.has(Kind::Mojibake) {
            return Err(Failure::new("--undo repairs mojibake, which --only or --ignore leaves out"));
        }
        Ok(Scope { undo, ..self.scope.resolve(kinds)? })
    }

    /// Returns the option that would repair `kinds` too.
    pub(super) fn flag_for(&self, kinds: Kinds) -> String {
        let names = |kinds: Kinds| Vec::from_iter(kinds.iter().map(Kind::name)).join(",");
        if self.only.is_empty() && kinds.iter().all(|kind| kind.policy() == RepairPolicy::OnRequest) {
            format!("--also {}", names(kinds))
        } else {
            format!("--only {}", names(self.plan().kinds.union(kinds)))
        }
    }

    pub(super) fn ignores(&self, kind: Kind) -> bool {
        self.ignore.contains(&kind)
    }

    fn chain(&self, context: &Context) -> Result<Chain, Failure> {
        let wrong = |cause: String| Failure::new(format_args!("--undo: {cause}"));
        let encoding = |name: &str| match context.encoding(name.trim()) {
            Err(Failure::CannotRun(cause)) => Err(wrong(cause)),
            found => found,
        };
        let layer = |typed: &String| {
            let shown = safe_excerpt(typed, 40);
            let (written, read) = typed.split_once(':').ok_or_else(|| {
                wrong(format!("'{shown}' needs two encodings; write WRITTEN:READ, as in utf-8:windows-1252"))
            })?;
            Ok((encoding(written)?, encoding(read)?))
        };
        Chain::named(&self.undo.iter().map(layer).collect::<Result<Vec<_>, Failure>>()?).map_err(wrong)
    }
}
