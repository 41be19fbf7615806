use std::time::Duration;

use slowshutter_model::{TrailAlpha, TrailBlend, TrailSettings};

use crate::history::{History, Kind, Rule, Step};
use crate::view::check_effect;
use crate::{Context, Error, SharpZone, View, copy};

/// Afterimages: each frame is blended into a history that fades with time. Use one for each camera.
///
/// The public fields may change between any two frames.
#[derive(Debug)]
pub struct Trail {
    /// The look.
    pub settings: TrailSettings,
    /// What stays clear.
    pub sharp: SharpZone,
    /// When this is off, frames pass through exactly and the history is freed, as with an amount of 0.
    pub enabled: bool,
    context: Context,
    history: Option<History>,
}

impl Trail {
    /// The history is allocated with the first frame.
    pub fn new(context: &Context, settings: TrailSettings) -> Self {
        Self { settings, sharp: SharpZone::None, enabled: true, context: context.clone(), history: None }
    }

    /// Records one frame, `elapsed` after the one before.
    ///
    /// It takes one draw, or two if `target` is a viewport or the same texture as `source`. The history starts again
    /// when the source's size or format, or the `light` setting, changes.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: impl Into<View>,
        target: impl Into<View>,
        elapsed: Duration,
    ) -> Result<(), Error> {
        let (source, target) = (source.into(), target.into());
        check_effect(&source, &self.sharp, &target)?;

        let TrailSettings { amount, blend, alpha, light } = self.settings;
        if !self.enabled || amount.get() == 0.0 {
            self.history = None;
            copy::pass_through(&self.context, encoder, &source, &target);
            return Ok(());
        }
        let step = Step {
            decay: amount.decay(elapsed.as_secs_f64()),
            sharp: &self.sharp,
            rule: if blend == TrailBlend::Lighten { Rule::Lighten } else { Rule::Fade },
            blend_alpha: alpha == TrailAlpha::Blend,
        };
        let history = History::fit(&mut self.history, &self.context, Kind::of(&source, light));
        history.advance(encoder, &source, step, Some(&target));
        Ok(())
    }

    /// Forgets the past, for a teleport or a cut. The next frame comes out as it went in.
    pub fn reset(&mut self) {
        if let Some(history) = &mut self.history {
            history.is_empty = true;
        }
    }

    /// The bytes of GPU memory that the history holds.
    pub fn memory(&self) -> u64 {
        self.history.as_ref().map_or(0, History::memory)
    }
}
