use super::unmultiply;
use crate::flow::ramp;
use crate::kernel::lanes::*;
use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{Codec, Need, Scratch, Tile, for_each_band};
use crate::planes::{Places, Planes, cubic};
use crate::simd::vectorized;
use crate::{Depth, Error, Format, Frame, FrameBuf, FrameMut, Layout, Light, View};

/// Makes frames ready for a [`Stack`](crate::Stack): takes a dark frame off, and brings them to the first one's view.
#[derive(Default)]
pub struct Lens {
    dark: Option<FrameBuf>,
    planes: Planes,
}

/// Where sixteen pixels from (x, y) of the first frame are in another.
#[inline(always)]
fn seen<S: Simd>(simd: S, view: &View, x: usize, y: usize) -> [Lanes<S>; 2] {
    let mut rows = [ramp(simd); 3];
    for (row, [across, down, start]) in rows.iter_mut().zip(view.0) {
        *row = row.mul_add(across as f32, (across * x as f64 + down * y as f64 + start) as f32);
    }
    [rows[0] / rows[2], rows[1] / rows[2]]
}

/// Sets each pixel of a tile to `weight` if a frame with this view saw it, else to 0.
pub(super) fn cover(view: &View, (width, height): (usize, usize), tile: Tile, weight: f32, shares: &mut [f32]) {
    if *view == View::FIRST {
        return shares.fill(weight);
    }
    vectorized!(simd => for (y, row) in (tile.y..).zip(shares.chunks_mut(tile.pitch)) {
        for at in (0..tile.pitch).step_by(LANES) {
            let [x, y] = seen(simd, view, tile.x + at, y);
            let inside = is_inside(x, y, (width, height));
            store(inside.select(splat(simd, weight), splat(simd, 0.0)), row, at);
        }
    });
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
        let codec = |format, premultiplied| Codec::new(format, Need { light, rgb: true, premultiplied });
        let (reader, writer) = (codec(format, true), codec(target.format(), false));
        let dark = self.dark.as_ref().map(|dark| (codec(dark.format(), false), dark.view()));
        self.planes.read_and(&reader, frame, &|tile, values, [room, spare]| {
            let Some((codec, dark)) = &dark else { return };
            let (light, colours) = (codec.room(tile, room), codec.floats(format.colours(), tile.pitch));
            codec.read(dark, tile, light, spare);
            vectorized!(simd => update!(simd, value in values[..colours], dark in light => value - dark));
        });
        let (planes, is_light) = (&self.planes, light == Light::Linear || format.depth == Depth::Float);
        for_each_band(target.view_mut(), &mut [], &|mut band, _| {
            let [mut room, mut other, mut spare] = [(); 3].map(|()| Scratch::new());
            for tile in Tile::all(size.0, band.rows()) {
                let values = reader.room(tile, &mut room);
                sample(planes, view, tile, is_light, values);
                if let Some(under) = under {
                    let (codec, shares) = (codec(under.format(), true), 2 * tile.pitch);
                    let below = codec.room(tile, &mut other);
                    codec.read(under, tile, below, &mut spare);
                    cover(view, size, tile, 1.0, spare.first(shares));
                    for (values, below) in values.chunks_mut(shares).zip(below.chunks_mut(shares)) {
                        Rule::Mean.apply(values, below, Keep::Each(spare.first(shares)), codec.is_float(), false);
                    }
                }
                unmultiply(&reader, tile, values);
                writer.write(&mut band, tile, values, &mut spare);
            }
        });
        Ok(())
    }
}

/// Light is kept from falling below the four nearest pixels, which would draw a black ring around a lamp.
fn sample(planes: &Planes, view: &View, tile: Tile, is_light: bool, values: &mut [f32]) {
    vectorized!(simd => for row in 0..2 {
        for at in (0..tile.pitch).step_by(LANES) {
            let ([x, y], one) = (seen(simd, view, tile.x + at, tile.y + row), splat(simd, 1.0));
            let mut places = Places::new(planes.size, x, y, one.simd_eq(one));
            let taps = [cubic(places.fractions[0], one), cubic(places.fractions[1], one)];
            while let Some((lanes, x, y)) = places.groups.take() {
                for channel in 0..planes.channels {
                    let (to, mut value) = ((2 * channel + row) * tile.pitch + at, planes.sample(planes.around(x, y), channel, &taps));
                    if is_light {
                        let (near, below) = (&planes.values[planes.around(x + 1, y + 1) + channel * planes.pitch..], planes.stride());
                        let least = load(simd, near, 0).min(load(simd, near, 1));
                        value = value.max(least.min(load(simd, near, below)).min(load(simd, near, below + 1)));
                    }
                    store(lanes.select(value, load(simd, values, to)), values, to);
                }
            }
        }
    });
}
