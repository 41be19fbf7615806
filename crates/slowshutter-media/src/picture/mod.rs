//! Single pictures in files.

pub(crate) mod exif;
pub(crate) mod exr_file;
pub(crate) mod openexr;
mod raster;

use std::path::Path;
use std::sync::Arc;

use slowshutter::{Alpha, AsFrame, Depth, Format, Frame, FrameBuf, Layout, Mask, Transfer, check_size, convert};

use crate::error::Context;
use crate::pattern::extension;
use crate::{Error, Result};

/// What a picture's header says.
pub(crate) struct Header {
    /// When upright.
    pub size: (usize, usize),
    pub format: Format,
    pub icc: Option<Vec<u8>>,
}

/// The kinds of picture that can be written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Png,
    Jpeg,
    Tiff,
    Exr,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        match &*extension(path) {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "tif" | "tiff" => Some(Self::Tiff),
            "exr" => Some(Self::Exr),
            _ => None,
        }
    }

    /// The format in which it holds frames of `source` best. The transfer is left as it is.
    pub fn format_for(self, source: Format) -> Format {
        let (depth, alpha) = match self {
            Self::Exr => (Depth::Float, Alpha::Premultiplied),
            Self::Jpeg => (Depth::Bits(8), Alpha::None),
            _ => (Depth::Bits(if source.depth == Depth::Bits(8) { 8 } else { 16 }), Alpha::Straight),
        };
        let is_grey =
            source.layout == Layout::Grey && (source.alpha == Alpha::None || self == Self::Png) && self != Self::Exr;
        let alpha = if source.alpha == Alpha::None { Alpha::None } else { alpha };
        Format { layout: if is_grey { Layout::Grey } else { Layout::Rgb }, depth, alpha, ..source }
    }

    /// Writes a frame that is in [`Self::format_for`].
    pub fn save(
        self,
        path: &Path,
        frame: &Frame,
        icc: Option<&[u8]>,
        exif: &exif::Exif,
    ) -> std::result::Result<(), Box<dyn std::error::Error + Send + Sync>> {
        match self {
            Self::Exr => Ok(openexr::save(path, frame)?),
            Self::Tiff if !exif.is_empty() => {
                let mut file = std::io::BufWriter::new(std::fs::File::create(path)?);
                exif.write_tiff(&mut file, frame, icc)?;
                Ok(std::io::Write::flush(&mut file)?)
            }
            _ => Ok(raster::save(self, path, frame, icc, exif.to_bytes())?),
        }
    }
}

/// Whether the name is that of a picture that can be read.
pub fn is_picture(path: &Path) -> bool {
    Kind::of(path).is_some() || matches!(&*extension(path), "bmp" | "tga" | "webp")
}

pub(crate) fn inspect(path: &Path) -> Result<Header> {
    if path.metadata().reading(path)?.len() == 0 {
        return Err(Error::reading(path, "it is empty"));
    }
    let header = if Kind::of(path) == Some(Kind::Exr) { openexr::inspect(path)? } else { raster::inspect(path)? };
    check_size(header.size.0, header.size.1).reading(path)?;
    Ok(header)
}

impl Header {
    /// The format of `other`, which must be as large as this picture, `own`.
    pub fn check_same_size(&self, own: &Path, other: &Path) -> Result<Format> {
        let (Header { size: (width, height), format, .. }, (own_width, own_height)) = (inspect(other)?, self.size);
        if (width, height) == self.size {
            return Ok(format);
        }
        Err(Error::reading(other, format!("it is {width}x{height}, but {} is {own_width}x{own_height}", own.display())))
    }
}

fn load_as_stored(path: &Path) -> Result<FrameBuf> {
    if Kind::of(path) == Some(Kind::Exr) { openexr::load(path) } else { raster::load(path) }
}

/// The picture, upright, in `format`. Its code values are taken to be in that format's transfer.
pub(crate) fn load(path: &Path, format: Format) -> Result<Arc<dyn AsFrame>> {
    let own = load_as_stored(path)?;
    let same_kind = (own.format().depth == Depth::Float) == (format.depth == Depth::Float);
    let transfer = if same_kind { format.transfer } else { own.format().transfer };
    let own = own.with_transfer(transfer)?;
    if own.format() == format {
        return Ok(Arc::new(own));
    }
    let mut converted = FrameBuf::zeroed(own.width(), own.height(), format)?;
    convert(&own.view(), &mut converted.view_mut())?;
    Ok(Arc::new(converted))
}

/// A mask's sharpness is its code value, on black where it is transparent.
pub(crate) fn load_mask(path: &Path) -> Result<Mask> {
    let Header { size: (width, height), .. } = inspect(path)?;
    let format = Format { layout: Layout::Rgb, depth: Depth::Float, alpha: Alpha::None, transfer: Transfer::Linear };
    let own = load_as_stored(path)?;
    let mut codes = vec![[0f32; 3]; width * height];
    let mut target = slowshutter::FrameMut::packed(width, height, format, bytemuck::cast_slice_mut(&mut codes))?;
    convert(&own.with_transfer(Transfer::Linear)?.view(), &mut target)?;
    Ok(Mask::new(width, height, codes.into_iter().map(|[r, g, b]| g + 0.2126 * (r - g) + 0.0722 * (b - g)))?)
}
