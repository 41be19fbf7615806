//! Drawn scenes whose true blur is known.

use slowshutter::*;

use super::*;

pub const SIZE: (usize, usize) = (192, 128);
pub const GREY: Format =
    Format { layout: Layout::Grey, depth: Depth::Float, alpha: Alpha::None, transfer: Transfer::Linear };

/// Smooth noise from 0 to 1 with features of several sizes. Each `seed` gives another place.
pub fn texture(x: f64, y: f64, seed: u64) -> f64 {
    let octave = |size: f64| {
        let (x, y) = (x / size + 1000.0, y / size + 1000.0);
        let corner = |dx: u64, dy: u64| {
            let mut random = Random(
                (x as u64 + dx).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    ^ (y as u64 + dy + (seed << 20)).wrapping_mul(0xc2b2_ae3d_27d4_eb4f),
            );
            random.next()
        };
        let lerp = |a: f64, b: f64, t: f64| a + (b - a) * t * t * (3.0 - 2.0 * t);
        lerp(lerp(corner(0, 0), corner(1, 0), x.fract()), lerp(corner(0, 1), corner(1, 1), x.fract()), y.fract())
    };
    (0.35 * octave(4.0) + 0.35 * octave(11.0) + 0.3 * octave(31.0)).powi(3) * 1.5
}

/// The light at a pixel and a time, in frames. Frame n is the instant n.
pub trait Scene: Fn(f64, f64, f64) -> f64 {
    fn frame(&self, t: f64) -> FrameBuf {
        frame(SIZE, GREY, |_, x, y| self(x as f64, y as f64, t))
    }

    fn clip(&self, count: usize) -> Vec<FrameBuf> {
        (0..count).map(|n| self.frame(n as f64)).collect()
    }

    /// What a shutter that is open for `open` frames around `t` sees.
    fn exposed(&self, t: f64, open: f64) -> FrameBuf {
        let instants = (0..24).map(|n| t + open * ((f64::from(n) + 0.5) / 24.0 - 0.5));
        frame(SIZE, GREY, |_, x, y| instants.clone().map(|t| self(x as f64, y as f64, t)).sum::<f64>() / 24.0)
    }
}

impl<F: Fn(f64, f64, f64) -> f64> Scene for F {}

pub fn pan(x: f64, y: f64, t: f64) -> f64 {
    texture(x - 9.0 * t, y - 3.0 * t, 0)
}

pub fn flow(fps: Option<&str>, angle: &str) -> BlurSettings {
    BlurSettings { motion: Motion::Auto, cuts: Cuts::Detect, ..shutter(fps, angle) }
}

/// The root mean square difference within a rectangle, in 8-bit codes of gamma 2.
pub fn error_in(a: &FrameBuf, b: &FrameBuf, [left, top, right, bottom]: [usize; 4]) -> f64 {
    let code = |frame: &FrameBuf, x, y| 255.0 * sample(&frame.view(), 0, x, y).abs().sqrt();
    let squares: Vec<f64> =
        (top..bottom).flat_map(|y| (left..right).map(move |x| (code(a, x, y) - code(b, x, y)).powi(2))).collect();
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

#[track_caller]
pub fn assert_close(result: &FrameBuf, truth: &FrameBuf, codes: f64) {
    let error = error_in(result, truth, [16, 16, SIZE.0 - 16, SIZE.1 - 16]);
    assert!(error < codes, "off by {error} codes");
}
