//! One description of colour, which is read from every input and written to every output.

mod delivery;
mod gamut;
mod hdr_profile;
mod profile;

use ffmpeg::chroma::Location;
use ffmpeg::color::{Primaries, Space, TransferCharacteristic as Trc};
use slowshutter::{Depth, Format, Layout, Matrix, Transfer};

pub(crate) use self::delivery::{Conversion, Holds, deliver};
pub(crate) use self::gamut::Gamut;
pub(crate) use self::hdr_profile::tone_map;
pub(crate) use self::profile::Meaning;
use crate::Observer;
use crate::av::Hdr;
use crate::clip::Clip;

/// The light of white paper in HDR, in cd/m² (ITU-R BT.2408).
const PAPER_WHITE: f32 = 203.0;

/// The curves that have a tag. Every other tag is shown through BT.1886.
const CURVES: [(Trc, Transfer); 8] = [
    (Trc::BT709, Transfer::BT1886),
    (Trc::IEC61966_2_1, Transfer::Srgb),
    (Trc::SMPTE2084, Transfer::Pq),
    (Trc::ARIB_STD_B67, Transfer::Hlg),
    (Trc::Linear, Transfer::Linear),
    (Trc::GAMMA22, Transfer::Gamma(2.2)),
    (Trc::GAMMA28, Transfer::Gamma(2.8)),
    (Trc::SMPTE428, Transfer::Gamma(2.6)),
];

/// What a clip's [`Format`] does not say of its colour, and the tags that it came with.
#[derive(Clone)]
pub(crate) struct Colour {
    pub gamut: Gamut,
    /// The name of that gamut. It stays unspecified where the source left it so.
    pub primaries: Primaries,
    pub transfer: Trc,
    pub matrix: Space,
    pub chroma_site: Location,
    pub icc: Option<Vec<u8>>,
    pub hdr: Hdr,
}

fn curve_of_tag(tag: Trc) -> Transfer {
    CURVES.iter().find(|(own, _)| *own == tag).map_or(Transfer::BT1886, |(_, curve)| *curve)
}

fn tag_of_curve(curve: Transfer) -> Option<Trc> {
    // The cinema's tag also scales white, so a plain gamma of 2.6 is not that.
    CURVES.iter().find(|(tag, own)| *own == curve && *tag != Trc::SMPTE428).map(|(tag, _)| *tag)
}

fn is_hdr(curve: Transfer) -> bool {
    matches!(curve, Transfer::Pq | Transfer::Hlg)
}

fn is_log(curve: Transfer) -> bool {
    matches!(curve, Transfer::SLog3 | Transfer::VLog | Transfer::DLog)
}

impl Colour {
    /// What a picture is unless it says otherwise.
    pub fn srgb() -> Self {
        Self::tagged(Primaries::BT709, Trc::IEC61966_2_1)
    }

    /// RGB with these tags. Reserved ones count as missing.
    pub fn tagged(primaries: Primaries, transfer: Trc) -> Self {
        let primaries = if matches!(primaries, Primaries::Reserved | Primaries::Reserved0) {
            Primaries::Unspecified
        } else {
            primaries
        };
        let transfer = if matches!(transfer, Trc::Reserved | Trc::Reserved0) { Trc::Unspecified } else { transfer };
        // All HDR video is BT.2020 unless it says otherwise.
        let is_wide = primaries == Primaries::Unspecified && is_hdr(curve_of_tag(transfer));
        Self {
            gamut: if is_wide { Gamut::BT2020 } else { Gamut::of_tag(primaries) },
            primaries,
            transfer,
            matrix: Space::RGB,
            chroma_site: Location::Unspecified,
            icc: None,
            hdr: Hdr::default(),
        }
    }

    /// The curve that its tag names.
    pub fn curve(&self, depth: Depth) -> Transfer {
        if depth.is_float() { Transfer::Linear } else { curve_of_tag(self.transfer) }
    }

    pub fn set_gamut(&mut self, gamut: Gamut) {
        if gamut != self.gamut {
            (self.gamut, self.primaries) = (gamut, gamut.tag().unwrap_or(Primaries::Unspecified));
        }
    }

