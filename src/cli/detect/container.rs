//! Runs `detect` on a container, such as an archive or a document, and lists the encodings of its parts and values.

use std::io::Write;

use super::{DetectArgs, DetectEvent, DetectionRecord, heading, report, verdict};
use crate::analysis::detect::{Detection, drain_stream};
use crate::cli::common::args::Origin;
use crate::cli::common::console::Console;
use crate::cli::common::containers::{Containers, not_checked};
use crate::cli::common::json::write_record;
use crate::cli::common::{Failure, Outcome, Status};
use crate::codec::source::Input;
use crate::format::container::DeclaredEncoding;
use crate::pipeline::parts::{OpenContainer, PartEvent, PartPath};
use crate::view::theme::Printer;
use crate::view::{Line, Role};

/// Prints one line for each part of a container, and one for each pool of its values.
pub(super) struct PartListing<'a> {
    pub args: &'a DetectArgs,
    pub origin: Origin<'a>,
    pub printer: Printer,
    pub console: &'a Console<'a, DetectEvent>,
    /// Whether the text of a compressed file gets the full report, as a plain file would.
    pub is_detailed: bool,
}

impl PartListing<'_> {
    pub(super) fn list(&self, containers: &Containers, container: &OpenContainer) -> Outcome {
        let binary =
            Detection { evidence: "it is not text".into(), ..crate::analysis::detect::detect(b"\x7FELF\0\0\0\0") };
        let list_text = |event: PartEvent<'_>| match event {
            PartEvent::Values(container, values) => {
                let detections = values.detections();
                for (are_names, declared, detection) in &detections {
                    self.print(
                        &container.place,
                        Some(if *are_names { "name" } else { "value" }),
                        Some(declared),
                        detection,
                    )?;
                }
                if detections.is_empty() && values.text_count > 0 {
                    let (declared, detection) = values.detection_without_pools();
                    self.print(&container.place, Some("value"), declared, &detection)?;
                }
                Ok(())
            }
            PartEvent::Text(part) => {
                let detection = match (part.text.input, part.detection) {
                    (Input::Seekable(_), Some(detection)) => detection,
                    (input, _) => drain_stream(input.into_reader(), containers.options.languages)
                        .map_err(|error| Failure::io(&part.place, &error))?,
                };
                self.print(&part.place, None, part.declared.as_ref(), &detection)
            }
        };
        let counts = containers.walk(container, false, list_text, |place, reason| match reason {
            None => self.print(place, None, None, &binary),
            Some(reason) => {
                self.console.note(not_checked(place, reason));
                Ok(())
            }
        })?;
        if counts == Default::default() && !self.args.json {
            let line =
                heading(&container.place.file).then(format!("{} without text", container.format.title), Role::Faint);
            self.printer.print(&mut { self.console }, &line)?;
        }
        Ok(Status::Fine)
    }

    /// `pool` is `name` or `value` if the detection is about all of those in the container at `place`.
    fn print(
        &self,
        place: &PartPath,
        pool: Option<&'static str>,
        declared: Option<&DeclaredEncoding>,
        detection: &Detection,
    ) -> Result<(), Failure> {
        let mut console = self.console;
        if self.args.json {
            let declared = declared.map(|declared| declared.encoding.name());
            let record = DetectionRecord::of(self.origin, detection);
            return Ok(write_record(
                &mut console,
                &DetectionRecord { part: Some(&place.names), pool, declared, ..record },
            )?);
        }
        let lines = if self.is_detailed && place.names.is_empty() && pool.is_none() {
            console.send_event(DetectEvent::Report);
            report(&place.file, detection)
        } else {
            let name = pool.map_or_else(|| place.to_string(), |pool| format!("{place}, its {pool}s"));
            let contradiction = match declared.filter(|it| !detection.is_ascii && it.encoding != detection.encoding()) {
                Some(declared) if declared.is_default => format!(" · readers assume {}", declared.encoding),
                Some(declared) => format!(" · {} says {}", declared.origin, declared.encoding),
                None => String::new(),
            };
            vec![heading(&name).followed_by(verdict(detection)).followed_by(Line::of(contradiction, Role::Warning))]
        };
        lines.iter().try_for_each(|line| self.printer.print(&mut console, line))?;
        Ok(console.flush()?)
    }
}
