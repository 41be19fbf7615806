//! PNG, JPEG, TIFF and their kin, through the `image` crate.

use std::io::{Seek, Write};
use std::path::Path;

use image::codecs::{png::PngEncoder, tiff::TiffEncoder};
use image::{ColorType, ImageDecoder, ImageEncoder, ImageReader, ImageResult};
use slowshutter::{Format, Frame};

use super::upright::Turn;
use super::{Header, Kind, Lent, Spares};
use crate::Result;
use crate::error::Context;

fn open(path: &Path) -> ImageResult<impl ImageDecoder> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    // The size is checked against our own limit before any pixel is decoded.
    reader.no_limits();
    reader.into_decoder()
}

fn size(decoder: &impl ImageDecoder) -> (usize, usize) {
    (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize)
}

pub(super) fn inspect(path: &Path) -> Result<Header> {
    let mut decoder = open(path).reading(path)?;
    Ok(Header {
        size: Turn::from(decoder.orientation().reading(path)?).size(size(&decoder)),
        format: decoder.color_type().into(),
        icc: decoder.icc_profile().reading(path)?,
    })
}

/// Reads it upright, into a frame that is `like` its own format.
pub(super) fn load(path: &Path, like: impl Fn(Format) -> Format, spares: &Spares) -> Result<Lent> {
    let mut decoder = open(path).reading(path)?;
    let (turn, size) = (Turn::from(decoder.orientation().reading(path)?), size(&decoder));
    let format = like(decoder.color_type().into());
    let mut stored = spares.lend(size, format)?;
    decoder.read_image(stored.bytes_mut()).reading(path)?;
    if turn == Turn::default() {
        return Ok(stored);
    }
    let mut upright = spares.lend(turn.size(size), format)?;
    turn.apply(size, stored.bytes_mut(), upright.bytes_mut());
    Ok(upright)
}

/// Writes a TIFF, or else a PNG.
pub(super) fn save(
    kind: Kind,
    file: &mut (impl Write + Seek),
    frame: &Frame,
    icc: Option<&[u8]>,
    exif: Option<Vec<u8>>,
) -> ImageResult<()> {
    if kind == Kind::Tiff {
        encode(TiffEncoder::new(file), frame, icc, exif)
    } else {
        encode(PngEncoder::new(file), frame, icc, exif)
    }
}

fn encode(mut encoder: impl ImageEncoder, frame: &Frame, icc: Option<&[u8]>, exif: Option<Vec<u8>>) -> ImageResult<()> {
    use ColorType::*;
    let like = |colour: &ColorType| Format { transfer: frame.format().transfer, ..(*colour).into() } == frame.format();
    let colour =
        [L8, La8, Rgb8, Rgba8, L16, La16, Rgb16, Rgba16].into_iter().find(like).expect("the kind chose the format");
    icc.map(|icc| encoder.set_icc_profile(icc.to_vec())).transpose().map_err(image::ImageError::Unsupported)?;
    exif.map(|exif| encoder.set_exif_metadata(exif)).transpose().map_err(image::ImageError::Unsupported)?;
    encoder.write_image(&super::packed(frame), frame.width() as u32, frame.height() as u32, colour.into())
}
