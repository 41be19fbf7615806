use ffmpeg::{Frame, Rational, filter, frame};

use super::{Fault, Result, received};

/// Filters with one input and one output. Their text is built from numbers and FFmpeg's own names, never from a
/// user's words.
pub(crate) struct Chain(filter::Graph);

impl Chain {
    /// For frames like `first`.
    pub fn video(first: &frame::Video, filters: &str, threads: usize) -> Result<Self> {
        let (width, height, pixel) =
            (first.width(), first.height(), ffmpeg::ffi::AVPixelFormat::from(first.format()).0);
        let source = format!("video_size={width}x{height}:pix_fmt={pixel}:time_base=1/25:pixel_aspect=1/1");
        Self::new("", &source, filters, threads)
    }

    /// For sound like `first`. With a `frame_size`, each frame that comes out has that many samples.
    pub fn audio(first: &frame::Audio, time_base: Rational, filters: &str, frame_size: u32) -> Result<Self> {
        let (layout, rate, sample) = (first.ch_layout().description(), first.rate(), first.format().name());
        let source = format!("time_base={time_base}:sample_rate={rate}:sample_fmt={sample}:channel_layout={layout}");
        let mut chain = Self::new("a", &source, filters, 1)?;
        if frame_size > 0 {
            chain.end("out").sink().set_frame_size(frame_size);
        }
        Ok(chain)
    }

    fn new(prefix: &str, source: &str, filters: &str, threads: usize) -> Result<Self> {
        let mut graph = filter::Graph::new();
        // SAFETY: the graph is valid, and has no filter yet that could have started threads.
        unsafe { (*graph.as_mut_ptr()).nb_threads = threads as i32 }
        for (name, kind, settings) in [("in", "buffer", source), ("out", "buffersink", "")] {
            let kind =
                filter::find(&format!("{prefix}{kind}")).ok_or(Fault::new("FFmpeg was built without filters"))?;
            graph.add(&kind, name, settings)?;
        }
        graph.output("in", 0)?.input("out", 0)?.parse(filters)?;
        graph.validate()?;
        Ok(Self(graph))
    }

    fn end(&mut self, name: &str) -> filter::Context<'_> {
        self.0.get(name).expect("both ends were added")
    }

    /// Takes the frame's contents. `None` says that no more will come.
    pub fn push(&mut self, frame: Option<&mut Frame>) -> Result<()> {
        let pushed = match frame {
            Some(frame) => self.end("in").source().add(frame),
            None => self.end("in").source().flush(),
        };
        // A trim that has all it wants says that the chain has ended.
        received(pushed).map(drop)
    }

    /// Fills `frame` and returns true if one is ready.
    pub fn pull(&mut self, frame: &mut Frame) -> Result<bool> {
        received(self.end("out").sink().frame(frame))
    }

    /// One frame through filters that hold none back.
    pub fn convert(&mut self, mut frame: frame::Video) -> Result<frame::Video> {
        self.push(Some(&mut frame))?;
        if self.pull(&mut frame)? { Ok(frame) } else { Err(Fault::new("a filter gave no frame")) }
    }
}
