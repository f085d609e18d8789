//! The JSON record that `detect --json` prints for each input.

use crate::analysis::detect::{Candidate, Declaration, Detection};
use crate::cli::common::args::Origin;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct DetectionRecord<'a> {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<&'a [String]>,
    /// Whether the record is about a container's names or its other values.
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    pub pool: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared: Option<&'static str>,
    pub binary: bool,
    pub basis: &'static str,
    pub candidates: Vec<CandidateRecord<'a>>,
    pub tie: bool,
    pub ascii: bool,
    pub sampled: bool,
    pub evidence: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declaration: Option<DeclarationRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_endings: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_as: Option<&'static str>,
}

#[derive(Serialize)]
pub(super) struct CandidateRecord<'a> {
    encoding: &'static str,
    confidence: f64,
    portable_name: &'static str,
    preview: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    equivalents: Vec<&'static str>,
}

#[derive(Serialize)]
pub(super) struct DeclarationRecord<'a> {
    offset: u64,
    length: u64,
    name: &'a str,
    encoding: Option<&'static str>,
    contradicted: bool,
}

impl<'a> DetectionRecord<'a> {
    pub(super) fn of(origin: Origin<'_>, detection: &'a Detection) -> Self {
        let candidate = |candidate: &'a Candidate| CandidateRecord {
            encoding: candidate.encoding.name(),
            portable_name: candidate.portable_name,
            confidence: (candidate.confidence * 1000.0).round() / 1000.0,
            preview: crate::codec::unicode::safe(&candidate.preview).into_owned(),
            language: candidate.language,
            equivalents: candidate.equivalents.iter().map(|encoding| encoding.name()).collect(),
        };
        let declaration = |declaration: &'a Declaration| DeclarationRecord {
            offset: declaration.span.start,
            length: declaration.span.end - declaration.span.start,
            name: &declaration.name,
            encoding: declaration.encoding.map(|encoding| encoding.name()),
            contradicted: declaration.is_contradicted,
        };
        Self {
            path: origin.json_path(),
            part: None,
            pool: None,
            declared: None,
            binary: detection.is_binary,
            basis: detection.basis.code(),
            candidates: detection.candidates.iter().map(candidate).collect(),
            tie: detection.is_tie,
            ascii: detection.is_ascii,
            sampled: detection.is_sampled,
            evidence: &detection.evidence,
            declaration: detection.declaration.as_ref().map(declaration),
            line_endings: None,
            read_as: None,
        }
    }
}
