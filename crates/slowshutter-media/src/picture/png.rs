//! Writes PNG row by row. The `image` crate would first copy the whole picture twice.

use std::io::Write;

use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Info, PixelDimensions, Unit};
use slowshutter::{Alpha, Depth, Frame, Layout};

use super::Metadata;
use crate::av;

/// Takes packed grey or RGB of 8 or 16 bits.
pub(super) fn save(file: &mut impl Write, frame: &Frame, metadata: &Metadata) -> Result<(), EncodingError> {
    let (format, mut info) = (frame.format(), Info::with_size(frame.width() as u32, frame.height() as u32));
    let is_deep = format.depth != Depth::Bits(8);
    info.bit_depth = if is_deep { BitDepth::Sixteen } else { BitDepth::Eight };
    info.color_type = match (format.layout, format.alpha) {
        (Layout::Grey, Alpha::None) => ColorType::Grayscale,
        (Layout::Grey, _) => ColorType::GrayscaleAlpha,
        (_, Alpha::None) => ColorType::Rgb,
        _ => ColorType::Rgba,
    };
    (info.icc_profile, info.exif_metadata) =
        (metadata.tags.icc.as_deref().map(Into::into), metadata.exif.to_bytes().map(Into::into));
    info.pixel_dims = metadata.aspect.map(|[width, height]| PixelDimensions {
        xppu: width.into(),
        yppu: height.into(),
        unit: Unit::Unspecified,
    });
    // The compressor panics where its last bytes cannot be written, so it is not given the file.
    let mut bytes = Vec::new();
    let mut encoder = Encoder::with_info(&mut bytes, info)?;
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    if let Some([primaries, transfer]) = metadata.tags.cicp.map(|(primaries, transfer)| av::codes(primaries, transfer))
    {
        // RGB, in the full range.
        writer.write_chunk(png::chunk::cICP, &[primaries, transfer, 0, 1])?;
    }
    let (mut stream, mut swapped) = (writer.stream_writer_with_size(1 << 18)?, Vec::new());
    for row in (0..frame.height()).map(|y| frame.row(0, y)) {
        if is_deep {
            swapped.clear();
            swapped.extend(row.as_chunks().0.iter().map(|sample| u16::from_ne_bytes(*sample).to_be()));
        }
        stream.write_all(if is_deep { bytemuck::cast_slice(&swapped) } else { row })?;
    }
    stream.finish()?;
    writer.finish()?;
    Ok(file.write_all(&bytes)?)
}
