//! PNG, JPEG, TIFF and their kin, through the `image` crate.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, tiff::TiffEncoder};
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageReader, ImageResult};
use slowshutter::{Format, Frame, FrameBuf};

use super::{Header, Kind};
use crate::Result;
use crate::error::Context;

fn open(path: &Path) -> ImageResult<impl ImageDecoder> {
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    // The size is checked against our own limit before any pixel is decoded.
    reader.no_limits();
    reader.into_decoder()
}

pub(super) fn inspect(path: &Path) -> Result<Header> {
    let mut decoder = open(path).reading(path)?;
    let (width, height) = (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
    let is_turned = matches!(
        decoder.orientation().reading(path)?,
        Orientation::Rotate90 | Orientation::Rotate270 | Orientation::Rotate90FlipH | Orientation::Rotate270FlipH
    );
    Ok(Header {
        size: if is_turned { (height, width) } else { (width, height) },
        format: decoder.color_type().into(),
        icc: decoder.icc_profile().reading(path)?,
    })
}

pub(super) fn load(path: &Path) -> Result<FrameBuf> {
    let mut decoder = open(path).reading(path)?;
    let orientation = decoder.orientation().reading(path)?;
    let mut image = DynamicImage::from_decoder(decoder).reading(path)?;
    image.apply_orientation(orientation);
    let (width, height, format) = (image.width() as usize, image.height() as usize, Format::from(image.color()));
    FrameBuf::new(width, height, format, [(image.into_bytes(), format.plane_size(0, width, height).0)]).reading(path)
}

pub(super) fn save(
    kind: Kind,
    path: &Path,
    frame: &Frame,
    icc: Option<&[u8]>,
    exif: Option<Vec<u8>>,
) -> ImageResult<()> {
    fn encode(
        mut encoder: impl ImageEncoder,
        frame: &Frame,
        icc: Option<&[u8]>,
        exif: Option<Vec<u8>>,
    ) -> ImageResult<()> {
        use ColorType::*;
        let like =
            |colour: &ColorType| Format { transfer: frame.format().transfer, ..(*colour).into() } == frame.format();
        let colour =
            [L8, La8, Rgb8, Rgba8, L16, La16, Rgb16, Rgba16].into_iter().find(like).expect("the kind chose the format");
        if let Some(icc) = icc {
            encoder.set_icc_profile(icc.to_vec()).map_err(image::ImageError::Unsupported)?;
        }
        exif.map(|exif| encoder.set_exif_metadata(exif)).transpose().map_err(image::ImageError::Unsupported)?;
        let length = frame.height() * frame.row(0, 0).len();
        let bytes = match frame.planes().next() {
            Some((bytes, stride)) if stride * frame.height() == length => Cow::Borrowed(&bytes[..length]),
            _ => (0..frame.height()).map(|y| frame.row(0, y)).collect::<Vec<_>>().concat().into(),
        };
        encoder.write_image(&bytes, frame.width() as u32, frame.height() as u32, colour.into())
    }
    let mut file = BufWriter::new(File::create(path)?);
    match kind {
        Kind::Jpeg => encode(JpegEncoder::new_with_quality(&mut file, 95), frame, icc, exif)?,
        Kind::Tiff => encode(TiffEncoder::new(&mut file), frame, icc, exif)?,
        _ => encode(PngEncoder::new(&mut file), frame, icc, exif)?,
    }
    Ok(file.flush()?)
}
