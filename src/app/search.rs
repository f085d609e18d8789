//! Walking through the matches of a search.

use super::{Action, Inspector};
use crate::search::{Match, Outcome, Query};

impl Inspector {
    /// An empty answer repeats the last search.
    pub(super) fn search(&mut self, typed: &str) {
        if typed.is_empty() {
            return self.find_match(true, true);
        }
        match Query::parse(typed, self.table) {
            Ok(query) => self.query = Some(query),
            Err(error) => return self.complain(error.to_string()),
        }
        self.find_match(true, false);
    }

    /// Wraps around at either end. A new search may match at the cursor itself.
    pub(super) fn find_match(&mut self, forward: bool, skips_cursor: bool) {
        self.query =
            self.query.take().or_else(|| Query::parse(self.histories.get("Search: ")?.last()?, self.table).ok());
        let Some(query) = self.query.clone() else {
            return self
                .say(format!("Nothing to look for yet: {} starts a search", self.settings.keys.hint(Action::Search)));
        };
        let split = self.cursor + u64::from(forward && skips_cursor);
        self.start_task("Searching", move |text, progress| {
            let go_on = |reached| progress.go_on(reached);
            let search = |range| if forward { query.first(text, range, go_on) } else { query.last(text, range, go_on) };
            let (after, before) = (split..text.len(), 0..split);
            let (near, far) = if forward { (after, before) } else { (before, after) };
            let outcome = search(near)?;
            let wrapped = outcome == Outcome::NotFound;
            let outcome = if wrapped { search(far)? } else { outcome };
            Ok(Box::new(move |app| match outcome {
                Outcome::Found(found) => {
                    app.show_match(&found, wrapped.then_some(if forward { "start" } else { "end" }))
                }
                _ => {
                    let advice = query.advice(app.document.encoding()).map(|advice| format!("; {advice}"));
                    app.complain(format!("Not found: {query}{}", advice.unwrap_or_default()));
                }
            }))
        });
    }

    fn show_match(&mut self, found: &Match, wrapped_to: Option<&str>) {
        self.jump(found.span.start);
        let encoding = found.encoding.map(|encoding| format!("Matches in {encoding}"));
        let notes: Vec<_> =
            encoding.into_iter().chain(wrapped_to.map(|end| format!("Wrapped around to the {end}"))).collect();
        if !notes.is_empty() {
            self.say(notes.join(". "));
        }
    }
}
