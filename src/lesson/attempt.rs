//! How far a learner has come with one step.

use super::{Check, Situation, Step, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attempt {
    pub is_done: bool,
    pub help: Help,
    /// On the last answer that was typed.
    pub verdict: Option<Verdict>,
}

/// What has been given away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Help {
    #[default]
    Nothing,
    Hint,
    Solution,
}

impl Attempt {
    /// The help that `step` can still give.
    pub(crate) fn next_help(self, step: &Step) -> Option<Help> {
        let task = step.task.as_ref().filter(|_| !self.is_done)?;
        let offered = [task.hint.as_ref().map(|_| Help::Hint), task.solution().map(|_| Help::Solution)];
        offered.into_iter().flatten().find(|help| *help > self.help)
    }

    /// A wrong answer brings the hint, but never the solution.
    pub(crate) fn answer(&mut self, step: &Step, typed: &str) {
        let Some(Check::Answer(answer)) = step.check() else { return };
        let verdict = answer.judge(typed);
        if verdict == Verdict::Wrong && self.next_help(step) == Some(Help::Hint) {
            self.help = Help::Hint;
        }
        (self.verdict, self.is_done) = (Some(verdict), verdict == Verdict::Right);
    }

    /// Once a goal is met it stays met, so that the learner can go on exploring.
    pub(crate) fn observe(&mut self, step: &Step, now: &Situation<'_>) {
        self.is_done |= match step.check() {
            Some(Check::Goal(goal)) => goal.is_met(now),
            Some(Check::Answer(_)) => false,
            None => true,
        };
    }
}
