//! Puts the parts of a split job end to end, with the source's sound.

use std::path::{Path, PathBuf};

use ffmpeg::Packet;
use slowshutter::Time;

use super::movie::{Coded, Movie};
use super::{Staging, Target};
use crate::av::Demuxer;
use crate::clip::{Clip, clock};
use crate::error::Context;
use crate::input::{self, Carried, Decoder, Event, is_picture_stream};
use crate::timing::Timing;
use crate::{Error, ErrorKind, Feature, Input, Job, Observer, Result, Setting, Settings, Task, message};

/// The parts may last so many frames more or less than the source says that it does.
const LENGTH_TOLERANCE: f64 = 2.5;

impl Job {
    /// Writes the pictures of `parts`, which are ranges of this job, as they are, with the source's sound, subtitles and
    /// metadata. The parts are put in the natural order of their names.
    pub fn join(&self, parts: &[PathBuf], observer: &dyn Observer) -> Result<()> {
        let mut parts = parts.to_vec();
        parts.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
        let mut seen = std::collections::HashSet::new();
        if let Some(part) = parts.iter().find(|part| part.canonicalize().is_ok_and(|path| !seen.insert(path))) {
            return Err(Error::usage(format!("{} is named twice", part.display())));
        }
        Task::perform(self, observer, |task| join(task, &parts))
    }
}

/// A part's picture, as it was coded.
struct Part {
    demuxer: Demuxer,
    stream: usize,
}

impl Part {
    fn open(path: &Path) -> Result<Self> {
        let demuxer = Demuxer::open(path).reading(path)?;
        let stream =
            demuxer.streams().find(is_picture_stream).ok_or_else(|| Error::reading(path, "it has no video"))?.index();
        Ok(Self { demuxer, stream })
    }

    fn stream(&self) -> ffmpeg::Stream<'_> {
        self.demuxer.stream(self.stream).expect("the stream was found in this file")
    }

    /// How long it says that its picture lasts from the timestamp `first`.
    fn length(&self, first: i64) -> Option<Time> {
        let (stream, ticks) = (self.stream(), clock(self.stream().time_base()));
        let end: Option<Time> = stream.metadata().get("DURATION").and_then(|end| end.parse().ok());
        end.map(|end| end - Time::from_ticks(first, ticks))
            .or((stream.duration() > 0).then(|| Time::from_ticks(stream.duration(), ticks)))
    }

    fn next(&mut self, path: &Path) -> Result<Option<Packet>> {
        let mut damage = None;
        let packet =
            std::iter::from_fn(|| self.demuxer.read(&mut damage)).find(|packet| packet.stream() == self.stream);
        damage.map_or(Ok(packet), |why| Err(Error::reading(path, format!("it is damaged: {why}"))))
    }
}

/// Writes the source's packets up to a time of the output.
struct Carrier {
    decoder: Box<dyn Decoder>,
    reached: f64,
}

impl Carrier {
    fn carry_until(&mut self, seconds: f64, movie: &mut Movie) -> Result<()> {
        while self.reached < seconds {
            let Some(Event::Carried(Carried::Packet(packet))) = self.decoder.next()? else { break };
            let stream = self.decoder.file().and_then(|file| file.demuxer.stream(packet.stream()));
            if let Some((stream, stamp)) = stream.zip(packet.pts()) {
                self.reached = movie.timeline.place(stamp as f64 * f64::from(stream.time_base()));
            }
            movie.carry(packet)?;
        }
        Ok(())
    }
}

