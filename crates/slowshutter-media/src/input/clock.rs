//! From a container's timestamps to times that only go forward.

use std::collections::HashMap;

use ffmpeg::Packet;
use slowshutter::{FrameRate, Time};

/// Joins up timestamps that jump, as they do where recordings were put end to end or a broadcast clock was reset.
/// Every stream gets the same correction, so they stay in step.
pub(super) struct Jumps {
    /// Whether a step forward can be a jump. In other containers it is a pause.
    loose: bool,
    /// What is added after each jump, in seconds.
    offsets: Vec<f64>,
    /// For each stream, how many jumps it has passed and when its next packet is due.
    streams: HashMap<usize, (usize, f64)>,
}

impl Jumps {
    pub fn new(loose: bool) -> Self {
        Self { loose, offsets: vec![0.0], streams: HashMap::new() }
    }

    /// Corrects a packet whose ticks last `tick` seconds. Sparse streams such as subtitles only follow the others.
    pub fn mend(&mut self, packet: &mut Packet, tick: f64, is_sparse: bool) {
        let Some(stamp) = packet.dts().or(packet.pts()) else { return };
        let (time, latest) = (stamp as f64 * tick, self.offsets.len() - 1);
        let (passed, due) = self.streams.entry(packet.stream()).or_insert((latest, time + self.offsets[latest]));
        let early = *due - (time + self.offsets[*passed]);
        let jumped = !is_sparse && self.loose && !(-10.0..0.5).contains(&early);
        if jumped && *passed == latest {
            self.offsets.push(*due - time);
        }
        if jumped || is_sparse {
            *passed = self.offsets.len() - 1;
        }
        let offset = self.offsets[*passed];
        *due = time + offset + packet.duration() as f64 * tick;
        let shift = |stamp: i64| stamp.saturating_add((offset / tick).round() as i64);
        packet.set_pts(packet.pts().map(shift));
        packet.set_dts(packet.dts().map(shift));
    }
}

/// Gives each decoded frame its time from the first.
pub(super) struct Clock {
    ticks: FrameRate,
    rate: FrameRate,
    /// Whether frames are counted at `rate`, whatever their timestamps.
    counts: bool,
    /// The first frame's timestamp.
    pub origin: i64,
    /// What has been added to timestamps since they went back.
    offset: Time,
    /// The last frame's time, and when it ends by its own duration.
    last: Option<(Time, Time)>,
}

impl Clock {
    pub fn new(ticks: FrameRate, rate: FrameRate, counts: bool, origin: i64) -> Self {
        Self { ticks, rate, counts, origin, offset: Time::ZERO, last: None }
    }

    /// Forgets the last frame, after a seek.
    pub fn restart(&mut self) {
        self.last = None;
    }

    /// The time of a timestamp, snapped to the declared rate.
    pub fn time(&self, stamp: i64) -> Time {
        Time::from_ticks(stamp.saturating_sub(self.origin), self.ticks).snapped(self.rate, self.ticks.period())
    }

    /// The time of the next frame, which is always later than the last.
    pub fn next(&mut self, stamp: Option<i64>, duration: i64) -> Time {
        let stated = stamp.filter(|_| !self.counts).map(|stamp| self.time(stamp) + self.offset);
        let time = match (stated, self.last) {
            (Some(time), Some((last, end))) if time + Time::from_millis(500) < last => {
                self.offset = self.offset + end - time;
                end
            }
            (Some(time), Some((last, _))) if time <= last => last + Time::from_millis(1).min(self.rate.period()),
            (Some(time), _) => time,
            (None, last) => last.map_or(Time::ZERO, |(_, end)| end),
        };
        // A duration of about one frame is one frame, which the container has rounded. A far shorter one is
        // FFmpeg's guess from a rate that was not true.
        let own = Time::from_ticks(duration, self.ticks).snapped(self.rate, self.ticks.period());
        self.last = Some((
            time,
            time + if own >= self.rate.period().times(0.5) && !self.counts { own } else { self.rate.period() },
        ));
        time
    }

    /// When the last frame ends, if no other follows.
    pub fn end(&self) -> Time {
        self.last.map_or(Time::ZERO, |(_, end)| end)
    }
}