    /// Says that the code values are in this curve, whatever a tag or profile said.
    pub fn set_curve(&mut self, curve: Transfer) {
        let tagged = curve_of_tag(self.transfer);
        if tagged != curve {
            // No tag names a camera's log or an odd gamma. One for an ordinary display is the least wrong.
            let fallback = if is_hdr(tagged) || tagged == Transfer::Linear { Trc::Unspecified } else { self.transfer };
            self.transfer = tag_of_curve(curve).unwrap_or(fallback);
        }
        if !is_hdr(curve) {
            self.hdr = Hdr::default();
        } else if self.primaries == Primaries::Unspecified && self.gamut == Gamut::BT709 {
            self.gamut = Gamut::BT2020;
        }
        self.icc = None;
    }

    /// Takes up a [simple](Meaning::Simple) profile, or makes one that says the same.
    pub fn set_profile(&mut self, gamut: Gamut, curve: Transfer, icc: Option<Vec<u8>>) {
        self.set_gamut(gamut);
        self.set_curve(curve);
        if !is_hdr(curve) {
            self.icc = icc.or_else(|| profile::describing(Some(gamut), curve));
        }
    }

    /// The curve in which a picture shows code values that are summed in `own`. Ordinary video and sRGB are the same
    /// codes on the same screens, so they stand for each other.
    fn shown_curve(&self, own: Transfer) -> Transfer {
        let is_ordinary = self.icc.is_none() && [Transfer::BT1886, Transfer::Gamma(2.2)].contains(&own);
        if is_ordinary { Transfer::Srgb } else { own }
    }

    /// Its own profile, if that suits pixels of this layout.
    pub fn profile_for(&self, layout: Layout) -> Option<&Vec<u8>> {
        self.icc.as_ref().filter(|icc| profile::is_for_grey(icc) == Some(layout == Layout::Grey))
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

/// For an output that has no place for tags, and keeps the code values.
pub(crate) fn note_untagged(clip: &Clip, observer: &dyn Observer) {
    let curve = clip.format.transfer;
    if is_hdr(curve) || is_log(curve) || curve == Transfer::Linear && !clip.format.depth.is_float() {
        observer.say(format!(
            "the output holds {curve} code values with no tag to say so, and will look washed out; \
             .mp4 and .mov keep the tag, and .exr holds the light"
        ));
    } else if clip.colour.gamut.volume() > 1.1 * Gamut::BT709.volume() {
        observer.say("the output holds wide-gamut code values with no tag to say so; .mp4 and .mov keep the tag");
    }
}

/// What a PNG, JPEG or TIFF says of its colour.
#[derive(Clone, Default)]
pub(crate) struct PictureTags {
    pub icc: Option<Vec<u8>>,
    /// For HDR, which a profile can only approximate.
    pub cicp: Option<(Primaries, Trc)>,
}

impl PictureTags {
    /// For the code values of a clip that has been [delivered](deliver), as pixels of this `layout`.
    pub fn new(clip: &Clip, layout: Layout, observer: &dyn Observer) -> Self {
        let (Format { transfer, .. }, colour) = (clip.format, &clip.colour);
        let (gamut, shown) = ((layout != Layout::Grey).then_some(colour.gamut), colour.shown_curve(transfer));
        let cicp = colour.gamut.tag().zip(tag_of_curve(transfer)).filter(|_| is_hdr(transfer));
        let icc = if let Some(profile) = gamut.and_then(|gamut| hdr_profile::new(transfer, gamut)) {
            observer.say(format!(
                "the output holds {transfer} code values, with a colour profile for ordinary displays; \
                 .mp4 and .mov keep the HDR, and .exr holds the light"
            ));
            profile::encode(&profile)
        } else if is_hdr(transfer) || is_log(transfer) {
            note_untagged(clip, observer);
            None
        } else {
            let is_srgb = shown == Transfer::Srgb && gamut.is_none_or(|gamut| gamut == Gamut::BT709);
            colour.profile_for(layout).cloned().or_else(|| profile::describing(gamut, shown).filter(|_| !is_srgb))
        };
        Self { icc, cicp }
    }
}
