//! Makes one exposure from the rendered frames under its shutter.

use std::sync::Arc;

use slowshutter::*;

use super::colour_passes::ColourPasses;
use super::frame::{Beauty, RenderedFrame};
use super::frames::RenderedFrames;
use super::velocity::Velocity;
use crate::clip::Clip;
use crate::error::Context;
use crate::input::Picture;
use crate::picture::openexr::{ExrFile, Window};
use crate::pipeline::{Made, Stage};
use crate::timing::Timing;
use crate::{Error, Result, Task};

/// It reads the files itself, since it needs more of them than their pictures.
pub(super) struct VectorStage<'a> {
    task: &'a Task<'a>,
    clip: &'a Clip,
    timing: &'a Timing,
    pub frames: RenderedFrames<'a>,
    /// The numbers of the output frames that are still to be made.
    numbers: std::ops::Range<i64>,
    keeps_layers: bool,
    zone: SharpZone,
    subject: Option<Subject>,
    /// One for each view layer.
    blurs: Vec<VectorBlur>,
    pub has_seen_motion: bool,
}

/// The zone of the `display` window, for frames that cover `canvas`.
fn zone_on(zone: &SharpZone, display: Window, canvas: Window) -> Result<SharpZone> {
    if *zone == SharpZone::None || canvas == display {
        return Ok(zone.clone());
    }
    let (corner, size) = (canvas.position - display.position, canvas.size);
    let place = |n: usize, corner: i32, side: usize| (n as f32 + corner as f32 + 0.5) / side as f32;
    let values = (0..size.area()).map(|n| {
        zone.sharpness(place(n % size.0, corner.0, display.size.0), place(n / size.0, corner.1, display.size.1))
    });
    Ok(SharpZone::Mask(Mask::new(size.0, size.1, values)?))
}

impl Stage for VectorStage<'_> {
    fn push(&mut self, _: Option<Picture>) -> Result<()> {
        Ok(())
    }

    fn pull(&mut self) -> Result<Option<Made>> {
        let Some(exposure) = self.numbers.next().map(|number| self.exposure(number)) else { return Ok(None) };
        self.frames.release_before(self.index_at(exposure.shutter.start));
        // A frame that only the next exposure needs is read meanwhile.
        let last = self.sweeps(&exposure).last().map(|(index, _)| index);
        let next = self.numbers.clone().next().map(|number| self.exposure(number));
        let ahead = next.and_then(|next| self.sweeps(&next).map(|(index, _)| index).find(|index| Some(*index) > last));
        let ahead =
            ahead.filter(|index| self.frames.kept(*index).is_none()).map(|index| (index, self.frames.reader(index)));
        let make = || match self.keeps_layers {
            true => self.layers(&exposure).map(|file| Made::Layers(Box::new(file), exposure.shown)),
            false => self.picture(&exposure).map(|frame| Made::Picture(frame, exposure.shown)),
        };
        let (made, ahead) = rayon::join(make, || ahead.and_then(|(index, read)| Some((index, read().ok()?))));
        ahead.into_iter().for_each(|(index, frame)| self.frames.keep(index, frame));
        self.timing.report(exposure.instant, self.clip, self.task);
        made.map(Some)
    }

    fn is_done(&self) -> bool {
        self.numbers.is_empty()
    }
}

impl<'a> VectorStage<'a> {
    /// With `keeps_layers` it makes whole EXR files, and else only their pictures.
    pub fn new(task: &'a Task, clip: &'a Clip, timing: &'a Timing, keeps_layers: bool) -> Result<Self> {
        let (zone, plan, frames) = (task.sharp_zone()?, &timing.plan, RenderedFrames::new(task, clip)?);
        let subject = if let SharpZone::Subject(point) = zone { Some(Subject::new(point)) } else { None };
        let count = plan.frame_count(Time::from_ticks(clip.files.len() as i64, clip.rate));
        let numbers = plan.first_frame_from(timing.range.start)..plan.first_frame_from(timing.range.end).min(count);
        Ok(Self {
            task,
            clip,
            timing,
            frames,
            numbers,
            keeps_layers,
            zone,
            subject,
            blurs: Vec::new(),
            has_seen_motion: false,
        })
    }

    fn exposure(&self, number: i64) -> Exposure {
        self.timing.plan.exposure(self.timing.rate.span(number))
    }

