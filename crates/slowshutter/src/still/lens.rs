use std::sync::Mutex;

use rayon::prelude::*;

use super::warp::{BLOCK, Source, Warp, cover};
use crate::kernel::lanes::*;
use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{Need, PixelConverter, Scratch, Tile};
use crate::resample::mend;
use crate::simd::vectorized;
use crate::{Error, Format, Frame, FrameBuf, FrameMut, Layout, Light, View};

/// Makes frames ready for a [`Stack`](crate::Stack): takes a dark frame off, and brings them to the first one's view.
#[derive(Default)]
pub struct Lens {
    dark: Option<FrameBuf>,
    /// Those that no thread is using.
    warps: Mutex<Vec<Warp>>,
}

impl Lens {
    /// Subtracts the light of `dark`, a frame taken with the cap on, from every frame.
    pub fn with_dark(self, dark: FrameBuf) -> Self {
        Self { dark: Some(dark), ..self }
    }

    /// A format for what comes out that loses nothing of `source`. Pixels that have moved share no chroma.
    pub fn format_for(source: Format) -> Format {
        Format { layout: if source.yuv().is_some() { Layout::PlanarRgb } else { source.layout }, ..source }
    }

    /// Writes `frame`, which has this `view`, to a `target` with its size, transfer and channels. What it did not
    /// see comes from `under`, a frame like the target, or else repeats its edge.
    pub fn apply(
        &mut self,
        frame: &Frame,
        view: &View,
        under: Option<&Frame>,
        target: &mut FrameMut,
    ) -> Result<(), Error> {
        let (size, format) = (frame.size(), frame.format());
        for other in self.dark.iter().map(FrameBuf::view).chain([target.view()]) {
            let own = other.format();
            other.check_size(size)?;
            if (own.colours(), own.transfer) != (format.colours(), format.transfer) {
                return Err(Error::FormatMismatch { expected: format, found: own });
            }
        }
        if target.format().alpha != format.alpha {
            return Err(Error::FormatMismatch { expected: format, found: target.format() });
        }
        under.map_or(Ok(()), |under| target.check_like(under))?;
        // A cubic rings less on code values than on light.
        let light = if self.dark.is_some() { Light::Linear } else { Light::Encoded };
        let converter = |format, premultiplied| PixelConverter::new(format, Need { light, rgb: true, premultiplied });
        let (reader, writer) = (converter(format, true), converter(target.format(), false));
        let dark = self.dark.as_ref().map(|dark| (converter(dark.format(), false), dark.view()));
        let read = |tile: Tile, values: &mut [f32], [room, spare]: &mut [Scratch; 2]| {
            reader.read(frame, tile, values, spare);
            if let Some((converter, dark)) = &dark {
                let (light, colours) = (converter.room(tile, room), converter.floats(format.colours(), tile.pitch));
                converter.read(dark, tile, light, spare);
                let colours = &mut values[..colours];
                vectorized!(|simd| update!(simd, value in colours, dark in light => value - dark));
            }
            if reader.is_float() {
                values.chunks_mut(tile.pitch).for_each(mend);
            }
        };
        let is_light = light == Light::Linear || format.depth.is_float();
        let source = Source { size, channels: format.channels(), is_light, read: &read };
        let (under, warps) = (under.map(|under| (converter(under.format(), true), under)), || {
            self.warps.lock().expect("no holder panics")
        });
        bands(target.view_mut(), BLOCK.1).into_par_iter().with_max_len(1).for_each(|mut band| {
            let (mut warp, mut room, mut spare) = (warps().pop().unwrap_or_default(), Scratch::new(), Scratch::new());
            for left in (0..size.0).step_by(BLOCK.0) {
                warp.draw(&source, *view, [left..size.0.min(left + BLOCK.0), band.rows()], |tile, values| {
                    if let Some((converter, under)) = &under {
                        let below = converter.room(tile, &mut room);
                        converter.read(under, tile, below, &mut spare);
                        let shares = spare.first(2 * tile.pitch);
                        cover(view, size, tile, 1.0, shares);
                        for (values, below) in values.chunks_mut(shares.len()).zip(below.chunks_mut(shares.len())) {
                            Rule::Mean.apply(values, below, Keep::Each(shares), converter.is_float(), false);
                        }
                    }
                    reader.unmultiply(tile, values);
                    writer.write(&mut band, tile, values, &mut spare);
                });
            }
            warps().push(warp);
        });
        Ok(())
    }
}

fn bands(mut rest: FrameMut, rows: usize) -> Vec<FrameMut> {
    let mut bands = Vec::new();
    while rest.height() > rows {
        let end = rest.rows().start + rows;
        let (band, below) = rest.split_at(end);
        bands.push(band);
        rest = below;
    }
    bands.push(rest);
    bands
}
