//! Formats bytes, counts and sizes for people to read.

/// Formats bytes as `C4 86`.
pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

/// Formats a number as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Formats a count with its noun: `1 byte`, `1,024 bytes`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Formats a size as `20 B`, `1.5 KiB` or `64 GiB`.
#[cfg(feature = "program")]
pub(crate) fn size(bytes: u64) -> String {
    let power = bytes.max(1).ilog(1024);
    let amount = format!("{:.1}", bytes as f64 / 1024f64.powi(power as i32));
    format!("{} {}", amount.trim_end_matches(".0"), ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize])
}
