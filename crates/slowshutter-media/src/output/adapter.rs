use std::path::Path;

use slowshutter::{Alpha, AsFrame, Chroma, Depth, Format, Frame, FrameBuf, Layout, Transfer, Yuv, convert};

use crate::av::{self, Chain, Decoded, Fault};
use crate::clip::Clip;
use crate::colour::is_standard_range;
use crate::error::Context;
use crate::paths::name;
use crate::{Observer, Result};

/// Brings frames to the format that a sink takes. Code values are kept, except between float and integer.
pub(crate) struct Adapter<'a> {
    path: &'a Path,
    observer: &'a dyn Observer,
    /// The source's transfer as the conversion sees it.
    from: Transfer,
    /// `None` where frames pass as they are.
    result: Option<FrameBuf>,
    /// Interpolates chroma on the way to RGB.
    upsampler: Option<Chain>,
    has_said_clipped: bool,
    has_said_flattened: bool,
}

impl<'a> Adapter<'a> {
    /// The transfer of `to` is worked out here.
    pub fn new(path: &'a Path, clip: &Clip, to: Format, observer: &'a dyn Observer) -> Result<Self> {
        let own = clip.format.transfer;
        let (from, transfer) = match (clip.format.depth == Depth::Float, to.depth == Depth::Float) {
            (true, false) => (own, Transfer::Srgb),
            (false, true) => (if is_standard_range(own) { Transfer::Srgb } else { own }, Transfer::Linear),
            _ => (own, own),
        };
        let to = Format { transfer, ..to };
        let result = (to != clip.format).then(|| FrameBuf::zeroed(clip.size.0, clip.size.1, to)).transpose()?;
        Ok(Self { path, observer, from, result, upsampler: None, has_said_clipped: false, has_said_flattened: false })
    }

    pub fn adapt<'f>(&'f mut self, frame: &Frame<'f>) -> Result<Frame<'f>> {
        let Some(result) = &mut self.result else { return Ok(*frame) };
        let (from, to) = (frame.format(), result.format());
        let upsampled = match (from.layout, to.layout) {
            (_, Layout::Yuv(_)) => None,
            (Layout::Yuv(yuv), _) if yuv.chroma != Chroma::Full => {
                Some(upsample(&mut self.upsampler, frame, yuv).writing(self.path)?)
            }
            _ => None,
        };
        let source = upsampled.as_ref().map_or(*frame, Decoded::as_frame).with_transfer(self.from)?;
        let losses = convert(&source, &mut result.view_mut())?;
        let path = name(self.path, "Y4M");
        if losses.clipped && from.depth == Depth::Float && !std::mem::replace(&mut self.has_said_clipped, true) {
            self.observer.note(&format!("light above white is clipped in {path}; an .exr sequence keeps it"));
        }
        if losses.flattened && !std::mem::replace(&mut self.has_said_flattened, true) {
            self.observer.note(&format!(
                "{path} has no alpha, so transparent parts are shown on black; .mov, .mkv, .webm and .png keep it"
            ));
        }
        Ok(result.view())
    }
}

fn upsample(chain: &mut Option<Chain>, frame: &Frame, yuv: Yuv) -> av::Result<Decoded> {
    let full = Format { layout: Layout::Yuv(Yuv { chroma: Chroma::Full, ..yuv }), ..frame.format() };
    let copy = av::to_av(frame)?;
    let chain = match chain {
        Some(chain) => chain,
        None => {
            let pixel = av::pixel_format(full).ok_or(Fault::new("FFmpeg has no such format at full chroma"))?;
            chain.insert(Chain::video(&copy, &av::scale_filter(frame.size(), full.layout, full.layout, pixel), 1)?)
        }
    };
    Decoded::new(chain.convert(copy)?, full)
}

/// `format` with no alpha, or straight alpha if it has any and that is wanted.
pub(super) fn with_alpha(format: Format, wanted: bool) -> Format {
    Format { alpha: if wanted && format.alpha != Alpha::None { Alpha::Straight } else { Alpha::None }, ..format }
}
