//! Brings stored samples to what the kernels take: straight alpha, the full range, and RGB in a curve that they know.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::ImageFormat;
use moxcms::{CmsError, ColorProfile, RenderingIntent, TransformExecutor, TransformOptions};
use rayon::prelude::*;
use slowshutter::{Alpha, Depth, Format, Layout};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::description::Repairs;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Pixels in one thread's job.
const RUN: usize = 1 << 14;

fn channels(format: Format) -> usize {
    format.frame_bytes(1, 1) / usize::from(format.depth.bits() / 8)
}

impl Repairs {
    /// `bytes` are packed pixels of `format`.
    pub fn apply(&self, format: Format, bytes: &mut [u8]) -> Result<(), CmsError> {
        if self.is_multiplied || self.is_narrow {
            match format.depth {
                Depth::Bits(8) => self.rescale(format, bytes, 255.0, |code| code.round() as u8),
                Depth::Bits(_) => {
                    self.rescale(format, bytemuck::cast_slice_mut(bytes), 65535.0, |code| code.round() as u16)
                }
                _ => self.rescale::<f32>(format, bytemuck::cast_slice_mut(bytes), 1.0, |code| code),
            }
        }
        let layout = match (format.layout, format.alpha) {
            (Layout::Grey, Alpha::None) => moxcms::Layout::Gray,
            (Layout::Grey, _) => moxcms::Layout::GrayAlpha,
            (_, Alpha::None) => moxcms::Layout::Rgb,
            _ => moxcms::Layout::Rgba,
        };
        // A profile for other channels than the picture has is passed over, as viewers do.
        let suits = |profile: &&ColorProfile| {
            (profile.color_space == moxcms::DataColorSpace::Gray) == (format.layout == Layout::Grey)
                && profile.color_space != moxcms::DataColorSpace::Cmyk
        };
        match self.profile.as_deref().filter(suits) {
            Some(profile) => {
                let stored = bytes.to_vec();
                to_srgb(profile, (layout, &stored), format.depth, (layout, bytes))
            }
            None => Ok(()),
        }
    }

    fn rescale<T: Copy + Into<f32> + Send>(&self, format: Format, samples: &mut [T], peak: f32, store: fn(f32) -> T) {
        let (count, eight_bit_code) = (channels(format), (peak + 1.0) / 256.0);
        let (is_multiplied, is_narrow) = (self.is_multiplied, self.is_narrow);
        samples.par_chunks_mut(count).with_min_len(RUN).for_each(|pixel| {
            let (colours, alpha) = pixel.split_at_mut(count - usize::from(format.alpha != Alpha::None));
            let cover = alpha.first().map(|alpha| (*alpha).into() / peak).filter(|cover| is_multiplied && *cover > 0.0);
            for colour in colours {
                let code: f32 = (*colour).into();
                let code = if is_narrow { (code / eight_bit_code - 16.0) / 219.0 * peak } else { code };
                *colour = store(code / cover.unwrap_or(1.0));
            }
        });
    }
}

/// From the samples of `source`, through `profile`, to sRGB of the same depth.
fn to_srgb(
    profile: &ColorProfile,
    (from, source): (moxcms::Layout, &[u8]),
    depth: Depth,
    (to, target): (moxcms::Layout, &mut [u8]),
) -> Result<(), CmsError> {
    fn run<T: bytemuck::Pod + Default + Send + Sync>(
        transform: &(dyn TransformExecutor<T> + Send + Sync),
        (from, source): (moxcms::Layout, &[u8]),
        (to, target): (moxcms::Layout, &mut [u8]),
    ) -> Result<(), CmsError> {
        let targets = bytemuck::cast_slice_mut(target).par_chunks_mut(RUN * to.channels());
        source.par_chunks(RUN * from.channels() * size_of::<T>()).zip(targets).try_for_each(|(source, target)| {
            let mut aligned = vec![T::default(); source.len() / size_of::<T>()];
            bytemuck::cast_slice_mut(&mut aligned).copy_from_slice(source);
            transform.transform(&aligned, target)
        })
    }
    let mut srgb = ColorProfile::new_srgb();
    if matches!(to, moxcms::Layout::Gray | moxcms::Layout::GrayAlpha) {
        let curve = srgb.red_trc.take();
        srgb = ColorProfile::new_gray_with_gamma(1.0);
        srgb.gray_trc = curve;
    }
    let options = TransformOptions { rendering_intent: RenderingIntent::Perceptual, ..Default::default() };
    match depth {
        Depth::Bits(8) => run(&*profile.create_transform_8bit(from, &srgb, to, options)?, (from, source), (to, target)),
        Depth::Bits(_) => {
            run(&*profile.create_transform_16bit(from, &srgb, to, options)?, (from, source), (to, target))
        }
        _ => run(&*profile.create_transform_f32(from, &srgb, to, options)?, (from, source), (to, target)),
    }
}

/// Reads a CMYK picture's inks, and writes the sRGB that they print as. False if the file holds no inks.
pub(super) fn read_cmyk(
    path: &Path,
    kind: Option<ImageFormat>,
    profile: &ColorProfile,
    depth: Depth,
    rgb: &mut [u8],
) -> Result<bool, Failure> {
    let (file, mut inks) = (BufReader::new(File::open(path)?), vec![0; rgb.len() / 3 * 4]);
    match kind {
        Some(ImageFormat::Jpeg) => {
            let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::CMYK).set_strict_mode(false);
            let mut decoder = JpegDecoder::new_with_options(file, options);
            decoder.decode_headers()?;
            if !matches!(decoder.input_colorspace(), Some(ColorSpace::CMYK | ColorSpace::YCCK)) {
                return Ok(false);
            }
            decoder.decode_into(&mut inks)?;
            // A JPEG stores how much of each ink is missing.
            inks.iter_mut().for_each(|ink| *ink = !*ink);
        }
        Some(ImageFormat::Tiff) => {
            let mut decoder = tiff::decoder::Decoder::new(file)?.with_limits(tiff::decoder::Limits::unlimited());
            if !matches!(decoder.colortype()?, tiff::ColorType::CMYK(_)) {
                return Ok(false);
            }
            decoder.read_image_bytes(&mut inks)?;
        }
        _ => return Ok(false),
    }
    to_srgb(profile, (moxcms::Layout::Rgba, &inks), depth, (moxcms::Layout::Rgb, rgb))?;
    Ok(true)
}
