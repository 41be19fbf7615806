use slowshutter::{Channel, FramePool, PooledFrame, Vectors};

use slowshutter_model::YAxis;

use super::frame::Layer;
use crate::picture::openexr::Window;
use crate::{Error, Result, Setting, Settings, message};

/// A layer's vectors and depth on a canvas.
pub(super) struct Velocity {
    size: (usize, usize),
    vectors: Vec<PooledFrame>,
    depth: Option<PooledFrame>,
}

impl Velocity {
    pub fn read(layer: &Layer, canvas: Window, pool: &FramePool) -> Result<Self> {
        let (file, channels) = &layer.vectors;
        let vectors = channels.iter().map(|channel| file.planes(&[*channel], canvas, pool)).collect::<Result<_>>()?;
        let depth = layer.depth.as_ref().map(|(file, depth)| file.planes(&[*depth], canvas, pool)).transpose()?;
        Ok(Self { size: canvas.size.into(), vectors, depth })
    }

    pub fn is_still(&self) -> bool {
        self.vectors.iter().flat_map(PooledFrame::floats).all(|value| *value == 0.0)
    }

    pub fn vectors(&self, wanted: &Settings) -> Result<Vectors<'_>> {
        let [across, down] = wanted.vector_scale.unwrap_or_default().get();
        let down = if wanted.vector_y.unwrap_or_default() == YAxis::Up { -down } else { down };
        let channel = |values| Channel::strided(PooledFrame::floats(values), 1, self.size.0);
        let way = |x, y, sign: f32| [channel(x).scaled(sign * across), channel(y).scaled(sign * down)];
        let still = Vectors::new(self.size.0, self.size.1);
        let moving = match &self.vectors[..] {
            // Blender's are the way to the previous frame, and the way from the next.
            [x, y, z, w] => still.with_previous(way(x, y, 1.0))?.with_next(way(z, w, -1.0))?,
            [x, y] => still.with_next(way(x, y, 1.0))?,
            _ => return Err(Error::usage(message![Setting::Vectors, " takes a pass, or two or four channels"])),
        };
        Ok(self.depth.as_ref().map_or(Ok(moving), |depth| moving.with_depth(channel(depth)))?)
    }
}