fn join(task: &Task, parts: &[PathBuf]) -> Result<()> {
    let (target, first_path) =
        (Target::of(task)?, parts.first().ok_or_else(|| Error::usage("there are no parts to join"))?);
    let Target::Video(container) = target else {
        return Err(Error::writing(&task.output, "parts are joined into a video file").kind(ErrorKind::Usage));
    };
    let mut decoder = task.open_input()?;
    let coded = input::open(&Input::Path(first_path.clone()), &Settings::default(), &task.pools, task)?.clip().clone();
    let mut clip = Clip { colour: coded.colour, ..decoder.clip().clone() };
    clip.files.extend_from_slice(parts);
    let settings = Settings {
        speed: task.settings.speed.clone(),
        fps: Some(slowshutter_model::Rate::Source),
        ..Default::default()
    };
    let timing = Timing { rate: coded.rate, ..Timing::new(Feature::Blur, &settings, &clip, false, task)? };
    let (staging, first) = (Staging::new(task, &target, &clip, &timing)?, Part::open(first_path)?);
    let mut movie = Movie::create(
        (&task.output, staging.file()),
        container,
        first.stream().parameters().id(),
        (decoder.file(), &clip),
        &timing,
    )?;
    movie.start(Coded::As(&first.stream()), (decoder.file(), &clip), &timing, task)?;
    decoder.stop_at(timing.range.end);

    let (mut carrier, mut reached) = (Carrier { decoder, reached: f64::MIN }, Time::ZERO);
    for path in parts {
        let mut part = Part::open(path)?;
        if part.demuxer.coding(part.stream) != first.demuxer.coding(first.stream) {
            let why = format!("it is not coded like {}", first_path.display());
            return Err(Error::reading(path, why).hint("make every part with the same settings and the same version"));
        }
        let (ticks, start, mut origin) = (clock(part.stream().time_base()), reached, None);
        let mut early = part.demuxer.reordering(part.stream);
        while let Some(mut packet) = part.next(path)? {
            task.check_cancelled()?;
            let shown = packet.pts().or(packet.dts()).unwrap_or(0);
            let origin = *origin.get_or_insert(shown);
            let played =
                |stamp: i64| (start + Time::from_ticks(stamp - origin, ticks)).snapped(timing.rate, ticks.period());
            let lasts = Time::from_ticks(packet.duration(), ticks).snapped(timing.rate, ticks.period());
            let span = slowshutter::Span {
                start: played(shown),
                end: played(shown) + if lasts > Time::ZERO { lasts } else { timing.rate.period() },
            };
            let in_file = |time: Time| (time - movie.timeline.played_at_start()).ticks(movie.clock);
            // Matroska keeps no decoding times, and its reader has none for the first frames, which may be reordered.
            let decoded = packet.dts().map_or(start - Time::from_ticks(early, timing.rate), played);
            early -= 1;
            packet.set_dts(Some(in_file(decoded)));
            packet.set_pts(Some(in_file(span.start)));
            packet.set_duration(in_file(span.end) - in_file(span.start));
            reached = reached.max(span.end);
            carrier.carry_until(movie.timeline.picture(span).start.as_secs_f64(), &mut movie)?;
            movie.write_picture(packet)?;
            timing.report(timing.map().source(reached), &clip, task);
        }
        // Its last frame may last through a pause, which its packet need not say.
        let stated =
            part.length(origin.unwrap_or(0)).map(|length| start + length).filter(|end| *end > reached + ticks.period());
        reached = stated.map_or(reached, |end| end.snapped(timing.rate, ticks.period()));
    }
    carrier.carry_until(f64::MAX, &mut movie)?;
    let end = carrier.decoder.read_until().or(clip.duration).map(|end| timing.map().played(end));
    let slack = timing.rate.period().max(timing.map().played(clip.rate.period())).times(LENGTH_TOLERANCE);
    if let Some(end) = end.filter(|end| reached + slack < *end || reached > *end + slack) {
        let why = format!(
            "the parts last {:.2} s, but the whole would last {:.2} s",
            reached.as_secs_f64(),
            end.as_secs_f64()
        );
        return Err(Error::writing(&task.output, why).hint(message![
            "name every part once, and give the ",
            Setting::Speed,
            " that they were made with"
        ]));
    }
    let end = (reached - movie.timeline.played_at_start()).ticks(movie.clock);
    movie.finish(end)?;
    staging.conclude(&clip, None, task)
}
