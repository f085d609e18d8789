//! A mail message as a container. Its bodies and attachments are parts, and the texts in its headers are values.
//!
//! A part is numbered by the offset of its header, and a value by its own offset.

mod mailbox;
mod rebuild;
#[cfg(test)]
mod tests;
mod values;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;

use super::{
    Changes, Container, ContainerValue, Content, Correction, DeclaredEncoding, Format, Opening, Part, PartKind,
    Protection, Rebuilt, Result, Unchecked,
};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::mime::TransferEncoding;
use crate::codec::unicode::safe_excerpt;
use crate::format::mail::{Entity, HeaderBlock, Parameters, for_each_entity, starts_message};
use crate::format::syntax::Syntax;
pub(super) use mailbox::MAILBOX;

pub(super) static MESSAGE: Format = Format::new("mail", "mail message", is_start, open);

/// What senders write as the charset when they do not know it.
const PLACEHOLDER_CHARSETS: [&str; 7] =
    ["", "unknown", "unknown-8bit", "x-unknown", "default", "default_charset", "x-user-defined"];
/// The fields that a rebuild may add or change by itself. They are not values.
const MANAGED_FIELDS: [&str; 4] = ["content-type", "content-transfer-encoding", "content-length", "mime-version"];

fn is_start(head: &[u8], extension: &str) -> bool {
    starts_message(head) || extension == "eml" && !HeaderBlock::parse(head).fields.is_empty()
}

fn open(opening: &Opening<'_>) -> Result<Option<Box<dyn Container>>> {
    let mut is_signed = false;
    for_each_entity::<std::io::Error>(opening.source, &mut |message| {
        is_signed = sealed_reason(message) == Some(Unchecked::Signed);
        Ok(false)
    })?;
    Ok(Some(Box::new(Message { source: opening.source.clone(), is_signed })))
}

struct Message {
    source: Source,
    /// Whether the whole message is signed.
    is_signed: bool,
}

/// Says why the body of `entity` must stay as it is, if it is signed or encrypted.
fn sealed_reason(entity: &Entity) -> Option<Unchecked> {
    let is_signed_data =
        || entity.content_type.raw("smime-type").is_some_and(|kind| kind.eq_ignore_ascii_case(b"signed-data"));
    match entity.content_type.token.as_str() {
        "multipart/signed" => Some(Unchecked::Signed),
        "application/pkcs7-mime" | "application/x-pkcs7-mime" if is_signed_data() => Some(Unchecked::Signed),
        "multipart/encrypted" | "application/pkcs7-mime" | "application/x-pkcs7-mime" => Some(Unchecked::Encrypted),
        _ => None,
    }
}

/// Returns the transfer encoding of the body, which is `None` if it is stored as it is.
fn transfer_encoding(entity: &Entity) -> Result<Option<TransferEncoding>, Unchecked> {
    let name = Parameters::parse(entity.header.value("content-transfer-encoding").unwrap_or_default()).token;
    match name.trim_matches('"') {
        "base64" => Ok(Some(TransferEncoding::Base64)),
        "quoted-printable" => Ok(Some(TransferEncoding::QuotedPrintable)),
        "" | "7bit" | "8bit" | "binary" | "7-bit" | "8-bit" | "7bits" | "8bits" => Ok(None),
        other => Err(Unchecked::Unsupported(format!("the transfer encoding {}", safe_excerpt(other, 40)).into())),
    }
}

/// Returns the charset in which a mail program shows the body. It is `None` for a file that is only saved.
fn declared_encoding(entity: &Entity, is_inline_text: bool) -> Result<Option<DeclaredEncoding>, Unchecked> {
    let name = entity.content_type.raw("charset").unwrap_or_default();
    let name = String::from_utf8_lossy(name.trim_ascii()).to_ascii_lowercase();
    let declared = |encoding, origin: &'static str, is_default| {
        Some(DeclaredEncoding { encoding, origin: origin.into(), is_default, correction: Correction::Relabel })
    };
    if PLACEHOLDER_CHARSETS.contains(&name.as_str()) {
        return Ok(declared(Encoding::ASCII, "the mail format", true).filter(|_| is_inline_text));
    }
    match name.parse() {
        Ok(encoding) => Ok(declared(encoding, "its Content-Type", false)),
        Err(_) if name == "binary" || !entity.content_type.token.starts_with("text/") => Ok(None),
        Err(_) => Err(Unchecked::Unsupported(format!("the charset {}", safe_excerpt(&name, 40)).into())),
    }
}

