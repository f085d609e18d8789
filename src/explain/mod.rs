//! Worked explanations of characters and text, as plain values.

pub(crate) mod arithmetic;
pub(crate) mod literals;
