//! A clip to try things on: the lamps of a fairground wheel at night, and a ball that bounces past.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use rayon::prelude::*;
use slowshutter::{Format, Frame, FrameBuf, Time, convert};

use super::{Decoder, Event, Lead, Picture, first_needed};
use crate::Result;
use crate::clip::{Clip, whole_rate};
use crate::threads::Pools;

const WIDTH: usize = 640;
const HEIGHT: usize = 360;
const FRAMES: i64 = 180;

pub(super) struct Sample {
    clip: Clip,
    next: i64,
    pools: Pools,
}

/// A round light: its centre and radius in pixels, and its colour.
struct Lamp([f32; 3], [f32; 3]);

fn lamps(seconds: f32) -> Vec<Lamp> {
    let mut lamps = Vec::new();
    for (count, radius, turns) in [(9, 135.0, 1.0), (5, 80.0, -2.0), (3, 32.0, 3.0)] {
        for n in 0..count {
            let place = TAU * n as f32 / count as f32;
            let (sin, cos) = (place + TAU * turns * seconds / 3.0).sin_cos();
            let colour = [0.0, 2.1, 4.2].map(|hue: f32| (0.55 + 0.45 * (place + hue).cos()).powi(2));
            lamps.push(Lamp([320.0 + radius * cos, 160.0 + radius * sin, 7.0], colour));
        }
    }
    lamps
        .push(Lamp([seconds * 230.0 - 25.0, 322.0 - 170.0 * (seconds * PI * 1.5).sin().abs(), 14.0], [1.0, 0.9, 0.75]));
    lamps
}

fn draw(seconds: f32) -> Result<FrameBuf> {
    let lamps = lamps(seconds);
    let mut light = vec![[0.0f32; 4]; WIDTH * HEIGHT];
    light.par_chunks_mut(WIDTH).enumerate().for_each(|(y, row)| {
        let dusk = (y as f32 / HEIGHT as f32).powi(3);
        row.fill(if y < 336 {
            [0.002 + 0.05 * dusk, 0.003 + 0.015 * dusk, 0.012 + 0.02 * dusk, 1.0]
        } else {
            [0.003, 0.003, 0.004, 1.0]
        });
        for Lamp([cx, cy, radius], colour) in lamps.iter().filter(|lamp| (y as f32 - lamp.0[1]).abs() < lamp.0[2] + 1.0)
        {
            for (x, pixel) in
                row.iter_mut().enumerate().take((cx + radius) as usize + 2).skip((cx - radius - 1.0) as usize)
            {
                let cover = (radius + 0.5 - (x as f32 - cx).hypot(y as f32 - cy)).clamp(0.0, 1.0);
                pixel.iter_mut().zip(colour).for_each(|(value, lit)| *value += (lit - *value) * cover);
            }
        }
    });
    let mut frame = FrameBuf::zeroed(WIDTH, HEIGHT, Format::RGB8)?;
    convert(&Frame::packed(WIDTH, HEIGHT, Format::RGBA_FLOAT, bytemuck::cast_slice(&light))?, &mut frame.view_mut())?;
    Ok(frame)
}

impl Sample {
    pub fn new(pools: Pools) -> Self {
        Self {
            clip: Clip::even("the sample".into(), (WIDTH, HEIGHT), Format::RGB8, whole_rate(60), FRAMES as usize),
            next: 0,
            pools,
        }
    }
}

impl Decoder for Sample {
    fn clip(&self) -> &Clip {
        &self.clip
    }

    fn seek(&mut self, time: Time, lead: Lead) -> Result<bool> {
        self.next = first_needed(self.clip.rate, time, lead) as i64;
        Ok(true)
    }

    fn next(&mut self) -> Result<Option<Event>> {
        if self.next >= FRAMES {
            return Ok(None);
        }
        let span = self.clip.rate.span(self.next);
        self.next += 1;
        Ok(Some(Event::Picture(Picture {
            pixels: Arc::new(self.pools.compute(|| draw(span.start.as_secs_f64() as f32))?),
            span,
        })))
    }

    fn stop_at(&mut self, _: Time) {
        self.next = FRAMES;
    }
}