impl Message {
    /// Gives `visit` each entity, and whether it is a part of the container and not just a list of parts.
    fn for_each_entity(&self, visit: &mut dyn FnMut(&Entity, bool) -> Result<()>) -> Result<()> {
        for_each_entity(&self.source, &mut |entity| {
            // A message that is signed as a whole is never rewritten, so its parts can be listed for viewing.
            let is_entered =
                entity.has_parts() && (sealed_reason(entity).is_none() || self.is_signed && entity.number.is_empty());
            visit(entity, !is_entered)?;
            Ok(is_entered)
        })
    }

    fn part(&self, entity: &Entity) -> Part {
        let file_name = values::file_name(entity);
        let name = match &file_name {
            Some((_, name)) => name.clone(),
            None if entity.number.is_empty() => "body".into(),
            None => format!("part {}", entity.number),
        };
        let mut part = Part::new(entity.start, name, Content::plain(self.source.slice(entity.body.clone())));
        part.name_value = file_name.map(|(id, _)| id);
        if let Err(reason) = describe(entity, &mut part) {
            part.kind = PartKind::Unchecked(reason);
        }
        part
    }
}

/// Adds to `part` what the header of its `entity` says about it.
fn describe(entity: &Entity, part: &mut Part) -> Result<(), Unchecked> {
    sealed_reason(entity).map_or(Ok(()), Err)?;
    if let Some(encoding) = transfer_encoding(entity)? {
        let decode = move |stored: &Source| Ok(Box::new(encoding.decoder(stored.reader(0..stored.len()))) as _);
        part.content = Content::encoded(part.content.stored().clone(), decode);
    }
    let is_named = part.name_value.is_some();
    let media_type = entity.content_type.token.as_str();
    part.kind = match media_type {
        "message/rfc822" | "message/global" => PartKind::Container(&MESSAGE),
        "message/partial" => return Err(Unchecked::Unsupported("a message that is split over several mails".into())),
        "text/html" => PartKind::Text(Syntax::Html),
        "text/csv" => PartKind::Text(Syntax::Csv),
        _ if media_type.starts_with("text/") && !is_named => PartKind::Text(Syntax::Text),
        _ => PartKind::Unknown,
    };
    if !media_type.starts_with("message/") && !media_type.starts_with("multipart/") {
        part.declared = declared_encoding(entity, media_type.starts_with("text/") && !is_named)?;
    }
    Ok(())
}

impl Container for Message {
    fn parts(&self, visit: &mut dyn FnMut(Part) -> Result<()>) -> Result<()> {
        self.for_each_entity(&mut |entity, is_part| if is_part { visit(self.part(entity)) } else { Ok(()) })
    }

    fn values(&self, visit: &mut dyn FnMut(ContainerValue<'_>) -> Result<()>) -> Result<()> {
        self.for_each_entity(&mut |entity, _| {
            values::of_entity(entity).iter().try_for_each(|value| value.visit(entity, visit))
        })
    }

    fn protection(&self) -> Option<Protection> {
        self.is_signed.then_some(Protection::Signed)
    }

    fn rebuild(&self, changes: &Changes, out: &mut dyn Write) -> Result<Rebuilt> {
        rebuild::message(self, changes, out)?;
        Ok(Rebuilt::default())
    }

    /// Hashes the tree of parts, their media types, and the names of their header fields.
    fn fixed_checksum(&self) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        self.for_each_entity(&mut |entity, _| {
            (&entity.number, &entity.content_type.token).hash(&mut hasher);
            let names = entity.header.fields.iter().map(|field| entity.header.name(field));
            names.filter(|name| !is_managed(name)).for_each(|name| name.hash(&mut hasher));
            Ok(())
        })?;
        Ok(hasher.finish())
    }
}

fn is_managed(field_name: &str) -> bool {
    MANAGED_FIELDS.iter().any(|managed| managed.eq_ignore_ascii_case(field_name))
}
