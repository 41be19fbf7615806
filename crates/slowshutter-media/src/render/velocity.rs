use slowshutter::{Channel, Vectors, YAxis};

use super::shot::Layer;
use crate::picture::openexr::Window;
use crate::picture::{Lent, Spares};
use crate::{Error, RenderPasses, Result};

/// A layer's vectors and depth on a canvas.
pub(super) struct Velocity {
    size: (usize, usize),
    vectors: Vec<Lent>,
    depth: Option<Lent>,
}

impl Velocity {
    pub fn read(layer: &Layer, canvas: Window, spares: &Spares) -> Result<Self> {
        let (file, channels) = &layer.vectors;
        let vectors = channels.iter().map(|channel| file.planes(&[*channel], canvas, spares)).collect::<Result<_>>()?;
        let depth = layer.depth.as_ref().map(|(file, depth)| file.planes(&[*depth], canvas, spares)).transpose()?;
        Ok(Self { size: canvas.size.into(), vectors, depth })
    }

    pub fn is_still(&self) -> bool {
        self.vectors.iter().flat_map(Lent::floats).all(|value| *value == 0.0)
    }

    pub fn vectors(&self, wanted: &RenderPasses) -> Result<Vectors<'_>> {
        let [across, down] = wanted.scale.get();
        let down = if wanted.y == YAxis::Up { -down } else { down };
        let channel = |values| Channel::strided(Lent::floats(values), 1, self.size.0);
        let way = |x, y, sign: f32| [channel(x).scaled(sign * across), channel(y).scaled(sign * down)];
        let still = Vectors::new(self.size.0, self.size.1);
        let moving = match &self.vectors[..] {
            // Blender's are the way to the previous frame, and the way from the next.
            [x, y, z, w] => still.with_previous(way(x, y, 1.0))?.with_next(way(z, w, -1.0))?,
            [x, y] => still.with_next(way(x, y, 1.0))?,
            _ => return Err(Error::usage("--vectors takes a pass, or two or four channels")),
        };
        Ok(self.depth.as_ref().map_or(Ok(moving), |depth| moving.with_depth(channel(depth)))?)
    }
}
