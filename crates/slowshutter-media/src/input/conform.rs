//! Brings decoded frames to the clip's one size and format: split into fields, upright, and fitted if their size changes.

use std::collections::VecDeque;
use std::sync::Arc;

use ffmpeg::format::Pixel;
use ffmpeg::{color, frame};
use slowshutter::{Chroma, Format, Layout, Range, Time, Transfer, check_size};

use super::interlace::{Detector, Scan};
use super::orientation::Orientation;
use crate::av::{self, Chain, Decoded, Fault, FrameExt, Pixels};
use crate::colour;

/// What decides a frame's filters.
#[derive(Clone, Copy, PartialEq)]
struct Kind {
    size: (usize, usize),
    pixel: Pixel,
    layout: Layout,
    /// The picture's width over its height, as it is shown.
    shape: f64,
    is_combed: bool,
}

pub(super) struct Conform {
    first: Kind,
    /// The format of what comes out.
    pub format: Format,
    orientation: Orientation,
    threads: usize,
    scan: Scan,
    /// The usual length of a decoded frame.
    period: Time,
    current: Option<Filters>,
    /// The times of the frames inside the filters, and the number of the first of them.
    waiting: VecDeque<Time>,
    first_waiting: i64,
    pub ready: VecDeque<(Arc<Decoded>, Time)>,
}

struct Filters {
    kind: Kind,
    detector: Option<Detector>,
    chain: Option<Chain>,
}

/// The kernel format nearest to a frame's own. The transfer is left for the caller.
fn format_of(frame: &frame::Video, size: (usize, usize)) -> av::Result<Format> {
    let pixels = Pixels::of(frame.format()).ok_or(Fault::new("its pixel format is unknown"))?;
    let is_full = frame.color_range() == color::Range::JPEG || pixels.name.starts_with("yuvj");
    let range = if is_full { Range::Full } else { Range::Limited };
    Ok(pixels.format(colour::matrix(frame.color_space(), size), range, Transfer::Linear))
}

impl Kind {
    /// A missing matrix is guessed from the size of the `first` frame, so that it does not change with the size.
    fn of(frame: &frame::Video, first: Option<Kind>) -> av::Result<Self> {
        let size = (frame.width() as usize, frame.height() as usize);
        check_size(size.0, size.1).map_err(Fault::new)?;
        let aspect = if frame.aspect_ratio().0 > 0 { f64::from(frame.aspect_ratio()) } else { 1.0 };
        let layout = format_of(frame, first.map_or(size, |first| first.size))?.layout;
        Ok(Self {
            size,
            pixel: frame.format(),
            layout,
            shape: aspect * size.0 as f64 / size.1 as f64,
            is_combed: frame.field_order().is_some(),
        })
    }
}

impl Conform {
    pub fn new(
        first: &frame::Video,
        orientation: Orientation,
        scan: Scan,
        period: Time,
        threads: usize,
    ) -> av::Result<Self> {
        let kind = Kind::of(first, None)?;
        let mut format = format_of(first, kind.size)?;
        // Turned on its side, 4:2:2 would be halved the other way.
        if let Layout::Yuv(yuv) = &mut format.layout
            && orientation.transposed
            && yuv.chroma == Chroma::Half
        {
            yuv.chroma = Chroma::Full;
        }
        Ok(Self {
            first: kind,
            format,
            orientation,
            threads,
            scan,
            period,
            first_waiting: 0,
            current: None,
            waiting: VecDeque::new(),
            ready: VecDeque::new(),
        })
    }

    /// The size of what comes out.
    pub fn size(&self) -> (usize, usize) {
        self.orientation.turn(self.first.size)
    }

