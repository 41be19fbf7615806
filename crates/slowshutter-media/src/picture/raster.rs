//! Reads PNG, JPEG, TIFF and their kin, through the `image` crate.

use std::path::Path;

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{ImageDecoder, ImageFormat, ImageReader, ImageResult};
use slowshutter::Format;

use super::upright::Turn;
use super::{Header, Lent, Spares};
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

pub(super) fn is_animated(path: &Path) -> ImageResult<bool> {
    let reader = ImageReader::open(path)?.with_guessed_format()?;
    match reader.format() {
        Some(ImageFormat::Png) => PngDecoder::new(reader.into_inner())?.is_apng(),
        Some(ImageFormat::WebP) => Ok(WebPDecoder::new(reader.into_inner())?.has_animation()),
        _ => Ok(false),
    }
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
