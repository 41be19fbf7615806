//! Velocity blur: a rendered frame, pushed along its own vectors and ordered by depth.

mod hidden;
mod passes;
mod patch;
mod paths;
mod planes;
mod sampling;

use rayon::prelude::*;

use self::hidden::Outlines;
pub use self::passes::{Channel, Vectors};
use self::patch::{AREA, HEIGHT, Patch, Scene, WIDTH};
use self::paths::Block;
use self::planes::Planes;
use crate::kernel::{Floats, Need, PixelConverter, Scratch, Tile, for_each_band};
use crate::softness::Softness;
use crate::{Error, Format, Frame, FrameMut, Highlights, Light, Quality, RunningMean, SharpZone, Sweep};

/// Blurs rendered frames along their velocity pass.
///
/// ```
/// use slowshutter::{Channel, Curve, Format, FrameBuf, Sweep, VectorBlur, Vectors};
///
/// let sharp = FrameBuf::zeroed(64, 48, Format::RGBA_FLOAT)?;
/// let mut blurred = sharp.clone();
/// // Two floats for each pixel: how far it goes to the right and down by the next frame.
/// let velocity = [6.0, 0.0].repeat(64 * 48);
/// let next = [0, 1].map(|n| Channel::strided(&velocity[n..], 2, 2 * 64));
/// let vectors = Vectors::new(64, 48).with_next(next)?;
/// VectorBlur::default().blur(&sharp.view(), &vectors, &Sweep::centred(0.5, &Curve::Box), &mut blurred.view_mut())?;
/// # Ok::<(), slowshutter::Error>(())
/// ```
///
/// For several passes, or a shutter that spans several frames, [`add`](Self::add) each frame and then
/// [`develop`](Self::develop). All passes are moved with the same weights, so those that added up still do.
#[derive(Default)]
pub struct VectorBlur {
    quality: Quality,
    light: Light,
    highlights: Highlights,
    softness: Softness,
    paths: Planes,
    passes: Vec<Planes>,
    crispness: Planes,
    /// The size, and each pass's format, of what has been added.
    shape: ((usize, usize), Vec<Format>),
    /// The running mean, patch after patch, each with every channel of every pass.
    mean: Floats,
    weights: RunningMean,
}

impl VectorBlur {
    /// Sums `light`, and takes the time that `quality` allows.
    pub fn new(quality: Quality, light: Light) -> Self {
        Self { quality, light, ..Self::default() }
    }

    /// Counts clipped light as brighter, from the next picture on.
    pub fn set_highlights(&mut self, highlights: Highlights) {
        self.highlights = highlights;
    }

    /// Keeps a part of the frame sharp, from the next picture on.
    pub fn set_sharp(&mut self, zone: SharpZone) {
        self.softness.set(zone);
    }

    /// Blurs one frame into a `target` of its size and format.
    pub fn blur(
        &mut self,
        frame: &Frame,
        vectors: &Vectors,
        sweep: &Sweep,
        target: &mut FrameMut,
    ) -> Result<(), Error> {
        target.check_like(frame)?;
        self.add(&[*frame], vectors, sweep)?;
        self.develop(&[*frame], &mut [target.view_mut()])
    }

    /// Adds the light that one frame's colour passes give during `sweep`. The first should be the finished picture.
    pub fn add(&mut self, passes: &[Frame], vectors: &Vectors, sweep: &Sweep) -> Result<(), Error> {
        passes.iter().try_for_each(|pass| pass.check_size(vectors.size))?;
        if self.weights.total() == 0.0 {
            self.shape = (vectors.size, passes.iter().map(Frame::format).collect());
        }
        self.check(passes.iter().copied())?;
        let Some(first) = passes.first() else { return Ok(()) };
        self.passes.resize_with(passes.len(), Planes::default);
        for (n, pass) in passes.iter().enumerate() {
            let converter = self.converter(pass.format());
            self.passes[n].read(&converter, pass);
        }
        self.crispness.find_crispness(&self.passes[0], first.format().colours());
        paths::read(&mut self.paths, vectors);
        paths::unmix(&mut self.paths);
        let keep = self.weights.add(sweep.light()).expect("a sweep's light is from 0 to 1");
        self.draw(sweep, keep as f32);
        Ok(())
    }

