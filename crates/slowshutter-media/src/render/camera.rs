//! Makes one exposure from the rendered frames under its shutter.

use std::collections::HashSet;

use slowshutter::*;

use super::reel::Reel;
use super::sheet::Sheet;
use super::shot::{Colour, Shot};
use super::velocity::Velocity;
use crate::error::Context;
use crate::picture::Spares;
use crate::picture::openexr::{ExrFile, Window};
use crate::{Error, Job, Observer, RenderPasses, Result};

pub(super) struct Camera<'a> {
    wanted: &'a RenderPasses,
    observer: &'a dyn Observer,
    reel: Reel,
    rate: FrameRate,
    settings: &'a BlurSettings,
    zone: SharpZone,
    subject: Option<Subject>,
    /// One for each view layer.
    blurs: Vec<VectorBlur>,
    spares: Spares,
    said: HashSet<String>,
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

impl<'a> Camera<'a> {
    pub fn new(
        job: &'a Job,
        settings: &'a BlurSettings,
        reel: Reel,
        rate: FrameRate,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (zone, blurs, said) = (job.sharp_zone()?, Vec::new(), HashSet::new());
        let subject = if let SharpZone::Subject(point) = zone { Some(Subject::new(point)) } else { None };
        Ok(Self {
            wanted: &job.passes,
            observer,
            reel,
            rate,
            settings,
            zone,
            subject,
            blurs,
            spares: Spares::default(),
            said,
            has_seen_motion: false,
        })
    }

    /// The frame at the exposure's centre, with every colour pass blurred.
    pub fn layers(&mut self, exposure: &Exposure) -> Result<ExrFile> {
        let centre = self.centre(exposure)?;
        let Colour::Layered(file) = &centre.colour else { return Err(Error::reading(&centre.path, "it is not EXR")) };
        let canvases = self.gather(exposure, &centre, usize::MAX)?;
        let mut result = ExrFile::clone(file);
        for (n, (sharp, layer)) in canvases.iter().flatten().zip(&centre.layers).enumerate() {
            self.develop(n, sharp)?.write(&mut result, &layer.passes);
        }
        Ok(result)
    }

    /// Only the finished picture.
    pub fn picture(&mut self, exposure: &Exposure, format: Format) -> Result<FrameBuf> {
        let centre = self.centre(exposure)?;
        let sharp = self.gather(exposure, &centre, 1)?.remove(0);
        let mut result = FrameBuf::zeroed(centre.display.size.0, centre.display.size.1, format)?;
        if let Colour::Plain(picture) = &centre.colour {
            self.blurs[0].develop(&[picture.as_frame()], &mut [result.view_mut()])?;
        } else if let Some(sharp) = sharp {
            let shown = self.develop(0, &sharp)?.picture(centre.display, &self.spares)?;
            convert(&shown.as_frame().with_transfer(format.transfer)?, &mut result.view_mut())?;
        }
        Ok(result)
    }

    fn develop(&mut self, layer: usize, sharp: &Sheet) -> Result<Sheet> {
        let mut blurred = sharp.blank(&self.spares)?;
        self.blurs[layer].develop(&sharp.frames(), &mut blurred.frames_mut())?;
        Ok(blurred)
    }

    fn index_at(&self, time: Time) -> usize {
        let nearest = time.ticks(self.rate);
        let showing = nearest - i64::from(Time::from_ticks(nearest, self.rate) > time);
        (showing.max(0) as usize).min(self.reel.files.len() - 1)
    }

    fn centre(&mut self, exposure: &Exposure) -> Result<std::sync::Arc<Shot>> {
        self.reel.wind_to(self.index_at(exposure.shutter.start));
        let shot = self.reel.shot(self.index_at(exposure.centre()))?;
        shot.notes.iter().filter(|note| self.said.insert((*note).clone())).for_each(|note| self.observer.note(note));
        Ok(shot)
    }

    /// Adds every frame under the shutter to at most so many layers, and passes of each. Gives the centre's passes.
    fn gather(&mut self, exposure: &Exposure, centre: &Shot, most: usize) -> Result<Vec<Option<Sheet>>> {
        let spares = self.spares.clone();
        let read = |shot: &Shot, layer: usize, canvas| {
            let Colour::Layered(file) = &shot.colour else { return Ok(None) };
            let passes = &shot.layers[layer].passes;
            Sheet::read(file, &passes[..most.min(passes.len())], canvas, &spares).map(Some)
        };
        let canvases = centre.layers.iter().take(most).map(|layer| centre.canvas(layer)).collect::<Result<Vec<_>>>()?;
        self.blurs.resize_with(canvases.len(), || VectorBlur::new(self.settings.quality, self.settings.light));
        let mut sharp = Vec::new();
        for (n, canvas) in canvases.iter().enumerate() {
            check_size(canvas.size.0, canvas.size.1).reading(&centre.path)?;
            let floats = canvas.size.area() * (16 + 16 * centre.layers[n].passes.len().min(most));
            crate::memory::check(&centre.path, (4 * floats * canvases.len()) as f64)?;
            sharp.push(read(centre, n, *canvas)?);
            if let Some(subject) = self.subject.as_mut().filter(|_| n == 0) {
                self.zone = SharpZone::Subject(match (&centre.colour, &sharp[0]) {
                    (Colour::Plain(picture), _) => subject.follow(&picture.as_frame()),
                    (_, sheet) => subject
                        .follow(&sheet.as_ref().expect("EXR has passes").picture(centre.display, &spares)?.as_frame()),
                });
            }
            self.blurs[n].set_sharp(zone_on(&self.zone, centre.display, *canvas)?);
        }
        let clip = Span { start: Time::ZERO, end: Time::from_ticks(self.reel.files.len() as i64, self.rate) };
        for index in self.index_at(exposure.shutter.start)..=self.index_at(exposure.shutter.end) {
            let Some(sweep) = Sweep::of(exposure, self.rate.span(index as i64), clip) else { continue };
            if self.observer.is_cancelled() {
                return Err(Error::cancelled());
            }
            let shot = self.reel.shot(index)?;
            if !shot.layers.iter().map(|own| &own.passes).eq(centre.layers.iter().map(|own| &own.passes)) {
                return Err(Error::reading(
                    &shot.path,
                    format!("its passes are not those of {}", centre.path.display()),
                ));
            }
            for (n, canvas) in canvases.iter().enumerate() {
                let other = (shot.path != centre.path).then(|| read(&shot, n, *canvas)).transpose()?;
                let frames = match (&shot.colour, other.as_ref().unwrap_or(&sharp[n])) {
                    (Colour::Plain(picture), _) => vec![picture.as_frame()],
                    (_, sheet) => sheet.as_ref().map_or(Vec::new(), Sheet::frames),
                };
                let velocity = Velocity::read(&shot.layers[n], *canvas, &spares)?;
                self.has_seen_motion = self.has_seen_motion || !velocity.is_still();
                self.blurs[n].add(&frames, &velocity.vectors(self.wanted)?, &sweep)?;
            }
        }
        Ok(sharp)
    }
}
