//! A layer's colour passes as frames for the library, and back.

use rayon::prelude::*;
use slowshutter::{AsFrame, Frame, FrameMut, FramePool, PooledFrame};

use super::layers::Pass;
use crate::Result;
use crate::picture::openexr::{ExrFile, Window, overlap, union};

/// Planar floats on one canvas, for each pass.
pub(super) struct ColourPasses {
    canvas: Window,
    passes: Vec<PooledFrame>,
}

/// Each light pass, with the colour pass that compositing multiplies it by.
///
/// The blur of a product is not the product of the blurs. So the product is blurred, and divided again afterwards.
fn products(passes: &[Pass]) -> impl Iterator<Item = [usize; 2]> {
    let factor = |pass: &Pass| pass.factor().and_then(|name| passes.iter().position(|other| other.name == name));
    passes.iter().enumerate().filter_map(move |(light, pass)| Some([light, factor(pass)?]))
}

impl ColourPasses {
    pub fn read(file: &ExrFile, passes: &[Pass], canvas: Window, pool: &FramePool) -> Result<Self> {
        let read = |pass: &Pass| file.planes(&pass.colour().unwrap_or_default(), canvas, pool);
        let mut colours = Self { canvas, passes: passes.iter().map(read).collect::<Result<_>>()? };
        colours.combine(passes, |light, colour| light * colour);
        Ok(colours)
    }

    fn combine(&mut self, passes: &[Pass], rule: impl Fn(f32, f32) -> f32 + Sync) {
        for pair in products(passes) {
            let [light, colour] = self.passes.get_disjoint_mut(pair).expect("their names differ");
            let pairs = light.floats_mut().par_iter_mut().zip(colour.floats()).take(3 * self.canvas.size.area());
            pairs.for_each(|(light, colour)| *light = rule(*light, *colour));
        }
    }

    /// The same passes, holding anything.
    pub fn blank(&self, pool: &FramePool) -> Result<Self> {
        let passes = self.frames().into_iter().map(|pass| Ok(pool.take(pass.size(), pass.format())?));
        Ok(Self { canvas: self.canvas, passes: passes.collect::<Result<_>>()? })
    }

    pub fn frames(&self) -> Vec<Frame<'_>> {
        self.passes.iter().map(PooledFrame::as_frame).collect()
    }

    pub fn frames_mut(&mut self) -> Vec<FrameMut<'_>> {
        self.passes.iter_mut().map(PooledFrame::view_mut).collect()
    }

    /// The first pass, as far as it lies in `window`.
    pub fn picture(&self, window: Window, pool: &FramePool) -> Result<PooledFrame> {
        let mut picture = pool.take(window.size.into(), self.passes[0].as_frame().format())?;
        let planes = self.passes[0].floats().chunks(self.canvas.size.area());
        for (own, plane) in planes.zip(picture.floats_mut().chunks_mut(window.size.area())) {
            plane.par_chunks_mut(window.size.0).enumerate().for_each(|(y, row)| {
                row.fill(0.0);
                if let Some((y, to, from)) = overlap(window, y, self.canvas) {
                    row[to].copy_from_slice(&own[y * self.canvas.size.0..][from]);
                }
            });
        }
        Ok(picture)
    }

    /// The smallest window that holds all the light of one pass.
    fn lit(&self, pass: usize) -> Option<Window> {
        let (corner, size) = (self.canvas.position, self.canvas.size);
        let rows = self.passes[pass].floats().par_chunks(size.0).enumerate().filter_map(|(n, row)| {
            let (first, last) =
                (row.iter().position(|value| *value != 0.0)?, row.iter().rposition(|value| *value != 0.0)?);
            Some(Window::new((corner.0 + first as i32, corner.1 + (n % size.1) as i32), (last + 1 - first, 1)))
        });
        rows.reduce_with(union)
    }

    pub fn write(mut self, file: &mut ExrFile, passes: &[Pass]) {
        self.combine(passes, |product, colour| if colour.abs() > 1e-6 { product / colour } else { 0.0 });
        for (n, pass) in passes.iter().enumerate() {
            let channels = pass.colour().unwrap_or_default();
            for (channel, values) in channels.into_iter().zip(self.passes[n].floats().chunks(self.canvas.size.area())) {
                if let Some(lit) = (file.headers[channel.0].data_window() != self.canvas).then(|| self.lit(n)).flatten()
                {
                    file.grow(channel.0, lit);
                }
                let width = self.canvas.size.0;
                file.set(channel, self.canvas, |y| bytemuck::cast_slice(&values[y * width..][..width]));
            }
        }
    }
}