    /// Writes each pass of what has been added, and starts a new picture. `centre` is the frame that shows in the
    /// sharp zone.
    pub fn develop(&mut self, centre: &[Frame], targets: &mut [FrameMut]) -> Result<(), Error> {
        self.check(centre.iter().copied())?;
        self.check(targets.iter().map(FrameMut::view))?;
        self.weights = RunningMean::default();
        let (size, mut first) = (self.shape.0, 0);
        let patch_floats = AREA * self.shape.1.iter().map(|format| format.channels()).sum::<usize>();
        for (centre, target) in centre.iter().zip(targets) {
            let converter = self.converter(centre.format());
            self.softness.prepare(&converter, size);
            for_each_band(target.view_mut(), &mut [], &|mut band, _| {
                let (mut room, mut scratch) = (Scratch::new(), [Scratch::new(), Scratch::new()]);
                for tile in Tile::all(size.0, band.rows()) {
                    let values = converter.room(tile, &mut room);
                    for (n, line) in values.chunks_mut(tile.pitch).enumerate() {
                        let y = (tile.y + n % 2).min(size.1 - 1);
                        let patches = y / HEIGHT * size.0.div_ceil(WIDTH) + tile.x / WIDTH..;
                        for (patch, part) in patches.zip(line.chunks_mut(WIDTH)) {
                            let at = patch * patch_floats + (first + n / 2) * AREA + y % HEIGHT * WIDTH;
                            part.copy_from_slice(&self.mean[at..at + part.len()]);
                        }
                    }
                    self.softness.sharpen(&converter, centre, tile, values, &mut scratch);
                    converter.straighten(centre, tile, values, &mut scratch[0]);
                    converter.write(&mut band, tile, values, &mut scratch[0]);
                }
            });
            first += converter.format.channels();
        }
        Ok(())
    }

    fn converter(&self, format: Format) -> PixelConverter {
        PixelConverter::new(format, Need { light: self.light, rgb: true, premultiplied: true })
            .with_highlights(self.highlights)
    }

    fn check<'a>(&self, passes: impl ExactSizeIterator<Item = Frame<'a>>) -> Result<(), Error> {
        let (size, formats) = &self.shape;
        if passes.len() != formats.len() {
            return Err(Error::PassCount { expected: formats.len(), found: passes.len() });
        }
        passes.zip(formats).try_for_each(|(pass, format)| pass.check_shape(*size, *format))
    }

    /// Draws the frame in hand, and puts it in the running mean, of which the share `keep` stays.
    fn draw(&mut self, sweep: &Sweep, keep: f32) {
        let (passes, (width, height)) = (&self.passes[..], self.paths.size);
        let all = passes.iter().enumerate().flat_map(|(n, pass)| (0..pass.channels).map(move |channel| (n, channel)));
        let all: Vec<_> = all.enumerate().map(|(place, (pass, channel))| (pass, channel, place)).collect();
        let varies = |&(pass, channel, _): &(usize, usize, usize)| {
            let first = passes[pass].get(channel, 0, 0);
            (0..height)
                .into_par_iter()
                .any(|y| passes[pass].row(channel, y).iter().fold(false, |any, value| any | (*value != first)))
        };
        let varying: Vec<_> = all.iter().copied().filter(varies).collect();
        let offsets = sweep.offsets().map(|offset| offset as f32);
        let (outlines, visitors) = rayon::join(|| Outlines::new(&self.paths), || visitors(&self.paths, offsets));
        let scene =
            Scene { paths: &self.paths, outlines: &outlines, passes, crispness: &self.crispness, varying: &varying };
        self.mean.fit(visitors.len() * all.len() * AREA);
        let patches = self.mean.par_chunks_mut(all.len() * AREA).zip(&visitors).enumerate().with_max_len(1);
        patches.for_each(|(n, (mean, blocks))| {
            let corner @ [left, top] = [n % width.div_ceil(WIDTH) * WIDTH, n / width.div_ceil(WIDTH) * HEIGHT];
            let farthest = offsets[0].abs().max(offsets[1].abs());
            let speed = blocks.iter().map(|block| block.speed(farthest)).fold(0.0, f32::max);
            let mut change = Floats::zeroed(mean.len());
            if speed * farthest > 0.0 || blocks.is_empty() {
                let mut patch = Patch::new(corner);
                for (t, weight) in sweep.instants((speed * (offsets[1] - offsets[0])).into(), self.quality) {
                    patch.draw(scene, blocks, t as f32, weight as f32, &mut change);
                }
            }
            for &(pass, channel, place) in &all {
                for y in top..height.min(top + HEIGHT) {
                    let at = place * AREA + (y - top) * WIDTH;
                    let (mean, own) = (&mut mean[at..at + WIDTH], &passes[pass].row(channel, y)[left..]);
                    for ((mean, change), own) in mean.iter_mut().zip(&change[at..]).zip(own) {
                        let new = own + change;
                        *mean = if keep > 0.0 { new + keep * (*mean - new) } else { new };
                    }
                }
            }
        });
    }
}

/// For each patch, the blocks that may be on it at some time between two offsets.
fn visitors(paths: &Planes, offsets: [f32; 2]) -> Vec<Vec<Block>> {
    let counts = [paths.size.0.div_ceil(WIDTH), paths.size.1.div_ceil(HEIGHT)];
    let mut visitors = vec![Vec::new(); counts[0] * counts[1]];
    for block in Block::all(paths) {
        let [across, down] = [(0, WIDTH), (1, HEIGHT)].map(|(axis, side)| {
            let [from, to] = block.reach(axis, offsets);
            (from - 2.0) as usize / side..counts[axis].min((to + 2.0) as usize / side + 1)
        });
        down.for_each(|y| across.clone().for_each(|x| visitors[y * counts[0] + x].push(block)));
    }
    visitors
}
