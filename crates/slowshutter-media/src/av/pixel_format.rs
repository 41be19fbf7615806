//! FFmpeg's pixel formats beside the kernels' formats.

use ffmpeg::ffi;
use ffmpeg::format::Pixel;
use slowshutter::{Alpha, Chroma, Depth, Format, Layout, Matrix, Range, Transfer, Yuv};

use crate::colour::matrix_names;

/// What a pixel format can hold.
#[derive(Clone, Copy)]
pub(crate) struct Pixels {
    pub name: &'static str,
    pub depth: Depth,
    pub has_alpha: bool,
    pub is_rgb: bool,
    pub is_grey: bool,
    pub is_hardware: bool,
    /// The coarsest subsampling that loses none of its chroma.
    pub chroma: Chroma,
    is_planar: bool,
}

impl Pixels {
    pub fn of(pixel: Pixel) -> Option<Self> {
        let descriptor = pixel.descriptor()?;
        // SAFETY: descriptors are static.
        let raw = unsafe { &*descriptor.as_ptr() };
        let has = |flag: i32| raw.flags & flag as u64 != 0;
        let is_rgb =
            has(ffi::AV_PIX_FMT_FLAG_RGB) || has(ffi::AV_PIX_FMT_FLAG_PAL) || descriptor.name().starts_with("xyz");
        Some(Self {
            name: descriptor.name(),
            depth: if has(ffi::AV_PIX_FMT_FLAG_FLOAT) {
                Depth::Float
            } else {
                Depth::Bits(raw.comp[0].depth.clamp(8, 16) as u8)
            },
            has_alpha: has(ffi::AV_PIX_FMT_FLAG_ALPHA),
            is_rgb,
            is_grey: !is_rgb && raw.nb_components < 3,
            is_hardware: has(ffi::AV_PIX_FMT_FLAG_HWACCEL),
            chroma: match (raw.log2_chroma_w, raw.log2_chroma_h) {
                (0, _) => Chroma::Full,
                (_, 0) => Chroma::Half,
                _ => Chroma::Quarter,
            },
            is_planar: has(ffi::AV_PIX_FMT_FLAG_PLANAR),
        })
    }

    /// The kernel format that holds these pixels without loss: the same bytes, where there is such a format.
    pub fn format(self, matrix: Matrix, range: Range, transfer: Transfer) -> Format {
        let layout = match self {
            _ if self.depth == Depth::Float || self.is_rgb && self.is_planar => Layout::PlanarRgb,
            Self { name: "bgr24" | "bgra", .. } => Layout::Bgr,
            Self { is_rgb: true, .. } => Layout::Rgb,
            Self { is_grey: true, .. } => Layout::Grey,
            _ => Layout::Yuv(Yuv { chroma: self.chroma, matrix, range }),
        };
        let format = Format {
            layout,
            depth: self.depth,
            alpha: if self.has_alpha { Alpha::Straight } else { Alpha::None },
            transfer,
        };
        if pixel_format(format).is_some() { format } else { Format { depth: Depth::Bits(16), ..format } }
    }
}

/// FFmpeg's format for the same bytes, apart from the order of RGB planes.
pub(crate) fn pixel_format(format: Format) -> Option<Pixel> {
    let has_alpha = format.alpha != Alpha::None;
    let a = if has_alpha { "a" } else { "" };
    let bits = match format.depth {
        Depth::Bits(8) => String::new(),
        Depth::Bits(bits) => bits.to_string(),
        Depth::Half => "f16".to_owned(),
        Depth::Float => "f32".to_owned(),
    };
    // Without a suffix, a name means this machine's byte order.
    let name = match (format.layout, has_alpha, &*bits) {
        (Layout::Yuv(yuv), ..) => match yuv.chroma {
            Chroma::Quarter => format!("yuv{a}420p{bits}"),
            Chroma::Half => format!("yuv{a}422p{bits}"),
            Chroma::Full => format!("yuv{a}444p{bits}"),
        },
        (Layout::PlanarRgb, ..) => format!("gbr{a}p{bits}"),
        (Layout::Grey, false, _) => format!("gray{bits}"),
        (Layout::Grey, true, "") => "ya8".into(),
        (Layout::Grey, true, _) => format!("ya{bits}"),
        (Layout::Rgb, false, "") => "rgb24".into(),
        (Layout::Rgb, true, "") => "rgba".into(),
        (Layout::Rgb, false, "16") => "rgb48".into(),
        (Layout::Rgb, true, "16") => "rgba64".into(),
        (Layout::Bgr, false, "") => "bgr24".into(),
        (Layout::Bgr, true, "") => "bgra".into(),
        _ => return None,
    };
    name.parse().ok()
}

/// Filters that resample to `size` and `pixel`, from the matrix and range of one layout to those of another.
pub(crate) fn scale_filter((width, height): (usize, usize), from: Layout, to: Layout, pixel: Pixel) -> String {
    let colour = |side: &str, layout| match layout {
        Layout::Yuv(Yuv { matrix, range, .. }) => {
            let range = if range == Range::Full { "full" } else { "limited" };
            format!(":{side}_color_matrix={}:{side}_range={range}", matrix_names(matrix).1)
        }
        _ => String::new(),
    };
    let (from, to, name) = (colour("in", from), colour("out", to), Pixels::of(pixel).map_or("", |pixels| pixels.name));
    format!("scale={width}:{height}:flags=bicubic+accurate_rnd+full_chroma_int+full_chroma_inp{from}{to},format={name}")
}
