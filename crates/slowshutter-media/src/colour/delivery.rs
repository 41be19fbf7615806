//! What becomes of a clip's colour in an output: it is described there, or else the pixels are converted.

use slowshutter::{Format, Transfer};

use super::{Gamut, PAPER_WHITE, is_hdr, is_log, tag_of_curve};
use crate::clip::Clip;

/// The scene light of HLG's reference white, a signal of 75% (ITU-R BT.2408).
const HLG_WHITE: f32 = 0.264_962_6;

/// How much an output can say of its colour.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    /// Video: one of a few gamuts and curves.
    Tags,
    /// PNG, JPEG and TIFF: any gamut and any curve.
    Profile,
    /// EXR: linear light in any gamut.
    Chromaticities,
    /// GIF: it is always sRGB.
    Srgb,
    /// Y4M: nothing, so the program that reads it is told the video's tags by the user.
    Nothing,
}

/// The way from a clip's frames to an output's.
#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    /// The clip's frames, with the curve that they are read through.
    pub from: Format,
    /// The curve that they are written through. Where the two are one and there is no matrix, code values stay.
    pub to: Transfer,
    pub matrix: Option<[[f32; 3]; 3]>,
}

/// The clip with the colour and the curve that it has in the output, and the way there.
pub(crate) fn deliver(clip: &Clip, holds: Holds) -> (Clip, Conversion) {
    let (own, colour, is_float) = (clip.format.transfer, &clip.colour, clip.format.depth.is_float());
    let (shown, mut delivered) = (colour.shown_curve(own), clip.clone());
    let kept = Conversion { from: clip.format, to: own, matrix: None };
    if holds == Holds::Chromaticities {
        let white = match own {
            Transfer::Pq => PAPER_WHITE / 10_000.0,
            Transfer::Hlg => HLG_WHITE,
            _ => 1.0,
        };
        let scale = [0, 1, 2].map(|row| [0, 1, 2].map(|column| f32::from(row == column) / white));
        let from = Format { transfer: shown, ..clip.format };
        let to_light = Conversion { from, to: Transfer::Linear, matrix: (white != 1.0).then_some(scale) };
        return (delivered, if is_float { kept } else { to_light });
    }
    let (has_profile, has_tag) = (colour.icc.is_some(), colour.gamut.tag().is_some());
    let is_srgb = colour.gamut == Gamut::BT709;
    let keeps_gamut = match holds {
        Holds::Profile => has_tag || !is_float,
        Holds::Tags => has_tag,
        // A GIF's tone map converts HDR.
        Holds::Srgb => is_srgb || is_hdr(own),
        _ => is_srgb || is_hdr(own) || has_tag && clip.numbers.is_none(),
    };
    let keeps_curve = is_hdr(own)
        || !is_float
            && match holds {
                Holds::Profile => true,
                Holds::Tags => !has_profile || tag_of_curve(own).is_some(),
                Holds::Srgb => shown == Transfer::Srgb || is_log(own),
                _ => !has_profile || own == Transfer::Srgb,
            };
    if keeps_gamut && keeps_curve {
        return (delivered, kept);
    }
    let to = if is_hdr(own) { own } else { Transfer::Srgb };
    let gamut = match keeps_gamut {
        true => colour.gamut,
        false if is_hdr(own) => Gamut::BT2020,
        false => Gamut::BT709,
    };
    delivered.format.transfer = to;
    delivered.colour.set_gamut(gamut);
    delivered.colour.set_curve(to);
    let from = Format { transfer: if is_float { own } else { shown }, ..clip.format };
    (delivered, Conversion { from, to, matrix: colour.gamut.matrix_to(gamut) })
}
