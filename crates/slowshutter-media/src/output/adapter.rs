use std::path::Path;

use slowshutter::{Alpha, AsFrame, Chroma, Format, Frame, FrameBuf, Layout, Yuv, convert, convert_colours};

use crate::av::{self, Chain, Decoded, Fault};
use crate::colour::Conversion;
use crate::error::Context;
use crate::paths::name;
use crate::{Result, Task};

/// Brings frames to the format and colour that a sink takes.
pub(crate) struct Adapter<'a> {
    path: &'a Path,
    task: &'a Task<'a>,
    conversion: Conversion,
    /// `None` where frames pass as they are.
    result: Option<FrameBuf>,
    /// Interpolates chroma on the way to RGB.
    upsampler: Option<Chain>,
}

impl<'a> Adapter<'a> {
    /// The curve of `to` is replaced by the conversion's.
    pub fn new(
        task: &'a Task,
        path: &'a Path,
        size: (usize, usize),
        conversion: Conversion,
        to: Format,
    ) -> Result<Self> {
        let to = Format { transfer: conversion.to, ..to };
        let changes = to != conversion.from || conversion.matrix.is_some();
        let result = changes.then(|| FrameBuf::zeroed(size.0, size.1, to)).transpose()?;
        Ok(Self { path, task, conversion, result, upsampler: None })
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
        let source =
            upsampled.as_ref().map_or(*frame, Decoded::as_frame).with_transfer(self.conversion.from.transfer)?;
        let losses = self.task.pools.compute(|| match self.conversion.matrix {
            Some(matrix) => convert_colours(&source, matrix, &mut result.view_mut()),
            None => convert(&source, &mut result.view_mut()),
        })?;
        let path = name(self.path, "Y4M");
        let lost = match self.conversion.matrix {
            Some(_) => Some("light outside its gamut or above white"),
            None => from.depth.is_float().then_some("light above white"),
        };
        if let Some(lost) = lost.filter(|_| losses.clipped) {
            self.task.say(format!("{lost} is clipped in {path}; an .exr sequence keeps it"));
        }
        if losses.flattened {
            self.task.say(format!(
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
