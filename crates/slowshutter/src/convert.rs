use std::sync::atomic::{AtomicBool, Ordering};

use crate::kernel::{Codec, Need, Scratch, Tile, for_each_band};
use crate::{Alpha, Depth, Error, Frame, FrameMut, Light};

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
    target.check_size(source.size())?;
    let (from, to) = (source.format(), target.format());
    let light = if from.transfer == to.transfer && from.alpha == to.alpha { Light::Encoded } else { Light::Linear };
    let reader = Codec::new(from, Need { light, rgb: true, premultiplied: to.alpha != Alpha::Straight });
    let writer = Codec::new(to, Need { light, rgb: true, premultiplied: false });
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
            if from.alpha == Alpha::Premultiplied {
                writer.unmultiply(tile, written);
            }
            if to.depth != Depth::Float
                && written.iter().fold(false, |any, value| any | !(-0.001..1.001).contains(value))
            {
                clipped.store(true, Ordering::Relaxed);
            }
            if to.alpha == Alpha::None && alpha.iter().fold(false, |any, alpha| any | (*alpha < 0.999)) {
                flattened.store(true, Ordering::Relaxed);
            }
            writer.write(&mut band, tile, written, &mut spare);
        }
    });
    Ok(Losses { clipped: clipped.into_inner(), flattened: flattened.into_inner() })
}