    /// The number of each frame that gives light to an exposure, and what it gives.
    fn sweeps<'e>(&self, exposure: &'e Exposure) -> impl Iterator<Item = (usize, Sweep)> + use<'e> {
        let rate = self.clip.rate;
        let clip = Span { start: Time::ZERO, end: Time::from_ticks(self.frames.files.len() as i64, rate) };
        let indices = self.index_at(exposure.shutter.start)..=self.index_at(exposure.shutter.end);
        indices.filter_map(move |index| Some((index, Sweep::of(exposure, rate.span(index as i64), clip)?)))
    }

    /// The frame at the exposure's centre, with every colour pass blurred.
    fn layers(&mut self, exposure: &Exposure) -> Result<ExrFile> {
        let centre = self.centre(exposure)?;
        let Beauty::Layered(file) = &centre.colour else { return Err(Error::reading(&centre.path, "it is not EXR")) };
        let canvases = self.gather(exposure, &centre, usize::MAX)?;
        let mut result = ExrFile::clone(file);
        for (n, (sharp, layer)) in canvases.iter().flatten().zip(&centre.layers).enumerate() {
            self.develop(n, sharp)?.write(&mut result, &layer.passes);
        }
        Ok(result)
    }

    /// Only the finished picture.
    fn picture(&mut self, exposure: &Exposure) -> Result<PooledFrame> {
        let (format, pool) = (self.clip.format, &self.task.pools.frames);
        let centre = self.centre(exposure)?;
        let sharp = self.gather(exposure, &centre, 1)?.remove(0);
        let mut result = pool.take(centre.display.size.into(), format)?;
        if let Beauty::Plain(picture) = &centre.colour {
            self.blurs[0].develop(&[picture.as_frame()], &mut [result.view_mut()])?;
        } else if let Some(sharp) = sharp {
            let shown = self.develop(0, &sharp)?.picture(centre.display, pool)?;
            convert(&shown.as_frame().with_transfer(format.transfer)?, &mut result.view_mut())?;
        }
        Ok(result)
    }

    fn develop(&mut self, layer: usize, sharp: &ColourPasses) -> Result<ColourPasses> {
        let mut blurred = sharp.blank(&self.task.pools.frames)?;
        self.blurs[layer].develop(&sharp.frames(), &mut blurred.frames_mut())?;
        Ok(blurred)
    }

    fn index_at(&self, time: Time) -> usize {
        (time.frame(self.clip.rate).max(0) as usize).min(self.frames.files.len() - 1)
    }

    /// The frame at the exposure's instant.
    fn centre(&mut self, exposure: &Exposure) -> Result<Arc<RenderedFrame>> {
        let rendered = self.frames.get(self.index_at(exposure.instant))?;
        rendered.notes.iter().for_each(|note| self.task.say(note.clone()));
        Ok(rendered)
    }

    /// Adds every frame under the shutter to at most so many layers, and passes of each. Gives the centre's passes.
    fn gather(
        &mut self,
        exposure: &Exposure,
        centre: &RenderedFrame,
        most: usize,
    ) -> Result<Vec<Option<ColourPasses>>> {
        let pool = self.task.pools.frames.clone();
        let read = |rendered: &RenderedFrame, layer: usize, canvas| {
            let Beauty::Layered(file) = &rendered.colour else { return Ok(None) };
            let passes = &rendered.layers[layer].passes;
            ColourPasses::read(file, &passes[..most.min(passes.len())], canvas, &pool).map(Some)
        };
        let canvases = centre.layers.iter().take(most).map(|layer| centre.canvas(layer)).collect::<Result<Vec<_>>>()?;
        self.blurs.resize_with(canvases.len(), || {
            VectorBlur::new(
                self.task.settings.quality.unwrap_or_default(),
                self.task.settings.light.unwrap_or_default(),
            )
        });
        let mut sharp = Vec::new();
        for (n, canvas) in canvases.iter().enumerate() {
            check_size(canvas.size.0, canvas.size.1).reading(&centre.path)?;
            let floats = canvas.size.area() * (16 + 16 * centre.layers[n].passes.len().min(most));
            crate::memory::check(&centre.path, (4 * floats * canvases.len()) as f64)?;
            sharp.push(read(centre, n, *canvas)?);
            if let Some(subject) = self.subject.as_mut().filter(|_| n == 0) {
                self.zone = SharpZone::Subject(match (&centre.colour, &sharp[0]) {
                    (Beauty::Plain(picture), _) => subject.follow(&picture.as_frame()),
                    (_, colours) => subject
                        .follow(&colours.as_ref().expect("EXR has passes").picture(centre.display, &pool)?.as_frame()),
                });
            }
            if let Effect::Blur(look) = &self.timing.effect {
                self.blurs[n].set_highlights(look.highlights.at(exposure.instant));
            }
            self.blurs[n].set_sharp(zone_on(&self.zone, centre.display, *canvas)?);
        }
        for (index, sweep) in self.sweeps(exposure) {
            self.task.check_cancelled()?;
            let rendered = self.frames.get(index)?;
            if !rendered.layers.iter().map(|own| &own.passes).eq(centre.layers.iter().map(|own| &own.passes)) {
                return Err(Error::reading(
                    &rendered.path,
                    format!("its passes are not those of {}", centre.path.display()),
                ));
            }
            for (n, canvas) in canvases.iter().enumerate() {
                let other = (rendered.path != centre.path).then(|| read(&rendered, n, *canvas)).transpose()?;
                let frames = match (&rendered.colour, other.as_ref().unwrap_or(&sharp[n])) {
                    (Beauty::Plain(picture), _) => vec![picture.as_frame()],
                    (_, colours) => colours.as_ref().map_or(Vec::new(), ColourPasses::frames),
                };
                let velocity = Velocity::read(&rendered.layers[n], *canvas, &pool)?;
                self.has_seen_motion = self.has_seen_motion || !velocity.is_still();
                self.blurs[n].add(&frames, &velocity.vectors(&self.task.settings)?, &sweep)?;
            }
        }
        Ok(sharp)
    }
}