    pub fn push(&mut self, mut frame: frame::Video, time: Time) -> av::Result<()> {
        let mut kind = Kind::of(&frame, Some(self.first))?;
        // The deinterlacer passes progressive frames on, so once there it stays.
        kind.is_combed |= self.scan != Scan::Progressive || self.current.as_ref().is_some_and(|own| own.kind.is_combed);
        frame.untag();
        if self.current.as_ref().is_none_or(|current| current.kind != kind) {
            self.flush()?;
            let filters = self.filters(kind, frame.format())?;
            let chain = (!filters.is_empty()).then(|| Chain::video(&frame, &filters.join(","), self.threads));
            let detector = kind.is_combed.then(Detector::default);
            self.current = Some(Filters { kind, detector, chain: chain.transpose()? });
        }
        if self.current.as_ref().is_some_and(|current| current.chain.is_none()) {
            self.ready.push_back((Arc::new(Decoded::new(frame, self.format)?), time));
            return Ok(());
        }
        frame.set_pts(Some(self.first_waiting + self.waiting.len() as i64));
        self.waiting.push_back(time);
        self.filter(Some(frame))
    }

    /// Gets out the frames that the filters hold back.
    pub fn flush(&mut self) -> av::Result<()> {
        self.filter(None)?;
        self.current = None;
        self.waiting.clear();
        Ok(())
    }

    /// Takes a frame whose timestamp is its number, or `None` after the last.
    fn filter(&mut self, mut frame: Option<frame::Video>) -> av::Result<()> {
        let Some(Filters { detector, chain: Some(chain), .. }) = &mut self.current else { return Ok(()) };
        if let Some((detector, frame)) = detector.as_mut().zip(frame.as_mut()) {
            detector.mark(frame, self.scan)?;
        }
        chain.push(frame.as_deref_mut())?;
        let mut frame = frame::Video::empty();
        while chain.pull(&mut frame)? {
            // The deinterlacer doubles timestamps, and gives a second field the odd one.
            let field = frame.pts().unwrap_or(0) * if detector.is_some() { 1 } else { 2 };
            while self.first_waiting < field / 2 && self.waiting.len() > 1 {
                self.waiting.pop_front();
                self.first_waiting += 1;
            }
            let start = self.waiting[0];
            let length = self.waiting.get(1).map_or(self.period, |next| self.period.min(*next - start));
            let picture = Arc::new(Decoded::new(std::mem::replace(&mut frame, frame::Video::empty()), self.format)?);
            if field % 2 == 1 {
                self.ready.pop_back_if(|(_, time)| *time > start);
            } else {
                self.ready.push_back((picture.clone(), start));
            }
            // At the field rate, a progressive picture stands for both fields, unless a second field follows it.
            if field % 2 == 1 || self.scan != Scan::Progressive {
                self.ready.push_back((picture, start + length.times(0.5)));
            }
        }
        Ok(())
    }

    fn filters(&self, kind: Kind, pixel: Pixel) -> av::Result<Vec<String>> {
        let wanted = av::pixel_format(self.format).ok_or(Fault::new("its pixel format is not supported"))?;
        let (width, height) = self.first.size;
        let mut filters = Vec::new();
        if kind.is_combed {
            filters.push("bwdif=mode=send_field:deint=interlaced".to_owned());
        }
        // A picture of another shape is fitted inside the first one's, on black.
        let stretch = kind.shape / self.first.shape;
        let fit = |side: usize, share: f64| {
            if share > 0.99 { side } else { ((side as f64 * share) as usize & !1).max(2).min(side) }
        };
        let fitted = (fit(width, stretch), fit(height, stretch.recip()));
        if kind.is_combed || (kind.size, pixel, kind.layout) != (fitted, wanted, self.format.layout) {
            filters.push(av::scale_filter(fitted, kind.layout, self.format.layout, wanted));
        }
        if fitted != self.first.size {
            filters.push(format!("pad={width}:{height}:-1:-1"));
        }
        filters.extend(self.orientation.filter().map(str::to_owned));
        if let Some(pixels) = Pixels::of(wanted).filter(|_| !filters.is_empty()) {
            filters.push(format!("format={}", pixels.name));
        }
        Ok(filters)
    }
}
