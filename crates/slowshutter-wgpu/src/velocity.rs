use std::time::Duration;

use slowshutter_model::{Curve, Pace, Quality, VelocitySettings};

use crate::draw::Draw;
use crate::view::check_effect;
use crate::{Context, Error, Motion, SharpZone, View, copy};

/// In pixels: the most that `streak.wgsl` can pack.
const LONGEST_STREAK: f32 = 4095.0;

/// Motion blur from one frame and its velocities. Use one for each camera.
///
/// The public fields may change between any two frames.
#[derive(Debug)]
pub struct VelocityBlur {
    /// The look.
    pub settings: VelocitySettings,
    /// What stays clear.
    pub sharp: SharpZone,
    context: Context,
    pace: Pace,
    /// The previous frame's size, if this frame follows on from it.
    previous: Option<[u32; 2]>,
    scratch: Option<Scratch>,
}

#[derive(Debug)]
struct Scratch {
    /// A tile's side, in pixels.
    tile: u32,
    packed: View,
    tiles: View,
    spread: View,
}

impl Scratch {
    fn new(context: &Context, size: [u32; 2], tile: u32) -> Self {
        let texture =
            |size| View::scratch(context.device(), "slowshutter velocity", size, wgpu::TextureFormat::Rgba32Uint);
        let in_tiles = size.map(|side| side.div_ceil(tile));
        Self { tile, packed: texture(size), tiles: texture(in_tiles), spread: texture(in_tiles) }
    }
}

impl VelocityBlur {
    /// Its textures are allocated with the first blurred frame.
    pub fn new(context: &Context, settings: VelocitySettings) -> Self {
        let (sharp, pace, previous, scratch) = Default::default();
        Self { settings, sharp, context: context.clone(), pace, previous, scratch }
    }

    /// Records one frame, `elapsed` after the one before. `target` may be `source` itself.
    ///
    /// The first frame, and the first after a resize or a [`reset`](Self::reset), passes through: its vectors mean
    /// nothing.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: impl Into<View>,
        motion: &Motion,
        target: impl Into<View>,
        elapsed: Duration,
    ) -> Result<(), Error> {
        let (source, target) = (source.into(), target.into());
        check_effect(&source, &self.sharp, &target)?;
        let size = source.size();
        motion.check(size)?;

        let VelocitySettings { shutter, quality, camera, objects, max_length, light, .. } = self.settings;
        let exposed = self.pace.exposed(shutter, elapsed) as f32;
        let strengths = [camera, objects].map(|strength| strength.get() * exposed);
        let max_length = (max_length.get() * size[1] as f32).min(LONGEST_STREAK);
        if self.previous.replace(size) != Some(size) || strengths == [0.0; 2] || max_length == 0.0 {
            copy::pass_through(&self.context, encoder, &source, &target);
            return Ok(());
        }

        let (most_pairs, least_tile, most_tiles) = match quality {
            Quality::Fast => (4, 16, 14.0),
            Quality::Default => (7, 16, 14.0),
            Quality::High => (31, 8, 20.0),
        };
        let tile = ((max_length / most_tiles).ceil() as u32).max(least_tile).next_multiple_of(8);
        self.scratch.take_if(|scratch| scratch.tile != tile || scratch.packed.size() != size);
        let Scratch { packed, tiles, spread, .. } =
            self.scratch.get_or_insert_with(|| Scratch::new(&self.context, size, tile));
        let (context, tile, space) = (&self.context, tile as f32, source.summed_as(light));

        let draw = |label| Draw::new(label).code(include_str!("shaders/streak.wgsl"));
        (motion.declare(draw("slowshutter pack").source(&source, space)))
            .uniform("strengths", strengths)
            .uniform("max_length", [max_length])
            .code(include_str!("shaders/pack.wgsl"))
            .record(context, encoder, &[packed]);
        let over_tiles = |label| draw(label).uniform("tile", [tile]).code(include_str!("shaders/movers.wgsl"));
        (over_tiles("slowshutter tiles").texture("packed", packed)).code(include_str!("shaders/tiles.wgsl")).record(
            context,
            encoder,
            &[tiles],
        );
        (over_tiles("slowshutter spread").texture("tiles", tiles))
            .uniform("reach", [(max_length / 2.0 / tile).ceil()])
            .code(include_str!("shaders/spread.wgsl"))
            .record(context, encoder, &[spread]);
        (declare_curve(self.sharp.declare(draw("slowshutter gather"), size), &self.settings.curve))
            .constant("MOST_PAIRS", most_pairs)
            .texture("packed", packed)
            .texture("spread", spread)
            .uniform("tile", [tile])
            .constant("PREMULTIPLIED", source.premultiplied)
            .conversion("TO_TARGET", space, target.in_shader())
            .code(include_str!("shaders/gather.wgsl"))
            .record(context, encoder, &[&target]);
        Ok(())
    }

    /// Lets the next frame pass through, for a teleport or a cut.
    pub fn reset(&mut self) {
        self.previous = None;
    }
}

/// Declares when the light arrives, as straight pieces that each let in the same share.
fn declare_curve<'a>(draw: Draw<'a>, curve: &Curve) -> Draw<'a> {
    const PIECES: usize = 32;
    let is_box = *curve == Curve::Box;
    let moment = |piece: usize| if is_box { 0.0 } else { curve.moment_at(piece as f64 / PIECES as f64) as f32 };
    let pieces: [_; PIECES] = std::array::from_fn(|piece| [moment(piece), moment(piece + 1), 0.0, 0.0]);
    draw.constant("IS_BOX", is_box).constant("CURVE_PIECES", PIECES).uniforms("curve", &pieces)
}
