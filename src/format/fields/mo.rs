//! Describes the fields of a compiled gettext catalogue (`.mo`): its header, tables and strings.
//!
//! Each call on the [`Walk`] reads one field or group, and names it for the inspector and `dump --view fields`.

use super::chain::{ItemOrder, Link};
use super::walk::{Parsed, Walk};
use super::{RootParser, TextBasis};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::container::mo::{Catalogue, byte_order};

pub(super) fn parser(source: &Source) -> RootParser {
    let declared = Catalogue::read(source).ok().map(|catalogue| catalogue.declared).filter(|it| !it.is_default);
    let (encoding, basis) =
        declared.map_or((Encoding::UTF_8, TextBasis::Default), |it| (it.encoding, TextBasis::Declared));
    Box::new(move |walk| file(walk, encoding, basis))
}

fn file(walk: &mut Walk<'_>, encoding: Encoding, basis: TextBasis) -> Parsed {
    walk.order = byte_order(&walk.peek_bytes(0, 4)?).unwrap_or(walk.order);
    walk.record("header", 28, |walk| {
        walk.hex("magic number", 4, format_args!("its bytes show that numbers are {}", walk.order.name()))?;
        walk.hex("revision", 4, "")?;
        walk.number("messages", 4, "")?;
        walk.hex("originals", 4, "where their table starts")?;
        walk.hex("translations", 4, "where their table starts")?;
        walk.number("hash table size", 4, "entries")?;
        walk.hex("hash table", 4, "where it starts").map(drop)
    })?;
    let count = walk.peek(8, 4)?;
    let tables = [("original", walk.peek(12, 4)?), ("translation", walk.peek(16, 4)?)];
    for (name, start) in tables {
        walk.group(format_args!("table of {name}s"), start..start + 8 * count, "", |walk| {
            walk.table(if walk.query.only_text { 0 } else { count }, 8, |walk, index| {
                walk.record(format_args!("entry {}", index + 1), 8, |walk| {
                    walk.number("length", 4, "bytes, without the final zero")?;
                    walk.hex("offset", 4, "").map(drop)
                })
            })
        })?;
    }
    walk.position = walk.peek(24, 4)?;
    let hash_len = 4 * walk.peek(20, 4)?;
    walk.bytes("hash table", hash_len, "")?;
    for (name, table) in tables {
        let link = |walk: &mut Walk<'_>, entry| {
            if entry >= table + 8 * count {
                return Ok(None);
            }
            let start = walk.peek(entry + 4, 4)?;
            Ok(Some(Link { span: start..start + walk.peek(entry, 4)? + 1, next: entry + 8 }))
        };
        walk.chain(table, ItemOrder::Any, link, |walk, index, _, span| {
            // Plural forms are separated by zeros.
            walk.position = span.start;
            while walk.position < span.end {
                let len = walk.terminated_len(walk.position)?.max(1);
                walk.text(format_args!("{name} {}", index + 1), len, encoding, basis)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
