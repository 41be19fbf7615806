use slowshutter_model::{Decay, Light};

use crate::draw::Draw;
use crate::{Context, SharpZone, Transfer, View};

/// A picture that frames are blended into, one at a time: a trail's past, or a running mean.
///
/// It is 32-bit floats, since fewer bits stall short of the true colour. They are stored as integers, which WebGL2 can
/// draw into, and in two textures that take turns, since neither WebGPU nor WebGL2 can blend into them.
#[derive(Debug)]
pub(crate) struct History {
    context: Context,
    /// The latest picture, and the next one's place.
    textures: [View; 2],
    pub kind: Kind,
    pub is_empty: bool,
}

/// What a history holds. Frames of another kind cannot join it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kind {
    pub size: [u32; 2],
    format: wgpu::TextureFormat,
    space: Transfer,
    premultiplied: bool,
}

impl Kind {
    pub fn of(source: &View, light: Light) -> Self {
        let (format, premultiplied) = (source.format, source.premultiplied);
        Self { size: source.size(), format, space: source.summed_as(light), premultiplied }
    }
}

/// How one frame enters.
pub(crate) struct Step<'a> {
    pub decay: Decay,
    pub sharp: &'a SharpZone,
    pub rule: Rule,
    pub blend_alpha: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rule {
    /// The weighted mean.
    Mean,
    /// The mean, but sure to reach the frame in the end.
    Fade,
    /// `max(frame, min(history, keep · history))`
    Lighten,
}

impl History {
    /// The history in `slot`, emptied or made anew unless it is of this kind.
    pub fn fit<'a>(slot: &'a mut Option<Self>, context: &Context, kind: Kind) -> &'a mut Self {
        slot.take_if(|history| history.kind.size != kind.size);
        let history = slot.get_or_insert_with(|| {
            let texture =
                |_| View::scratch(context.device(), "slowshutter history", kind.size, wgpu::TextureFormat::Rgba32Uint);
            Self { context: context.clone(), textures: [0, 1].map(texture), kind, is_empty: true }
        });
        history.is_empty |= std::mem::replace(&mut history.kind, kind) != kind;
        history
    }

    /// Bytes of GPU memory.
    pub fn memory(&self) -> u64 {
        2 * 16 * u64::from(self.kind.size[0]) * u64::from(self.kind.size[1])
    }

    /// Blends `source` in, and draws the result into `target` if there is one.
    pub fn advance(&mut self, encoder: &mut wgpu::CommandEncoder, source: &View, step: Step, target: Option<&View>) {
        let [latest, next] = &self.textures;
        let draw = (step.sharp.declare(Draw::new("slowshutter history"), self.kind.size))
            .source(source, self.kind.space)
            .texture("history", latest)
            .uniform("keep", [step.decay.keep(0.0) as f32])
            .uniform("amount", [step.decay.amount as f32])
            .uniform("steps", [step.decay.steps as f32])
            .constant("IS_FIRST", self.is_empty)
            .constant("LIGHTEN", step.rule == Rule::Lighten)
            .constant("FADE", step.rule == Rule::Fade)
            .constant("BLEND_ALPHA", step.blend_alpha)
            .constant("PREMULTIPLIED", self.kind.premultiplied)
            .constant("MAY_BE_NON_FINITE", source.is_float())
            .code(include_str!("shaders/advance.wgsl"));

        // The attachments of one draw must be the same size, and cannot be read by it.
        let together = target.filter(|target| target.is_whole() && !target.shares_texture_with(source));
        match together {
            Some(target) => (draw.conversion("TO_TARGET", self.kind.space, target.in_shader()))
                .code(include_str!("shaders/advance_and_show.wgsl"))
                .record(&self.context, encoder, &[target, next]),
            None => draw.code(include_str!("shaders/advance_only.wgsl")).record(&self.context, encoder, &[next]),
        }
        self.textures.swap(0, 1);
        self.is_empty = false;
        if let (Some(target), None) = (target, together) {
            self.show(encoder, None, target);
        }
    }

    /// Draws the picture into `target`, with a centre frame showing through its sharp zone if there is one.
    pub fn show(&self, encoder: &mut wgpu::CommandEncoder, centre: Option<(&View, &SharpZone)>, target: &View) {
        let draw = Draw::new("slowshutter show").texture("history", &self.textures[0]);
        let draw = match centre {
            None => draw.code(include_str!("shaders/show.wgsl")),
            Some((frame, sharp)) => (sharp.declare(draw, self.kind.size))
                .source(frame, self.kind.space)
                .constant("PREMULTIPLIED", self.kind.premultiplied)
                .code(include_str!("shaders/show_with_centre.wgsl")),
        };
        draw.conversion("TO_TARGET", self.kind.space, target.in_shader()).record(&self.context, encoder, &[target]);
    }
}
