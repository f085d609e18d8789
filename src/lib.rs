//! mojiscope

mod plausibility;
