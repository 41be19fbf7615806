//! From the finished exposure to a photograph.

use slowshutter::{AsFrame, Depth, Format, FrameBuf, Layout};

use crate::av;

/// Packed, with the precision that many frames add up to.
pub(super) fn deep(format: Format) -> Format {
    let layout = if format.layout == Layout::Grey { Layout::Grey } else { Layout::Rgb };
    Format { layout, depth: if format.depth == Depth::Float { Depth::Float } else { Depth::Bits(16) }, ..format }
}

/// A photograph has no way to say that its pixels are `aspect` times as wide as high, so one side is stretched.
pub(super) fn with_square_pixels(photo: FrameBuf, aspect: f64) -> av::Result<FrameBuf> {
    let (format, (width, height)) = (photo.format(), photo.size());
    let Some(pixel) = av::pixel_format(format).filter(|_| aspect > 0.0 && aspect != 1.0) else { return Ok(photo) };
    let [width, height] =
        [width as f64 * aspect.max(1.0), height as f64 / aspect.min(1.0)].map(|side| side.round() as usize);
    slowshutter::check_size(width, height).map_err(av::Fault::new)?;
    let frame = av::to_av(&photo.view())?;
    let mut chain =
        av::Chain::video(&frame, &av::scale_filter((width, height), format.layout, format.layout, pixel), 1)?;
    Ok(av::Decoded::new(chain.convert(frame)?, format)?.as_frame().to_buf())
}
