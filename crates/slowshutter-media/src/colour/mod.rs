//! A source's colour tags: what they mean for the kernels, and what an output should say.

use ffmpeg::chroma::Location;
use ffmpeg::color::{Primaries, Space, TransferCharacteristic as Trc};
use slowshutter::{Depth, Format, Layout, Matrix, Transfer};

use crate::Observer;
use crate::av::Hdr;
use crate::clip::Clip;
use crate::hdr_profile::hdr_profile;

#[derive(Clone)]
pub(crate) struct Colour {
    pub primaries: Primaries,
    pub transfer: Trc,
    pub matrix: Space,
    pub chroma_site: Location,
    pub icc: Option<Vec<u8>>,
    pub hdr: Hdr,
}

impl Colour {
    /// Pictures are sRGB unless a profile says otherwise.
    pub fn of_pictures(icc: Option<Vec<u8>>) -> Self {
        Self {
            primaries: Primaries::BT709,
            transfer: Trc::IEC61966_2_1,
            matrix: Space::RGB,
            chroma_site: Location::Unspecified,
            icc,
            hdr: Hdr::default(),
        }
    }

    /// The same, with reserved tags as missing ones.
    pub fn without_reserved(mut self) -> Self {
        if matches!(self.primaries, Primaries::Reserved | Primaries::Reserved0) {
            self.primaries = Primaries::Unspecified;
        }
        if matches!(self.transfer, Trc::Reserved | Trc::Reserved0) {
            self.transfer = Trc::Unspecified;
        }
        self
    }

    /// The curve that a display applies.
    pub fn curve(&self, depth: Depth) -> Transfer {
        match self.transfer {
            _ if depth == Depth::Float => Transfer::Linear,
            Trc::IEC61966_2_1 => Transfer::Srgb,
            Trc::SMPTE2084 => Transfer::Pq,
            Trc::ARIB_STD_B67 => Transfer::Hlg,
            Trc::Linear => Transfer::Linear,
            Trc::GAMMA22 => Transfer::Gamma(2.2),
            Trc::GAMMA28 => Transfer::Gamma(2.8),
            Trc::SMPTE428 => Transfer::Gamma(2.6),
            _ => Transfer::BT1886,
        }
    }
}

/// The matrix of YUV that is tagged `tag`. Where the tag says nothing, players go by the picture's size.
pub(crate) fn matrix(tag: Space, (width, height): (usize, usize)) -> Matrix {
    match tag {
        Space::BT709 => Matrix::BT709,
        Space::BT470BG | Space::SMPTE170M | Space::FCC => Matrix::BT601,
        Space::SMPTE240M => Matrix::SMPTE240,
        Space::BT2020NCL | Space::BT2020CL => Matrix::BT2020,
        _ if width >= 1280 || height > 576 => Matrix::BT709,
        _ => Matrix::BT601,
    }
}

/// A matrix's tag, and its name in FFmpeg's `scale` filter.
pub(crate) fn matrix_names(matrix: Matrix) -> (Space, &'static str) {
    match matrix {
        Matrix::BT601 => (Space::SMPTE170M, "bt601"),
        Matrix::BT2020 => (Space::BT2020NCL, "bt2020"),
        Matrix::SMPTE240 => (Space::SMPTE240M, "smpte240m"),
        _ => (Space::BT709, "bt709"),
    }
}

/// Whether a curve is meant for an ordinary display, so that its code values can stand as sRGB.
pub(crate) fn is_standard_range(transfer: Transfer) -> bool {
    matches!(transfer, Transfer::Srgb | Transfer::Gamma(_))
}

/// For an output that has no tag for the transfer curve.
pub(crate) fn note_untagged(clip: &Clip, observer: &dyn Observer) {
    let Format { depth, transfer, .. } = clip.format;
    if depth != Depth::Float && !is_standard_range(transfer) {
        observer.note(&format!(
            "the output holds {transfer} code values with no tag to say so, and will look washed out; \
             .mp4 and .mov keep the tag, and .exr holds the light"
        ));
    }
}

/// The ICC profile for a picture file with the clip's code values: its own, or one that makes HDR look right.
pub(crate) fn profile_for_pictures(clip: &Clip, observer: &dyn Observer) -> Option<Vec<u8>> {
    let Format { transfer, layout, depth, .. } = clip.format;
    let for_hdr =
        hdr_profile(transfer, clip.colour.primaries).filter(|_| layout != Layout::Grey && depth != Depth::Float);
    if for_hdr.is_some() {
        observer.note(&format!(
            "the output holds {transfer} code values, with a colour profile for ordinary displays; \
             .mp4 and .mov keep the HDR, and .exr holds the light"
        ));
    } else {
        note_untagged(clip, observer);
    }
    clip.colour.icc.clone().or(for_hdr)
}
