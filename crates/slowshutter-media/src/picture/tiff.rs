//! Writes TIFF. Its own fields and EXIF's share one directory, so the EXIF library does that.

use std::io::{Seek, Write};

use exif::{Context, Field, In, Tag, Value};
use slowshutter::{Alpha, Depth, Frame, Layout};

use super::Metadata;
use super::exif::short;

/// Takes packed grey or RGB of 8 or 16 bits.
pub(super) fn save(
    file: &mut (impl Write + Seek),
    frame: &Frame,
    Metadata { tags, aspect, exif, .. }: &Metadata,
) -> Result<(), exif::Error> {
    let (format, (width, height)) = (frame.format(), frame.size());
    let (is_grey, has_alpha) = (format.layout == Layout::Grey, format.alpha != Alpha::None);
    let channels = if is_grey { 1 } else { 3 } + u16::from(has_alpha);
    let mut fields = vec![
        short(Tag::ImageWidth, &[width as u16]),
        short(Tag::ImageLength, &[height as u16]),
        short(Tag::BitsPerSample, &vec![if format.depth == Depth::Bits(8) { 8 } else { 16 }; channels.into()]),
        short(Tag::Compression, &[1]),
        short(Tag::PhotometricInterpretation, &[if is_grey { 1 } else { 2 }]),
        short(Tag::SamplesPerPixel, &[channels]),
        short(Tag::RowsPerStrip, &[1]),
    ];
    let (extra_samples, profile) = (Tag(Context::Tiff, 338), Tag(Context::Tiff, 34675));
    // A baseline TIFF has a resolution.
    let [width, tall] = aspect.unwrap_or([1, 1]).map(u32::from);
    let resolutions = [(Tag::XResolution, (72 * tall, width)), (Tag::YResolution, (72, 1))];
    for (tag, resolution) in resolutions.into_iter().filter(|(tag, _)| !exif.has(*tag)) {
        fields.push(Field { tag, ifd_num: In::PRIMARY, value: Value::Rational(vec![resolution.into()]) });
    }
    fields.extend(has_alpha.then(|| short(extra_samples, &[2])));
    fields.extend(tags.icc.as_ref().map(|icc| Field {
        tag: profile,
        ifd_num: In::PRIMARY,
        value: Value::Undefined(icc.to_vec(), 0),
    }));
    let (mut writer, rows) = (exif.writer(), (0..height).map(|y| frame.row(0, y)).collect::<Vec<_>>());
    fields.iter().for_each(|field| writer.push_field(field));
    writer.set_strips(&rows, In::PRIMARY);
    writer.write(file, cfg!(target_endian = "little"))
}
