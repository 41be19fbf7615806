//! Reads PNG, JPEG, TIFF and their kin, through the `image` crate.

use std::path::Path;

use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{ImageDecoder, ImageFormat, ImageReader, ImageResult};
use slowshutter::{Format, FramePool, PooledFrame};

use super::Header;
use super::description::Description;
use super::repair::read_cmyk;
use super::upright::Turn;
use crate::Result;
use crate::colour::Gamut;
use crate::error::Context;

fn open(path: &Path) -> ImageResult<(impl ImageDecoder, Option<ImageFormat>)> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    // The size is checked against our own limit before any pixel is decoded.
    reader.no_limits();
    let kind = reader.format();
    Ok((reader.into_decoder()?, kind))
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

fn describe(path: &Path, decoder: &mut impl ImageDecoder, kind: Option<ImageFormat>) -> Result<Description> {
    Description::read(path, kind, decoder.color_type().into(), decoder.icc_profile().reading(path)?).reading(path)
}

pub(super) fn inspect(path: &Path) -> Result<Header> {
    let (mut decoder, kind) = open(path).reading(path)?;
    let (turn, stored) = (Turn::from(decoder.orientation().reading(path)?), size(&decoder));
    let Description { format, colour, aspect, .. } = describe(path, &mut decoder, kind)?;
    Ok(Header {
        size: turn.size(stored),
        format,
        colour,
        aspect: if turn.is_transposed { aspect.recip() } else { aspect },
    })
}

/// Reads it upright, into a frame that is `like` its own format.
pub(super) fn load(path: &Path, like: impl Fn(Format) -> Format, pool: &FramePool) -> Result<(PooledFrame, Gamut)> {
    let (mut decoder, kind) = open(path).reading(path)?;
    let (turn, size) = (Turn::from(decoder.orientation().reading(path)?), size(&decoder));
    let Description { format, colour, repairs, .. } = describe(path, &mut decoder, kind)?;
    let format = like(format);
    let mut stored = pool.take(size, format)?;
    let inks = repairs.profile.as_deref().filter(|profile| profile.color_space == moxcms::DataColorSpace::Cmyk);
    let printed = inks.map(|profile| read_cmyk(path, kind, profile, format.depth, stored.bytes_mut()));
    if printed.transpose().reading(path)? != Some(true) {
        decoder.read_image(stored.bytes_mut()).reading(path)?;
        repairs.apply(format, stored.bytes_mut()).reading(path)?;
    }
    if turn == Turn::default() {
        return Ok((stored, colour.gamut));
    }
    let mut upright = pool.take(turn.size(size), format)?;
    turn.apply(size, stored.bytes_mut(), upright.bytes_mut());
    Ok((upright, colour.gamut))
}
