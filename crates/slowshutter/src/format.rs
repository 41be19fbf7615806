use crate::{Error, Transfer};

/// How a frame's bytes stand for light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    /// The channels and where they lie.
    pub layout: Layout,
    /// The type of a sample.
    pub depth: Depth,
    /// Whether alpha follows the colour channels: within each pixel, or as a last plane.
    pub alpha: Alpha,
    /// The curve from code values to light.
    pub transfer: Transfer,
}

/// A frame's colour channels and where they lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// One plane of grey.
    Grey,
    /// One plane of red, green, blue.
    Rgb,
    /// One plane of blue, green, red.
    Bgr,
    /// A plane each for red, green and blue.
    PlanarRgb,
    /// A plane each for Y, Cb and Cr.
    Yuv(Yuv),
}

/// The kind of YUV.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Yuv {
    /// How many pixels share a chroma sample.
    pub chroma: Chroma,
    /// How it was made from RGB.
    pub matrix: Matrix,
    /// Which codes are black and white.
    pub range: Range,
}

/// Chroma subsampling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chroma {
    /// 4:2:0, half the width and half the height.
    Quarter,
    /// 4:2:2, half the width.
    Half,
    /// 4:4:4.
    Full,
}

/// The shares of red and blue in luma.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    pub(crate) red: f32,
    pub(crate) blue: f32,
}

impl Matrix {
    /// Standard definition, and JPEG.
    pub const BT601: Self = Self { red: 0.299, blue: 0.114 };
    /// High definition.
    pub const BT709: Self = Self { red: 0.2126, blue: 0.0722 };
    /// Ultra-high definition and HDR.
    pub const BT2020: Self = Self { red: 0.2627, blue: 0.0593 };
    /// Early high definition.
    pub const SMPTE240: Self = Self { red: 0.212, blue: 0.087 };
}

/// Which YUV codes are black and white.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// 16 and 235 at 8 bits, as in most video.
    Limited,
    /// The lowest and the highest.
    Full,
}

/// The type of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// 8 bits in a byte, or 9 to 16 in the low bits of a native-endian `u16`.
    Bits(u8),
    /// A native-endian IEEE 754 half float. Light above its largest value, 65504, is clipped to that.
    Half,
    /// A native-endian `f32`, never clipped.
    Float,
}

/// What alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    /// There is none.
    None,
    /// Colour is independent of it, as in PNG.
    Straight,
    /// Light has been multiplied by it, as in EXR.
    Premultiplied,
}

impl Depth {
    /// The bits in a sample.
    pub fn bits(self) -> u8 {
        match self {
            Self::Bits(bits) => bits,
            Self::Half => 16,
            Self::Float => 32,
        }
    }

    /// Whether samples are floats of either size, which may be above white, NaN or infinite.
    #[inline]
    pub fn is_float(self) -> bool {
        !matches!(self, Self::Bits(_))
    }

    #[inline]
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Bits(..=8) => 1,
            Self::Bits(_) | Self::Half => 2,
            Self::Float => 4,
        }
    }

    /// The code of full white, or of opaque.
    #[inline]
    pub(crate) fn peak(self) -> f32 {
        match self {
            Self::Bits(bits) => ((1u32 << bits) - 1) as f32,
            Self::Half | Self::Float => 1.0,
        }
    }
}

/// Rounding up.
pub(crate) fn halved(count: usize, times: usize) -> usize {
    count.saturating_add((1 << times) - 1) >> times
}

impl Format {
    /// 8-bit sRGB.
    pub const RGB8: Self =
        Self { layout: Layout::Rgb, depth: Depth::Bits(8), alpha: Alpha::None, transfer: Transfer::Srgb };
    /// 8-bit sRGB with straight alpha.
    pub const RGBA8: Self = Self { alpha: Alpha::Straight, ..Self::RGB8 };
    /// [`Self::RGBA8`] with blue first.
    pub const BGRA8: Self = Self { layout: Layout::Bgr, ..Self::RGBA8 };
    /// 16-bit sRGB with straight alpha.
    pub const RGBA16: Self = Self { depth: Depth::Bits(16), ..Self::RGBA8 };
    /// Linear light with premultiplied alpha, as renderers give it.
    pub const RGBA_FLOAT: Self =
        Self { layout: Layout::Rgb, depth: Depth::Float, alpha: Alpha::Premultiplied, transfer: Transfer::Linear };

    /// Ordinary video: BT.709, limited range, gamma 2.4.
    pub const fn video(chroma: Chroma, bits: u8) -> Self {
        Self {
            layout: Layout::Yuv(Yuv { chroma, matrix: Matrix::BT709, range: Range::Limited }),
            depth: Depth::Bits(bits),
            alpha: Alpha::None,
            transfer: Transfer::BT1886,
        }
    }

    /// How many planes a frame has.
    #[inline]
    pub fn planes(self) -> usize {
        if self.is_planar() { self.channels() } else { 1 }
    }

    /// The bytes in a row of `plane`, and the number of rows, for a frame of this size.
    #[inline]
    pub fn plane_size(self, plane: usize, width: usize, height: usize) -> (usize, usize) {
        let (across, down) = self.subsampling(plane);
        (halved(width, across) * self.step() * self.depth.bytes(), halved(height, down))
    }

    /// The bytes in a frame of this size, without padding.
    pub fn frame_bytes(self, width: usize, height: usize) -> usize {
        (0..self.planes()).map(|plane| self.plane_size(plane, width, height)).map(|(row, rows)| row * rows).sum()
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        let depth_is_valid = match self.depth {
            Depth::Bits(bits) => (8..=16).contains(&bits),
            Depth::Half | Depth::Float => self.yuv().is_none(),
        };
        if depth_is_valid && self.transfer.is_valid() { Ok(()) } else { Err(Error::Format(self)) }
    }

    pub(crate) fn yuv(self) -> Option<Yuv> {
        if let Layout::Yuv(yuv) = self.layout { Some(yuv) } else { None }
    }

    pub(crate) fn colours(self) -> usize {
        if self.layout == Layout::Grey { 1 } else { 3 }
    }

    pub(crate) fn channels(self) -> usize {
        self.colours() + usize::from(self.alpha != Alpha::None)
    }

    fn is_planar(self) -> bool {
        matches!(self.layout, Layout::PlanarRgb | Layout::Yuv(_))
    }

    /// How many times this channel, or this plane, is halved across and down.
    #[inline]
    pub(crate) fn subsampling(self, channel: usize) -> (usize, usize) {
        match (self.yuv().map(|yuv| yuv.chroma), channel) {
            (Some(Chroma::Quarter), 1 | 2) => (1, 1),
            (Some(Chroma::Half), 1 | 2) => (1, 0),
            _ => (0, 0),
        }
    }

    /// Samples from one pixel of a plane to the next.
    #[inline]
    pub(crate) fn step(self) -> usize {
        if self.is_planar() { 1 } else { self.channels() }
    }

    /// From red first to the order in memory, or back.
    pub(crate) fn swap_to_stored_order<T>(self, channels: &mut [T; 4]) {
        if self.layout == Layout::Bgr {
            channels.swap(0, 2);
        }
    }
}
