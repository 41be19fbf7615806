//! Single pictures in files.

mod description;
pub(crate) mod exif;
mod jpeg;
pub(crate) mod openexr;
mod png;
mod raster;
mod repair;
mod tiff;
mod upright;

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use slowshutter::{
    Alpha, AsFrame, Depth, Format, Frame, FramePool, Layout, Mask, PooledFrame, Transfer, check_size, convert,
    convert_colours,
};

use crate::colour::{Colour, Gamut, PictureTags};
use crate::error::Context;
use crate::paths::extension;
use crate::{Error, Result};

/// What a picture's header says.
pub(crate) struct Header {
    /// When upright.
    pub size: (usize, usize),
    pub format: Format,
    pub colour: Colour,
    /// A pixel's width over its height.
    pub aspect: f64,
}

/// What is written beside a picture's pixels.
pub(crate) struct Metadata {
    pub tags: PictureTags,
    pub gamut: Gamut,
    /// A pixel's width and height, unless it is square.
    pub aspect: Option<[u16; 2]>,
    pub exif: exif::Exif,
}

/// What the pictures of one clip are brought to.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub format: Format,
    /// Without one, each picture's values are taken as they are.
    pub gamut: Option<Gamut>,
    /// Whether code values are taken to be in the format's curve, whatever their file says.
    pub overrides_curve: bool,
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
        let layout = match self {
            Self::Exr => Layout::PlanarRgb,
            _ if source.layout == Layout::Grey && (source.alpha == Alpha::None || self == Self::Png) => Layout::Grey,
            _ => Layout::Rgb,
        };
        Format { layout, depth, alpha: if source.alpha == Alpha::None { Alpha::None } else { alpha }, ..source }
    }

    /// Writes a frame that is in [`Self::format_for`].
    pub fn save(
        self,
        path: &Path,
        frame: &Frame,
        metadata: &Metadata,
    ) -> std::result::Result<(), Box<dyn std::error::Error + Send + Sync>> {
        if self == Self::Exr {
            return Ok(openexr::save(path, frame, metadata)?);
        }
        let mut file = BufWriter::with_capacity(1 << 18, File::create(path)?);
        match self {
            Self::Jpeg => jpeg::save(&mut file, frame, metadata)?,
            Self::Tiff => tiff::save(&mut file, frame, metadata)?,
            _ => png::save(&mut file, frame, metadata)?,
        }
        Ok(file.flush()?)
    }
}

/// Whether the name is that of a picture that can be read.
pub fn is_picture(path: &Path) -> bool {
    Kind::of(path).is_some() || matches!(&*extension(path), "bmp" | "tga" | "webp")
}

/// Whether a file with a picture's name holds an animation, which is read as a video.
pub fn is_animation(path: &Path) -> bool {
    is_picture(path) && raster::is_animated(path).unwrap_or(false)
}

/// Whether a JPEG or PNG has its end mark. Decoders paint the rest of a cut one grey, or fail only when they get there.
pub(crate) fn is_whole(path: &Path) -> std::io::Result<bool> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(8)))?;
    file.read_to_end(&mut bytes)?;
    if bytes.ends_with(&jpeg::END)
        || bytes.starts_with(b"IEND")
        || !matches!(Kind::of(path), Some(Kind::Jpeg | Kind::Png))
    {
        return Ok(true);
    }
    // Phones append films and other things. A thumbnail's end mark is passed by skipping the segments before the scan.
    let bytes = std::fs::read(path)?;
    let at = jpeg::segments(&bytes).last().map_or(0, |(.., end)| end);
    let end: &[u8] = if bytes.starts_with(b"\x89PNG") { b"IEND" } else { &jpeg::END };
    Ok(bytes.get(at..).is_some_and(|rest| rest.windows(end.len()).any(|own| own == end)))
}

pub(crate) fn inspect(path: &Path) -> Result<Header> {
    if path.metadata().reading(path)?.len() == 0 {
        return Err(Error::reading(path, "it is empty"));
    }
    let header = if Kind::of(path) == Some(Kind::Exr) { openexr::inspect(path)? } else { raster::inspect(path)? };
    check_size(header.size.0, header.size.1).reading(path)?;
    Ok(header)
}

/// Checks that one picture is as large as the `first`. Each comes with its size.
pub(crate) fn check_same_size((path, size): (&Path, (usize, usize)), first: (&Path, (usize, usize))) -> Result<()> {
    if size == first.1 {
        return Ok(());
    }
    let [own, other] = [size, first.1].map(|(width, height)| format!("{width}x{height}"));
    Err(Error::reading(path, format!("it is {own}, but {} is {other}", first.0.display())))
}

fn load_as_stored(path: &Path, like: impl Fn(Format) -> Format, pool: &FramePool) -> Result<(PooledFrame, Gamut)> {
    if Kind::of(path) == Some(Kind::Exr) { openexr::load(path, like, pool) } else { raster::load(path, like, pool) }
}

/// The picture, upright, in the format and gamut that are wanted.
pub(crate) fn load(path: &Path, wanted: Wanted, pool: &FramePool) -> Result<Arc<dyn AsFrame>> {
    let format = wanted.format;
    let like = |own: Format| {
        let is_overridden = wanted.overrides_curve && own.depth.is_float() == format.depth.is_float();
        if is_overridden { Format { transfer: format.transfer, ..own } } else { own }
    };
    let (own, gamut) = load_as_stored(path, like, pool)?;
    let matrix = wanted.gamut.and_then(|wanted| gamut.matrix_to(wanted));
    if own.as_frame().format() == format && matrix.is_none() {
        return Ok(Arc::new(own));
    }
    let mut converted = pool.take(own.as_frame().size(), format)?;
    match matrix {
        Some(matrix) => convert_colours(&own.as_frame(), matrix, &mut converted.view_mut())?,
        None => convert(&own.as_frame(), &mut converted.view_mut())?,
    };
    Ok(Arc::new(converted))
}

/// A mask's sharpness is its code value, on black where it is transparent.
pub(crate) fn load_mask(path: &Path) -> Result<Mask> {
    let Header { size: (width, height), .. } = inspect(path)?;
    let format = Format { layout: Layout::Rgb, depth: Depth::Float, alpha: Alpha::None, transfer: Transfer::Linear };
    let (own, _) = load_as_stored(path, |own| Format { transfer: Transfer::Linear, ..own }, &FramePool::default())?;
    let mut codes = vec![[0f32; 3]; width * height];
    let mut target = slowshutter::FrameMut::packed(width, height, format, bytemuck::cast_slice_mut(&mut codes))?;
    convert(&own.as_frame(), &mut target)?;
    Ok(Mask::new(width, height, codes.into_iter().map(|[r, g, b]| g + 0.2126 * (r - g) + 0.0722 * (b - g)))?)
}
