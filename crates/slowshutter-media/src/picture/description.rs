//! What a PNG, JPEG or TIFF says of its colour, its alpha and the shape of its pixels.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use image::ImageFormat;
use moxcms::ColorProfile;
use slowshutter::{Alpha, Format, Transfer};
use tiff::tags::Tag;

use super::jpeg;
use crate::av::{primaries_of_code, transfer_of_code};
use crate::colour::{Colour, Gamut, Meaning};

/// Gammas that PNG's writers give for what is in truth sRGB or ordinary video.
const ORDINARY_GAMMAS: std::ops::RangeInclusive<f32> = 1.95..=2.25;

pub(crate) struct Description {
    pub format: Format,
    pub colour: Colour,
    /// A pixel's width over its height.
    pub aspect: f64,
    pub repairs: Repairs,
}

/// What must be done to the stored samples before they are as described.
#[derive(Default)]
pub(crate) struct Repairs {
    /// Code values, not light, have been multiplied by alpha.
    pub is_multiplied: bool,
    /// Black is 16 and white 235, as in video.
    pub is_narrow: bool,
    /// The profile through which they become sRGB.
    pub profile: Option<Box<ColorProfile>>,
}

impl Description {
    /// What is known from the pixel format alone.
    pub fn plain(format: Format) -> Self {
        Self { format, colour: Colour::srgb(), aspect: 1.0, repairs: Repairs::default() }
    }

    /// `icc` is the file's profile. Fields that cannot be read are passed over, as viewers do.
    pub fn read(
        path: &Path,
        kind: Option<ImageFormat>,
        format: Format,
        mut icc: Option<Vec<u8>>,
    ) -> std::io::Result<Self> {
        let (mut own, mut file) = (Self::plain(format), BufReader::new(File::open(path)?));
        if kind == Some(ImageFormat::Tiff) {
            // The `image` crate gives no profile that takes more memory than the pixels do.
            icc = tiff::decoder::Decoder::new(&mut file).and_then(|mut own| own.get_tag_u8_vec(Tag::IccProfile)).ok();
            file.rewind()?;
        }
        match icc.as_deref().map(Meaning::of) {
            Some(Meaning::Simple(gamut, curve)) => own.set_profile(gamut, curve, icc),
            Some(Meaning::Complex(profile)) => own.repairs.profile = Some(profile),
            Some(Meaning::Unknown) => own.colour.icc = icc,
            None => {}
        }
        match kind {
            Some(ImageFormat::Png) => own.read_png(file),
            Some(ImageFormat::Tiff) => own.read_tiff(file),
            Some(ImageFormat::Jpeg) => own.read_jpeg(file),
            _ => None,
        };
        Ok(own)
    }

    fn set_profile(&mut self, gamut: Gamut, curve: Transfer, icc: Option<Vec<u8>>) {
        self.format.transfer = curve;
        self.colour.set_profile(gamut, curve, icc);
    }

    /// From a pixel's width and height. Rounding makes equal ones differ a little.
    fn set_shape(&mut self, width: f64, height: f64) {
        let aspect = width / height;
        if (0.1..=10.0).contains(&aspect) && (aspect - 1.0).abs() > 0.005 {
            self.aspect = aspect;
        }
    }

    /// The standard ranks `cICP` over a profile, that over `sRGB`, and that over `cHRM` and `gAMA`.
    fn read_png(&mut self, file: BufReader<File>) -> Option<()> {
        let reader = png::Decoder::new_with_limits(file, png::Limits { bytes: usize::MAX }).read_info().ok()?;
        let info = reader.info();
        match info.pixel_dims {
            // As with JPEG, FFmpeg writes the shape itself where there is no unit.
            Some(png::PixelDimensions { xppu, yppu, unit: png::Unit::Unspecified }) => {
                self.set_shape(xppu.into(), yppu.into())
            }
            Some(png::PixelDimensions { xppu, yppu, .. }) => self.set_shape(yppu.into(), xppu.into()),
            None => {}
        }
        if let Some(codes) = info.coding_independent_code_points {
            self.colour =
                Colour::tagged(primaries_of_code(codes.color_primaries), transfer_of_code(codes.transfer_function));
            self.format.transfer = self.colour.curve(self.format.depth);
            self.repairs = Repairs { is_narrow: !codes.is_video_full_range_image, ..Repairs::default() };
        } else if info.icc_profile.is_none() && info.srgb.is_none() {
            let gamut = info.chrm_chunk.and_then(|own| {
                Gamut(
                    [own.red, own.green, own.blue, own.white].map(|(x, y)| [x, y].map(|part| part.into_value().into())),
                )
                .checked()
            });
            let gamma = info.gama_chunk.map(|gamma| (100.0 / gamma.into_value()).round() / 100.0);
            self.colour.set_gamut(gamut.unwrap_or(Gamut::BT709));
            let curve = gamma.filter(|gamma| !ORDINARY_GAMMAS.contains(gamma)).map(Transfer::Gamma)?;
            let curve = if curve == Transfer::Gamma(1.0) { Transfer::Linear } else { curve };
            curve.is_valid().then(|| self.set_profile(self.colour.gamut, curve, None));
        }
        Some(())
    }

    fn read_tiff(&mut self, file: BufReader<File>) -> Option<()> {
        const ASSOCIATED_ALPHA: u16 = 1;
        let mut decoder = tiff::decoder::Decoder::new(file).ok()?;
        let extra = decoder.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default();
        if extra.first() == Some(&ASSOCIATED_ALPHA) && self.format.alpha != Alpha::None {
            match self.format.transfer {
                Transfer::Linear => self.format.alpha = Alpha::Premultiplied,
                _ => self.repairs.is_multiplied = true,
            }
        }
        let [across, down] = [Tag::XResolution, Tag::YResolution].map(|tag| match decoder.get_tag(tag) {
            Ok(tiff::decoder::ifd::Value::Rational(count, length)) => f64::from(count) / f64::from(length),
            _ => f64::NAN,
        });
        self.set_shape(down, across);
        Some(())
    }

    fn read_jpeg(&mut self, mut file: BufReader<File>) -> Option<()> {
        let mut head = [0; 18];
        file.read_exact(&mut head).ok()?;
        let [width, height] = jpeg::pixel_shape(&head)?;
        self.set_shape(width.into(), height.into());
        Some(())
    }
}
