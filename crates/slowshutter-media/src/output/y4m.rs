//! Y4M, written straight from the effect's frames.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use ffmpeg::chroma::Location;
use ffmpeg::color::Space;
use slowshutter::{Chroma, Depth, Format, Frame, Layout, Range, Span, Yuv};

use super::Sink;
use super::adapter::{Adapter, with_alpha};
use crate::clip::Clip;
use crate::colour::Holds;
use crate::error::Context;
use crate::paths::is_pipe;
use crate::timing::Timing;
use crate::{Error, ErrorKind, Result, Task, colour, pipe};

pub(super) struct Y4m<'a> {
    path: &'a Path,
    file: File,
    timing: Timing,
    adapter: Adapter<'a>,
}

fn format_for(clip: &Clip) -> Format {
    // Y4M cannot name its matrix, so RGB gets the one that a reader will guess.
    let full =
        Yuv { chroma: Chroma::Full, matrix: colour::matrix(Space::Unspecified, clip.size), range: Range::Limited };
    let (layout, depth) = match (clip.format.layout, clip.format.depth) {
        (_, Depth::Float | Depth::Half) => (Layout::Yuv(full), Depth::Bits(16)),
        (Layout::Grey, Depth::Bits(14)) => (Layout::Grey, Depth::Bits(16)),
        (layout @ (Layout::Grey | Layout::Yuv(_)), depth) => (layout, depth),
        (_, depth) => (Layout::Yuv(full), depth),
    };
    Format { layout, depth, ..with_alpha(clip.format, false) }
}

fn header(clip: &Clip, format: Format, timing: &Timing) -> String {
    let bits = match format.depth {
        Depth::Bits(bits @ 9..) => Some(bits),
        _ => None,
    };
    let kind = match format.layout {
        Layout::Yuv(Yuv { chroma, range, .. }) => {
            let sampling = match (chroma, bits, clip.colour.chroma_site) {
                (Chroma::Quarter, None, Location::Left) => "420mpeg2",
                (Chroma::Quarter, None, Location::TopLeft) => "420paldv",
                (Chroma::Quarter, None, _) => "420jpeg",
                (Chroma::Quarter, ..) => "420",
                (Chroma::Half, ..) => "422",
                (Chroma::Full, ..) => "444",
            };
            let bits = bits.map(|bits| format!("p{bits}")).unwrap_or_default();
            format!("{sampling}{bits} XCOLORRANGE={}", if range == Range::Full { "FULL" } else { "LIMITED" })
        }
        _ => format!("mono{}", bits.map(|bits| bits.to_string()).unwrap_or_default()),
    };
    let ((width, height), (frames, seconds)) = (clip.size, timing.rate.fraction());
    let aspect = if clip.aspect.0 > 0 { (clip.aspect.0, clip.aspect.1) } else { (0, 0) };
    format!("YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A{}:{} C{kind}\n", aspect.0, aspect.1)
}

impl<'a> Y4m<'a> {
    pub fn create(task: &'a Task, file: PathBuf, clip: &Clip, timing: &Timing) -> Result<Self> {
        let path = &*task.output;
        let file = if is_pipe(path) { pipe::standard_output() } else { File::create(file) }.writing(path)?;
        if file.is_terminal() {
            return Err(Error::writing(path, "it is a terminal")
                .kind(ErrorKind::Usage)
                .hint("pipe it to a program, or name a file"));
        }
        let (clip, conversion) = &colour::deliver(clip, Holds::Nothing);
        colour::note_untagged(clip, task);
        let format = format_for(clip);
        let y4m = Self {
            path,
            file,
            timing: timing.clone(),
            adapter: Adapter::new(task, path, clip.size, *conversion, format)?,
        };
        write(&y4m.file, path, header(clip, format, timing).as_bytes())?;
        Ok(y4m)
    }
}

fn write(mut file: &File, path: &Path, bytes: &[u8]) -> Result<()> {
    file.write_all(bytes).map_err(|why| {
        let is_closed = why.kind() == io::ErrorKind::BrokenPipe;
        Error::writing(path, why.to_string()).kind(if is_closed { ErrorKind::ClosedPipe } else { ErrorKind::Failed })
    })
}

impl Sink for Y4m<'_> {
    fn picture(&mut self, frame: &Frame, shown: Span) -> Result<()> {
        let frame = self.adapter.adapt(frame)?;
        for _ in self.timing.slots(shown) {
            write(&self.file, self.path, b"FRAME\n")?;
            // The pipeline's frames have no padding.
            frame.planes().try_for_each(|(bytes, _)| write(&self.file, self.path, bytes))?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
