//! From decoded frames to those that are stacked: darkened, aligned, and with the gaps between them filled.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use slowshutter::*;

use crate::clip::{Clip, whole_rate};
use crate::input::{Picture, photos};
use crate::picture::{self, Spares, Wanted};
use crate::{Observer, Result};

pub(super) struct Feed {
    /// Where frames are aligned or darkened.
    lens: Option<Lens>,
    /// Opens the shutter for all of each frame's time, along the flow.
    blur: Option<Blur>,
    size: (usize, usize),
    /// Of the frames that come out.
    pub format: Format,
    /// The frames inside `blur`, to which they play evenly: it would take a slow time-lapse for pauses.
    inside: VecDeque<(Span, View)>,
    count: i64,
    spares: Spares,
    /// Shows where the next frame saw nothing, so that flow finds no motion along its edges.
    last: Option<Arc<dyn AsFrame>>,
}

/// The mean of the dark frames, in the deepest format with the clip's colours.
pub(super) fn dark_frame(paths: &[PathBuf], clip: &Clip, observer: &dyn Observer) -> Result<(FrameBuf, Vec<PathBuf>)> {
    let (files, format) =
        (photos::list(paths, observer)?, Format { alpha: Alpha::None, ..super::photo::deep(clip.format) });
    for file in &files {
        picture::check_same_size((file, picture::inspect(file)?.size), (&clip.path, clip.size))?;
    }
    let mut stack = Stack::new(clip.size, format, StillBlend::Mean, Light::Linear)?;
    let spares = Spares::default();
    for file in &files {
        if observer.is_cancelled() {
            return Err(crate::Error::cancelled());
        }
        stack.add(
            picture::load(file, Wanted { format, gamut: None, overrides_curve: true }, &spares)?,
            View::FIRST,
            1.0,
        )?;
    }
    let mut dark = FrameBuf::zeroed(clip.size.0, clip.size.1, format)?;
    stack.develop(None, &mut dark.view_mut())?;
    Ok((dark, files))
}

impl Feed {
    /// With `fill`, motion is rebuilt between the frames in that light.
    pub fn new(clip: &Clip, lens: Option<Lens>, fill: Option<Light>) -> Self {
        let shutter = Shutter::Angle(Angle::from_degrees(360.0).expect("it is an angle"));
        Self {
            format: if lens.is_some() { Lens::format_for(clip.format) } else { clip.format },
            lens,
            blur: fill
                .map(|light| Blur::new(BlurSettings { shutter, light, quality: Quality::Fast, ..Default::default() })),
            size: clip.size,
            inside: VecDeque::new(),
            count: 0,
            spares: Spares::default(),
            last: None,
        }
    }

    /// Takes the next frame, and gives it as the first frame's camera would have seen it.
    pub fn push(&mut self, Picture { mut pixels, span }: Picture, view: View) -> Result<Arc<dyn AsFrame>> {
        if let Some(lens) = &mut self.lens {
            let under = self.last.as_ref().map(|last| last.as_frame());
            let mut frame = self.spares.lend(self.size, self.format)?;
            lens.apply(&pixels.as_frame(), &view, under.as_ref(), &mut frame.view_mut())?;
            pixels = Arc::new(frame);
        }
        if let Some(blur) = &mut self.blur {
            blur.push_shared(pixels.clone(), whole_rate(24).span(self.count))?;
            self.count += 1;
            self.last = Some(pixels.clone());
            self.inside.push_back((span, view));
        }
        Ok(pixels)
    }

    pub fn fills(&self) -> bool {
        self.blur.is_some()
    }

    pub fn finish(&mut self) {
        self.blur.iter_mut().for_each(Blur::finish);
    }

    /// The next frame with its gaps filled.
    pub fn pull(&mut self) -> Result<Option<(Picture, View)>> {
        let Some(blur) = &mut self.blur else { return Ok(None) };
        let mut frame = self.spares.lend(self.size, self.format)?;
        let shown = blur.pull_into(&mut frame.view_mut())?.and_then(|_| self.inside.pop_front());
        Ok(shown.map(|(span, view)| (Picture { pixels: Arc::new(frame), span }, view)))
    }
}
