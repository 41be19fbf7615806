//! Frames to test with, and the design's formulas in f64, written without the library's help.
#![allow(dead_code, reason = "each test program uses some of these")]

pub mod scenes;

use slowshutter::*;

pub struct Random(pub u64);

impl Random {
    /// From 0 up to 1.
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 40) as f64 / (1 << 24) as f64
    }
}

pub fn peak(format: Format) -> f64 {
    match format.depth {
        Depth::Bits(bits) => 2f64.powi(bits.into()) - 1.0,
        Depth::Half | Depth::Float => 1.0,
    }
}

fn sample_bytes(format: Format) -> usize {
    match format.depth {
        Depth::Bits(8) => 1,
        Depth::Bits(_) | Depth::Half => 2,
        Depth::Float => 4,
    }
}

/// A frame whose sample number `x` in row `y` of a plane is `code(plane, x, y)`.
pub fn frame(
    (width, height): (usize, usize),
    format: Format,
    mut code: impl FnMut(usize, usize, usize) -> f64,
) -> FrameBuf {
    let mut frame = FrameBuf::zeroed(width, height, format).unwrap();
    for plane in 0..format.planes() {
        for y in 0..format.plane_size(plane, width, height).1 {
            for (x, bytes) in frame.row_mut(plane, y).chunks_mut(sample_bytes(format)).enumerate() {
                let code = code(plane, x, y);
                match bytes.len() {
                    1 => bytes[0] = code.round() as u8,
                    2 => bytes.copy_from_slice(&(code.round() as u16).to_ne_bytes()),
                    _ => bytes.copy_from_slice(&(code as f32).to_ne_bytes()),
                }
            }
        }
    }
    frame
}

/// Every code is as likely as any other, legal or not.
pub fn noise(size: (usize, usize), format: Format, random: &mut Random) -> FrameBuf {
    frame(size, format, |_, _, _| random.next() * peak(format))
}

/// A packed frame of one colour.
pub fn flat(format: Format, pixel: &[f64]) -> FrameBuf {
    frame((4, 2), format, |_, x, _| pixel[x % pixel.len()])
}

pub fn sample(frame: &Frame, plane: usize, x: usize, y: usize) -> f64 {
    let size = sample_bytes(frame.format());
    match frame.row(plane, y)[x * size..][..size] {
        [byte] => byte.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        ref bytes => f32::from_ne_bytes(bytes.try_into().unwrap()).into(),
    }
}

pub fn samples(frame: &Frame) -> Vec<f64> {
    let mut all = Vec::new();
    for plane in 0..frame.format().planes() {
        let (row, rows) = frame.format().plane_size(plane, frame.width(), frame.height());
        let count = row / sample_bytes(frame.format());
        all.extend((0..rows).flat_map(|y| (0..count).map(move |x| sample(frame, plane, x, y))));
    }
    all
}

