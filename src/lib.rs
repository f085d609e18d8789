//! mojiscope
