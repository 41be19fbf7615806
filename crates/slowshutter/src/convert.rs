use std::sync::atomic::{AtomicBool, Ordering};

use crate::kernel::lanes::*;
use crate::kernel::{Need, PixelConverter, Scratch, Tile, for_each_band};
use crate::simd::vectorized;
use crate::{Alpha, Error, Frame, FrameMut, Light};

/// What a conversion could not keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Losses {
    /// Some light was outside black to white.
    pub clipped: bool,
    /// Some pixel was not opaque, and the target has no alpha.
    pub flattened: bool,
}

/// Writes the light of `source` to a `target` of the same size in another format.
///
/// Primaries are not converted. Colour becomes grey as its green channel, and dropping alpha shows the picture on
/// black.
pub fn convert(source: &Frame, target: &mut FrameMut) -> Result<Losses, Error> {
    convert_through(source, None, target)
}

/// Like [`convert`], but the light is multiplied by `matrix` on the way: to change its primaries or its scale. Each row
/// gives one of the target's red, green and blue.
pub fn convert_colours(source: &Frame, matrix: [[f32; 3]; 3], target: &mut FrameMut) -> Result<Losses, Error> {
    convert_through(source, Some(matrix), target)
}

/// `colours` holds each channel after the last.
fn multiply(colours: &mut [f32], matrix: [[f32; 3]; 3]) {
    let length = colours.len() / 3;
    vectorized!(|simd| for at in (0..length).step_by(LANES) {
        let rgb = [load(simd, colours, at), load(simd, colours, length + at), load(simd, colours, 2 * length + at)];
        for (channel, [r, g, b]) in matrix.into_iter().enumerate() {
            store(rgb[0].mul_add(r, rgb[1].mul_add(g, rgb[2] * b)), colours, channel * length + at);
        }
    });
}

fn convert_through(source: &Frame, matrix: Option<[[f32; 3]; 3]>, target: &mut FrameMut) -> Result<Losses, Error> {
    target.check_size(source.size())?;
    let (from, to) = (source.format(), target.format());
    let keeps_codes = from.transfer == to.transfer && from.alpha == to.alpha && matrix.is_none();
    let light = if keeps_codes { Light::Encoded } else { Light::Linear };
    let reader = PixelConverter::new(from, Need { light, rgb: true, premultiplied: to.alpha != Alpha::Straight });
    let writer = PixelConverter::new(to, Need { light, rgb: true, premultiplied: false });
    let (clipped, flattened) = (AtomicBool::new(false), AtomicBool::new(false));
    for_each_band(target.view_mut(), &mut [], &|mut band, _| {
        let [mut read, mut written, mut spare] = [(); 3].map(|()| Scratch::new());
        for tile in Tile::all(band.width(), band.rows()) {
            let (read, written) = (reader.room(tile, &mut read), writer.room(tile, &mut written));
            reader.read(source, tile, read, &mut spare);
            let alpha = &read[reader.floats(from.colours(), tile.pitch)..];
            for (channel, values) in written.chunks_mut(2 * tile.pitch).enumerate() {
                if channel == to.colours() {
                    if alpha.is_empty() {
                        values.fill(1.0)
                    } else {
                        values.copy_from_slice(alpha)
                    }
                    continue;
                }
                let nearest = if to.colours() == 1 { 1 } else { channel };
                values.copy_from_slice(&read[reader.channel(nearest.min(from.colours() - 1), tile)]);
            }
            let colours = &mut written[..writer.floats(to.colours(), tile.pitch)];
            match matrix {
                Some(matrix) if to.colours() == 3 => multiply(colours, matrix),
                Some([_, green, _]) => colours.iter_mut().for_each(|grey| *grey *= green.iter().sum::<f32>()),
                None => {}
            }
            if from.alpha == Alpha::Premultiplied {
                writer.unmultiply(tile, written);
            }
            if !to.depth.is_float() && written.iter().fold(false, |any, value| any | !(-0.001..1.001).contains(value)) {
                clipped.store(true, Ordering::Relaxed);
                // YUV has codes for some such light, but displays would each clip it in their own way.
                if matrix.is_some() {
                    written.iter_mut().for_each(|value| *value = value.clamp(0.0, 1.0));
                }
            }
            if to.alpha == Alpha::None && alpha.iter().fold(false, |any, alpha| any | (*alpha < 0.999)) {
                flattened.store(true, Ordering::Relaxed);
            }
            writer.write(&mut band, tile, written, &mut spare);
        }
    });
    Ok(Losses { clipped: clipped.into_inner(), flattened: flattened.into_inner() })
}