pub fn worst_difference(a: &Frame, b: &Frame) -> f64 {
    samples(a).iter().zip(samples(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

pub fn formats() -> Vec<Format> {
    let yuv = |chroma, bits, matrix, range, transfer| Format {
        layout: Layout::Yuv(Yuv { chroma, matrix, range }),
        transfer,
        ..Format::video(chroma, bits)
    };
    vec![
        Format::video(Chroma::Quarter, 8),
        Format::video(Chroma::Half, 10),
        Format::video(Chroma::Full, 16),
        Format { alpha: Alpha::Straight, ..Format::video(Chroma::Quarter, 8) },
        yuv(Chroma::Half, 8, Matrix::BT601, Range::Full, Transfer::Srgb),
        yuv(Chroma::Quarter, 10, Matrix::BT2020, Range::Limited, Transfer::Hlg),
        yuv(Chroma::Quarter, 10, Matrix::BT2020, Range::Limited, Transfer::Pq),
        yuv(Chroma::Quarter, 16, Matrix::BT2020, Range::Limited, Transfer::Pq),
        yuv(Chroma::Half, 10, Matrix::BT709, Range::Full, Transfer::SLog3),
        yuv(Chroma::Quarter, 10, Matrix::BT709, Range::Limited, Transfer::VLog),
        Format { transfer: Transfer::DLog, layout: Layout::PlanarRgb, ..Format::RGBA16 },
        Format { transfer: Transfer::OffsetGamma { gamma: 3.0, offset: 0.16 }, ..Format::RGBA16 },
        Format::RGB8,
        Format::BGRA8,
        Format::RGBA16,
        Format::RGBA_FLOAT,
        Format { alpha: Alpha::Straight, ..Format::RGBA_FLOAT },
        Format { layout: Layout::Grey, ..Format::RGBA8 },
    ]
}

fn is_limited(format: Format) -> bool {
    matches!(format.layout, Layout::Yuv(Yuv { range: Range::Limited, .. }))
}

/// The curves as their standards give them.
pub fn to_light(format: Format, code: f64) -> f64 {
    let x = code.abs();
    let ten_bit = if is_limited(format) { (code * 876.0 + 64.0) / 1023.0 } else { code };
    code.signum()
        * match format.transfer {
            Transfer::Linear => x,
            Transfer::Gamma(gamma) => x.powf(gamma.into()),
            Transfer::Srgb if x <= 0.04045 => x / 12.92,
            Transfer::Srgb => ((x + 0.055) / 1.055).powf(2.4),
            Transfer::OffsetGamma { gamma, offset } => {
                let (gamma, offset) = (f64::from(gamma), f64::from(offset));
                let (power, knee) = (|x: f64| ((x + offset) / (1.0 + offset)).powf(gamma), offset / (gamma - 1.0));
                if x < knee { x * power(knee) / knee } else { power(x) }
            }
            Transfer::Pq if x > 1.0 => x,
            Transfer::Pq => {
                let p = x.powf(1.0 / 78.84375);
                ((p - 0.8359375).max(0.0) / (18.8515625 - 18.6875 * p)).powf(1.0 / 0.1593017578125)
            }
            Transfer::Hlg if x <= 0.5 => x * x / 3.0,
            Transfer::Hlg => (((x - 0.55991073) / 0.17883277).exp() + 0.28466892) / 12.0,
            Transfer::SLog3 if code * 1023.0 < 171.2102946929 => {
                return (code * 1023.0 - 95.0) * 0.01125 / 76.2102946929;
            }
            Transfer::SLog3 => return 10f64.powf((ten_bit * 1023.0 - 420.0) / 261.5) * 0.19 - 0.01,
            Transfer::VLog if ten_bit < 0.181 => return (ten_bit - 0.125) / 5.6,
            Transfer::VLog => return 10f64.powf((ten_bit - 0.598206) / 0.241514) - 0.00873,
            Transfer::DLog if ten_bit < 0.139897 => return (ten_bit - 0.0929) / 6.02525,
            Transfer::DLog => return (10f64.powf((ten_bit - 0.584555) / 0.256663) - 0.0108) / 0.9892,
        }
}

/// By bisection, so that only the curves above are trusted.
pub fn from_light(format: Format, light: f64) -> f64 {
    let (mut low, mut high) = (-3.0, 3.0);
    for _ in 0..28 {
        let middle = (low + high) / 2.0;
        *(if to_light(format, middle) < light { &mut low } else { &mut high }) = middle;
    }
    low
}

/// Pixels across and down per chroma sample, the shares of red and blue, and black, the luma span and the chroma span.
fn yuv_terms(format: Format, yuv: Yuv) -> ((usize, usize), (f64, f64), [f64; 3]) {
    let block = [(Chroma::Quarter, (2, 2)), (Chroma::Half, (2, 1)), (Chroma::Full, (1, 1))];
    let shares =
        [(Matrix::BT601, (0.299, 0.114)), (Matrix::BT709, (0.2126, 0.0722)), (Matrix::BT2020, (0.2627, 0.0593))];
    let top = peak(format);
    (
        block.iter().find(|(chroma, _)| *chroma == yuv.chroma).unwrap().1,
        shares.iter().find(|(matrix, _)| *matrix == yuv.matrix).unwrap().1,
        if is_limited(format) { [16.0, 219.0, 224.0].map(|code| code * (top + 1.0) / 256.0) } else { [0.0, top, top] },
    )
}

/// Colour channels, and all channels.
fn counts(format: Format) -> (usize, usize) {
    let colours = if format.layout == Layout::Grey { 1 } else { 3 };
    (colours, colours + usize::from(format.alpha != Alpha::None))
}

/// Each pixel's colours, as light or as code values from 0 to 1, then alpha if there is any.
pub fn pixels(frame: &Frame, light: Light) -> Vec<Vec<f64>> {
    let (format, top) = (frame.format(), peak(frame.format()));
    let (colours, channels) = counts(format);
    let pixel = |x: usize, y: usize| {
        let mut pixel: Vec<f64> = match format.layout {
            Layout::Yuv(yuv) => {
                let ((across, down), (kr, kb), [black, luma_span, chroma_span]) = yuv_terms(format, yuv);
                let luma = (sample(frame, 0, x, y) - black) / luma_span;
                let [cb, cr] =
                    [1, 2].map(|plane| (sample(frame, plane, x / across, y / down) - (top + 1.0) / 2.0) / chroma_span);
                let (r, b) = (luma + 2.0 * (1.0 - kr) * cr, luma + 2.0 * (1.0 - kb) * cb);
                let alpha = (3..channels).map(|plane| sample(frame, plane, x, y) / top);
                [r, (luma - kr * r - kb * b) / (1.0 - kr - kb), b].into_iter().chain(alpha).collect()
            }
            Layout::PlanarRgb => (0..channels).map(|plane| sample(frame, plane, x, y) / top).collect(),
            _ => (0..channels).map(|channel| sample(frame, 0, x * channels + channel, y) / top).collect(),
        };
        if light == Light::Linear {
            pixel[..colours].iter_mut().for_each(|value| *value = to_light(format, *value));
        }
        pixel
    };
    (0..frame.height()).flat_map(|y| (0..frame.width()).map(move |x| pixel(x, y))).collect()
}

/// The reverse of [`pixels`].
pub fn from_pixels(
    mut pixels: Vec<Vec<f64>>,
    size @ (width, height): (usize, usize),
    format: Format,
    light: Light,
) -> FrameBuf {
    let (top, (colours, channels)) = (peak(format), counts(format));
    if light == Light::Linear {
        pixels.iter_mut().flat_map(|pixel| &mut pixel[..colours]).for_each(|value| *value = from_light(format, *value));
    }
    let at = |x: usize, y: usize| &pixels[y.min(height - 1) * width + x.min(width - 1)];
    frame(size, format, |plane, x, y| match format.layout {
        Layout::Yuv(yuv) if plane < 3 => {
            let ((across, down), (kr, kb), [black, luma_span, chroma_span]) = yuv_terms(format, yuv);
            let luma = |p: &[f64]| kr * p[0] + (1.0 - kr - kb) * p[1] + kb * p[2];
            let (channel, share) = if plane == 1 { (2, kb) } else { (0, kr) };
            let block = (0..across * down).map(|n| at(x * across + n % across, y * down + n / across));
            let chroma =
                block.map(|p| (p[channel] - luma(p)) / (2.0 - 2.0 * share)).sum::<f64>() / (across * down) as f64;
            (if plane == 0 { black + luma_span * luma(at(x, y)) } else { (top + 1.0) / 2.0 + chroma_span * chroma })
                .clamp(0.0, top)
        }
        Layout::Yuv(_) | Layout::PlanarRgb => at(x, y)[plane] * top,
        _ => at(x / channels, y)[x % channels] * top,
    })
}

/// The mean of premultiplied colour and alpha, where frame `n` has `weight(n, pixel)`.
pub fn weighted_mean(
    frames: &[FrameBuf],
    light: Light,
    centre: usize,
    weight: impl Fn(usize, usize) -> f64,
) -> FrameBuf {
    let (size, format) = (frames[0].size(), frames[0].format());
    let all: Vec<_> = frames.iter().map(|frame| pixels(&frame.view(), light)).collect();
    let (colours, channels) = counts(format);
    let value = |at: usize, channel: usize| {
        let cover =
            |n: usize| if format.alpha == Alpha::Straight && channel < colours { all[n][at][colours] } else { 1.0 };
        let total: f64 = (0..all.len()).map(|n| weight(n, at) * cover(n)).sum();
        let sum: f64 = (0..all.len()).map(|n| weight(n, at) * cover(n) * all[n][at][channel]).sum();
        if total > 0.0 { sum / total } else { all[centre][at][channel] }
    };
    let mean = (0..all[0].len()).map(|at| (0..channels).map(|channel| value(at, channel)).collect());
    from_pixels(mean.collect(), size, format, light)
}

/// One code, or about as much for floats.
pub fn tolerance(format: Format) -> f64 {
    if format.depth == Depth::Float { 1e-5 } else { 1.0 }
}

pub fn rate(text: &str) -> FrameRate {
    text.parse().unwrap()
}

pub fn shutter(fps: Option<&str>, shutter: &str) -> BlurSettings {
    BlurSettings {
        fps: fps.map(rate),
        shutter: shutter.parse().unwrap(),
        motion: Motion::None,
        cuts: Cuts::Ignore,
        ..Default::default()
    }
}

pub fn run_blur(mut blur: Blur, frames: &[FrameBuf], source: &str) -> Vec<FrameBuf> {
    let mut results = Vec::new();
    for n in 0..=frames.len() {
        match frames.get(n) {
            Some(frame) => blur.push(&frame.view(), rate(source).span(n as i64)).unwrap(),
            None => blur.finish(),
        }
        while let Some((frame, _)) = blur.pull() {
            results.push(frame.to_buf());
        }
    }
    results
}

/// The last result.
pub fn run_trail<'a>(trail: &mut Trail, frames: impl IntoIterator<Item = &'a FrameBuf>, source: &str) -> FrameBuf {
    let step =
        |(n, frame): (usize, &FrameBuf)| trail.push(&frame.view(), rate(source).span(n as i64).start).unwrap().to_buf();
    frames.into_iter().enumerate().map(step).reduce(|_, last| last).unwrap()
}

pub fn config(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
