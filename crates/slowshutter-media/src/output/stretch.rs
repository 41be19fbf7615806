//! Changes the pace of sound and keeps its pitch, by overlap-add of grains that are alike (WSOLA).
//!
//! FFmpeg's `atempo` has one pace at a time and drifts at each change. Here the time map places every grain, so sound
//! stays with the picture through any ramp.

/// Seconds from one grain to the next. Each is twice as long.
const HOP: f64 = 0.02;
/// How far, in seconds, a grain may be from its true place. Twice this is the period of the lowest tone that joins up.
const LEEWAY: f64 = 0.008;
/// Samples between the places that are tried first.
const COARSE_STEP: i64 = 4;

/// Counts are of samples for each channel.
pub(super) struct Stretch {
    channels: usize,
    hop: i64,
    leeway: i64,
    /// Interleaved, after the `dropped` samples that no grain needs any more.
    input: Vec<f32>,
    dropped: i64,
    made: i64,
    /// Where in the input the last grain goes on.
    tail: i64,
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        (0..16).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum()
}

impl Stretch {
    pub fn new(rate: u32, channels: usize) -> Self {
        let samples = |seconds: f64| ((seconds * f64::from(rate)) as i64).max(1);
        Self { channels, hop: samples(HOP), leeway: samples(LEEWAY), input: Vec::new(), dropped: 0, made: 0, tail: 0 }
    }

    /// Takes interleaved samples, or `None` after the last, and gives those that are ready. `source` gives the place
    /// in the input of a sample of the output.
    pub fn push(&mut self, samples: Option<&[f32]>, source: impl Fn(i64) -> i64) -> Vec<f32> {
        self.input.extend(samples.unwrap_or_default());
        let (end, mut output) = (self.dropped + (self.input.len() / self.channels) as i64, Vec::new());
        loop {
            // A grain's middle is at the end of the hop in which it fades in.
            let ideal = source(self.made + self.hop) - self.hop;
            if source(self.made) >= end || samples.is_some() && ideal.max(self.tail) + self.leeway + 2 * self.hop > end
            {
                let needed = (ideal - self.leeway).min(self.tail).clamp(self.dropped, end);
                self.input.drain(..(needed - self.dropped) as usize * self.channels);
                self.dropped = needed;
                return output;
            }
            let fading = self.read(self.tail, self.hop);
            let start =
                if (self.tail - ideal).abs() <= self.leeway { self.tail } else { self.most_like(&fading, ideal) };
            let count = (self.made..self.made + self.hop)
                .rev()
                .find(|n| source(*n) < end)
                .map_or(0, |last| last + 1 - self.made);
            for (n, (old, new)) in fading.iter().zip(self.read(start, count)).enumerate() {
                let share = (std::f32::consts::FRAC_PI_2 * (n / self.channels) as f32 / self.hop as f32).sin().powi(2);
                output.push(old + (new - old) * share);
            }
            (self.made, self.tail) = (self.made + self.hop, start + self.hop);
        }
    }

    /// Silence stands for what lies outside the input.
    fn read(&self, start: i64, count: i64) -> Vec<f32> {
        let first = (start - self.dropped) * self.channels as i64;
        let sample = |at: i64| usize::try_from(at).ok().and_then(|at| self.input.get(at)).copied().unwrap_or(0.0);
        (first..first + count * self.channels as i64).map(sample).collect()
    }

    /// The start, near `ideal`, of the grain that best goes on as `fading` does.
    fn most_like(&self, fading: &[f32], ideal: i64) -> i64 {
        let near = self.read(ideal - self.leeway, 2 * self.leeway + self.hop);
        let best = |offsets: &mut dyn Iterator<Item = i64>| {
            let scored = offsets.filter(|offset| offset.abs() <= self.leeway).map(|offset| {
                let grain = &near[(offset + self.leeway) as usize * self.channels..][..fading.len()];
                (dot(fading, grain) / (dot(grain, grain) + 1e-9).sqrt(), offset)
            });
            scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.abs().cmp(&a.1.abs()))).map_or(0, |(_, offset)| offset)
        };
        let coarse = best(&mut (-self.leeway..=self.leeway).step_by(COARSE_STEP as usize));
        ideal + best(&mut (coarse - COARSE_STEP + 1..coarse + COARSE_STEP))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_keeps_its_pitch_and_level_and_gets_the_right_length() {
        let tone: Vec<f32> = (0..8000).map(|n| (std::f32::consts::TAU * 210.0 * n as f32 / 8000.0).sin()).collect();
        for speed in [0.25, 1.0, 1.7] {
            let (mut stretch, source) = (Stretch::new(8000, 1), |n: i64| (n as f64 * speed) as i64);
            let output: Vec<_> =
                tone.chunks(333).map(Some).chain([None]).flat_map(|run| stretch.push(run, source)).collect();
            assert_eq!(output.len(), (8000.0 / speed).ceil() as usize);
            let middle = &output[2000..4000];
            let rises = middle.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert!(rises.abs_diff(52) <= 1 && (dot(middle, middle) / 2000.0 - 0.5).abs() < 0.01, "{speed}: {rises}");
            assert!(speed != 1.0 || output == tone);
        }
    }
}
