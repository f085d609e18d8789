//! The repair of the finding at the cursor: its chain of damage, the ways to mend it, and the result.

use std::io::{self, Write};

use super::Then;
use crate::app::diagnosis::Method;
use crate::app::jobs::Progress;
use crate::app::save::Export;
use crate::app::{Action, Inspector, Key};
use crate::encoding::{Encoding, UnitKind};
use crate::findings::{Finding, Kind, Kinds, Mending, Scan, Scope};
use crate::mojibake::Reading;
use crate::repair::{Plan, repair};
use crate::source::Source;
use crate::text::Text;
use crate::text::notation::counted;

/// Bytes shown on each side of the finding.
const CONTEXT: u64 = 48;

#[derive(Default)]
pub(crate) struct RepairPane {
    /// The finding at the cursor, and for mojibake what it may have said.
    pub finding: Option<Finding>,
    pub readings: Vec<Reading>,
    /// How many steps back from the file's bytes towards the original text the chain is lit.
    pub steps_back: usize,
}

/// One way to deal with a finding.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Way<'a> {
    Reading(&'a Reading),
    /// Mend every finding of this optional kind.
    MendKind,
    /// Take what is only offered.
    Take,
    Leave,
}

/// The line around the finding, in pieces, each with whether it is changed or to be changed.
pub(crate) type Excerpt = Vec<(String, bool)>;

impl RepairPane {
    pub(super) fn open(app: &mut Inspector) -> Option<Self> {
        if app.text().origin() > 0 {
            let key = app.settings.keys.hint(Action::OriginBack);
            app.say(format!("A repair would drop the bytes before the origin; {key} moves it back"));
            return None;
        }
        let cursor = app.focus();
        if app.needs_diagnosis()?.at(cursor).is_none() {
            app.walk_findings(true);
            app.message = None;
        }
        Some(Self::default())
    }

    /// Follows the cursor, and the scan as it finds more.
    pub(super) fn refresh(&mut self, app: &Inspector) {
        let finding = app.diagnosis().and_then(|diagnosis| diagnosis.at(app.focus()));
        if finding != self.finding {
            *self = Self {
                readings: finding.as_ref().map(Finding::all_readings).unwrap_or_default(),
                finding,
                steps_back: 0,
            };
        }
    }

