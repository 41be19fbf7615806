use slowshutter_model::{Decay, Light, RunningMean, StillBlend};

use crate::history::{History, Kind, Rule, Step};
use crate::view::check_effect;
use crate::{Context, Error, Role, SharpZone, View};

/// An open shutter: frames are added with weights, and the picture so far can be drawn at any time.
///
/// For motion blur and anti-aliasing, add the draws of [`SubFrames::plan`](slowshutter_model::SubFrames::plan). For a
/// long exposure, add each frame with its duration as its weight.
#[derive(Debug)]
pub struct Accumulator {
    context: Context,
    history: Option<History>,
    weights: RunningMean,
    rule: Rule,
    light: Light,
}

impl Accumulator {
    /// An accumulator that takes the weighted mean of light.
    pub fn new(context: &Context) -> Self {
        let (weights, light) = Default::default();
        Self { context: context.clone(), history: None, weights, rule: Rule::Mean, light }
    }

    /// Takes the mean, or keeps the brightest value of each channel. A median is refused.
    pub fn with_blend(self, blend: StillBlend) -> Result<Self, Error> {
        match blend {
            StillBlend::Median => Err(Error::Median),
            StillBlend::Mean => Ok(Self { rule: Rule::Mean, ..self }),
            StillBlend::Lighten => Ok(Self { rule: Rule::Lighten, ..self }),
        }
    }

    /// Sets what is summed.
    pub fn with_light(self, light: Light) -> Self {
        Self { light, ..self }
    }

    /// Records the adding of a frame, in one draw. The weights' scale does not matter.
    ///
    /// A frame of another size or format than the last starts the picture again.
    pub fn add(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: impl Into<View>,
        weight: f64,
    ) -> Result<(), Error> {
        let source = source.into();
        source.check(Role::Source)?;
        self.take_in(encoder, &source, weight, None)
    }

    /// As [`Self::add`] and then [`Self::resolve`], for a picture that is shown while it builds. It takes one draw, or
    /// two if `target` is a viewport or the same texture as `source`.
    pub fn add_and_resolve(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: impl Into<View>,
        weight: f64,
        target: impl Into<View>,
    ) -> Result<(), Error> {
        let (source, target) = (source.into(), target.into());
        check_effect(&source, &SharpZone::None, &target)?;
        self.take_in(encoder, &source, weight, Some(&target))
    }

    fn take_in(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: &View,
        weight: f64,
        target: Option<&View>,
    ) -> Result<(), Error> {
        let kind = Kind::of(source, self.light);
        let goes_on = self.picture().is_ok_and(|history| history.kind == kind);
        let mut weights = if goes_on { self.weights } else { RunningMean::default() };
        let keep = weights.add(weight)?;
        self.weights = weights;
        if keep > 0.0 && weight == 0.0 {
            return target.map_or(Ok(()), |target| self.resolve(encoder, target));
        }

        let history = History::fit(&mut self.history, &self.context, kind);
        history.is_empty = keep == 0.0;
        let decay = Decay { amount: if self.rule == Rule::Lighten { 1.0 } else { keep }, steps: 1.0 };
        let step = Step { decay, sharp: &SharpZone::None, rule: self.rule, blend_alpha: true };
        history.advance(encoder, source, step, target);
        Ok(())
    }

    /// Records the drawing of the picture so far into `target`. More frames may be added afterwards.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, target: impl Into<View>) -> Result<(), Error> {
        let (history, target) = (self.picture()?, target.into());
        target.check_sized(Role::Target, history.kind.size)?;
        history.show(encoder, None, &target);
        Ok(())
    }

    /// As [`Self::resolve`], with the frame `centre` showing through a sharp zone.
    pub fn resolve_with_sharp(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        centre: impl Into<View>,
        sharp: &SharpZone,
        target: impl Into<View>,
    ) -> Result<(), Error> {
        let (history, centre, target) = (self.picture()?, centre.into(), target.into());
        centre.check_sized(Role::Source, history.kind.size)?;
        target.check_sized(Role::Target, history.kind.size)?;
        centre.check_apart(Role::Source, &target)?;
        sharp.check(&target)?;
        history.show(encoder, Some((&centre, sharp)), &target);
        Ok(())
    }

    /// Starts the next picture. The memory is kept for it.
    pub fn clear(&mut self) {
        if let Some(history) = &mut self.history {
            history.is_empty = true;
        }
    }

    /// The sum of the weights in the picture so far.
    pub fn weight(&self) -> f64 {
        self.picture().map_or(0.0, |_| self.weights.total())
    }

    fn picture(&self) -> Result<&History, Error> {
        self.history.as_ref().filter(|history| !history.is_empty).ok_or(Error::Empty)
    }
}
