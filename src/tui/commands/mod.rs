//! What the user's keys and clicks do. Each command is a function of the [`Inspector`](super::Inspector).

mod bookmarks;
pub(crate) mod count;
pub(crate) mod dispatch;
mod display;
pub(crate) mod edit;
pub(crate) mod folder;
pub(crate) mod goto;
pub(crate) mod inside;
pub(crate) mod lesson;
pub(crate) mod pair;
pub(crate) mod panes;
pub(crate) mod parts;
pub(crate) mod patch;
pub(crate) mod present;
pub(crate) mod problems;
pub(crate) mod prompt;
pub(crate) mod reencode;
pub(crate) mod refresh;
pub(crate) mod repair;
pub(crate) mod replace;
pub(crate) mod save;
mod save_plan;
pub(crate) mod search;
pub(crate) mod task;
pub(crate) mod watch;