    pub(crate) fn ways(&self) -> Vec<Way<'_>> {
        match &self.finding {
            Some(_) if !self.readings.is_empty() => {
                self.readings.iter().map(Way::Reading).chain([Way::Leave]).collect()
            }
            Some(finding) if finding.offer().is_some() && !finding.is_sure() => vec![Way::Take, Way::Leave],
            Some(finding) if finding.kind().mending() == Mending::OnRequest && finding.is_sure() => {
                vec![Way::MendKind, Way::Leave]
            }
            _ => Vec::new(),
        }
    }

    /// The index of the way that the plan takes.
    pub(crate) fn chosen(&self, app: &Inspector) -> usize {
        let remedy = self.finding.as_ref().and_then(|finding| planned(&app.diagnosis()?.plan, finding));
        let is_taken = |way: &Way| match way {
            Way::Reading(reading) => {
                remedy.is_some() && remedy == self.finding.as_ref().and_then(|it| it.written(reading))
            }
            Way::MendKind | Way::Take => remedy.is_some(),
            Way::Leave => true,
        };
        self.ways().iter().position(is_taken).unwrap_or_default()
    }

    /// The reading whose chain is shown: the chosen one, or else the best.
    pub(crate) fn reading(&self, app: &Inspector) -> Option<&Reading> {
        self.readings.get(self.chosen(app)).or(self.readings.first())
    }

    pub(super) fn press(&mut self, app: &mut Inspector, key: Key) -> Then {
        let steps = self.reading(app).map_or(0, |reading| reading.chain.layers().len() * 2 + 1);
        match app.settings.keys.action_in_pane(key) {
            _ if key == Key::Enter => {
                app.apply_repair();
                return Then::Close;
            }
            Some(Action::Save) => {
                app.ask_to_save_repair();
                return Then::Close;
            }
            Some(Action::Findings) => return Then::Switch(Action::Findings),
            Some(action @ (Action::NextFinding | Action::PreviousFinding)) => app.act(action),
            Some(Action::Left) => self.steps_back = (self.steps_back + 1).min(steps),
            Some(Action::Right) => self.steps_back = self.steps_back.saturating_sub(1),
            _ => {
                let mut row = self.chosen(app);
                if app.move_in_list(&mut row, self.ways().len(), key) == Then::Unused {
                    return Then::Unused;
                }
                self.choose(app, row);
            }
        }
        Then::Stay
    }

    pub(super) fn choose(&mut self, app: &mut Inspector, row: usize) {
        let (Some(finding), Some(&way), Some(diagnosis)) =
            (&self.finding, self.ways().get(row), &mut app.background.diagnosis)
        else {
            return;
        };
        let (plan, kind) = (&mut diagnosis.plan, Kinds::of(&[finding.kind()]));
        match way {
            Way::MendKind => plan.kinds = plan.kinds.union(kind),
            Way::Leave if finding.kind() != Kind::Mojibake && finding.is_sure() => {
                plan.kinds = plan.kinds.without(kind)
            }
            Way::Leave => plan.choose(finding, None),
            Way::Take => plan.choose(finding, finding.offer().map(String::from)),
            Way::Reading(reading) => plan.choose(finding, finding.written(reading)),
        }
    }

    /// The line as it is, and as the plan would write it.
    pub(crate) fn preview(&self, app: &Inspector) -> Option<[Excerpt; 2]> {
        let (span, diagnosis) = (self.finding.as_ref()?.span(), app.diagnosis()?);
        let window = app
            .text()
            .window(span.start.saturating_sub(CONTEXT / 2)..span.end.min(span.start + 1024) + CONTEXT)
            .ok()?;
        let is_break = |unit: &crate::encoding::Unit| matches!(unit.kind, UnitKind::Char('\n' | '\r'));
        let first = window
            .units
            .iter()
            .rposition(|unit| unit.end() <= span.start && is_break(unit))
            .map_or(0, |index| index + 1);
        let line: Vec<_> =
            window.units[first..].iter().take_while(|unit| unit.offset < span.end || !is_break(unit)).collect();
        let range = line.first()?.offset..line.last()?.end();
        let remedies = diagnosis.within(range, |finding| Some((finding.span(), planned(&diagnosis.plan, finding)?)));
        let (mut before, mut after, mut mended_until) = (Excerpt::new(), Excerpt::new(), 0);
        for unit in line {
            let text: String = unit.lossy_chars().collect();
            match remedies.iter().flatten().find(|(span, _)| span.contains(&unit.offset)) {
                _ if unit.offset < mended_until => {}
                Some((span, remedy)) => {
                    after.push((remedy.clone(), true));
                    mended_until = span.end;
                }
                None => after.push((text.clone(), false)),
            }
            before.push((text, span.contains(&unit.offset)));
        }
        Some([before, after])
    }
}

/// What `plan` writes for `finding`, if it changes it.
fn planned(plan: &Plan, finding: &Finding) -> Option<String> {
    plan.decide(finding).map(String::from)
}

/// Writes the mended text, and returns a few words on what was done.
fn write(text: &Text, method: &Method, plan: &Plan, out: &mut dyn Write, progress: &Progress) -> io::Result<String> {
    let mut scan = Scan::of_text(text, method.is_named, Scope { kinds: plan.scope().kinds, ..method.scope.clone() });
    let report = repair(&mut scan, plan, &mut |part| out.write_all(part.new), |batch| progress.go_on(batch.progress))?;
    let mended = counted(Kind::all().map(|kind| report.mended(kind)).sum(), "problem");
    Ok(format!("UTF-8, {mended} mended{}", if report.has_holes() { ", lost text marked with U+FFFD" } else { "" }))
}

impl Inspector {
    fn plan(&self) -> Plan {
        self.diagnosis().map(|diagnosis| diagnosis.plan.clone()).unwrap_or_default()
    }

    fn ask_to_save_repair(&mut self) {
        let (plan, method) = (self.plan(), self.scan_method());
        let write = Box::new(move |text: &Text, out: &mut dyn Write, progress: &Progress| {
            write(text, &method, &plan, out, progress)
        });
        self.ask_to_export(Export { label: "Save the repaired copy as".into(), write, is_document: false }, "fixed");
    }

    /// The whole repair as one edit in memory.
    fn apply_repair(&mut self) {
        let (plan, method, generation) = (self.plan(), self.scan_method(), self.document.generation());
        self.start_writing("Repairing", move |text, progress| {
            let (source, summary) = Source::written(text.len(), |out| write(text, &method, &plan, out, progress))??;
            Ok(Box::new(move |app| {
                if app.document.generation() != generation {
                    return app.complain("Not repaired: the text changed in the meantime");
                }
                app.document.edit(source, Some(Encoding::UTF_8), app.cursor);
                app.document.read_as(Encoding::UTF_8, crate::app::Grounds::Repaired);
                app.say(format!("In memory: {summary}"));
            }))
        });
    }
}
