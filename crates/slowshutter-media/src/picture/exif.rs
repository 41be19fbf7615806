//! A photograph's EXIF: when it was taken, and what of it a picture made from it can carry.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;

use exif::experimental::Writer;
use exif::{Context, Field, In, Tag, Value};

/// The fields that say how, when, where and by whom a photograph was taken.
#[derive(Clone, Default)]
pub(crate) struct Exif(Vec<Field>);

impl Exif {
    /// Empty if the file has none. Fields about the stored pixels are left out, and so is the maker's note, whose
    /// offsets only hold where it was.
    pub fn of(path: &Path) -> Self {
        let read = |file| {
            let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut BufReader::new(file));
            read.or_else(|error| error.distill_partial_result(drop)).ok()
        };
        let is_kept = |field: &&Field| {
            use Tag as T;
            let kept = [
                T::Make,
                T::Model,
                T::DateTime,
                T::Artist,
                T::Copyright,
                T::ImageDescription,
                T::XResolution,
                T::YResolution,
                T::ResolutionUnit,
            ];
            let stale = [T::MakerNote, T::PixelXDimension, T::PixelYDimension, T::SubjectArea, T::SubjectLocation];
            let is_apt = if field.tag.context() == Context::Tiff {
                kept.contains(&field.tag)
            } else {
                !stale.contains(&field.tag)
            };
            is_apt && field.ifd_num == In::PRIMARY && !matches!(field.value, Value::Unknown(..))
        };
        Self(
            File::open(path)
                .ok()
                .and_then(read)
                .map_or(Vec::new(), |all| all.fields().filter(is_kept).cloned().collect()),
        )
    }

    pub(super) fn has(&self, tag: Tag) -> bool {
        self.0.iter().any(|field| field.tag == tag)
    }

    /// When it was taken and the digits of the second's fraction, which sort as text.
    pub fn time(&self) -> Option<(Vec<u8>, Vec<u8>)> {
        let text = |tag| match &self.0.iter().find(|field| field.tag == tag)?.value {
            Value::Ascii(texts) => texts.first().cloned(),
            _ => None,
        };
        let time = text(Tag::DateTimeOriginal).filter(|time| matches!(time.first(), Some(b'1' | b'2')))?;
        Some((time, text(Tag::SubSecTimeOriginal).unwrap_or_default()))
    }

    pub(super) fn writer(&self) -> Writer<'_> {
        let mut writer = Writer::new();
        self.0.iter().for_each(|field| writer.push_field(field));
        writer
    }

    /// As a JPEG or PNG holds it, if there is any and it fits in a JPEG's segment.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let (mut writer, mut bytes, upright) = (self.writer(), Cursor::new(Vec::new()), short(Tag::Orientation, &[1]));
        writer.push_field(&upright);
        writer.write(&mut bytes, true).ok()?;
        Some(bytes.into_inner()).filter(|bytes| !self.0.is_empty() && bytes.len() < 65_000)
    }
}

pub(super) fn short(tag: Tag, values: &[u16]) -> Field {
    Field { tag, ifd_num: In::PRIMARY, value: Value::Short(values.to_vec()) }
}
