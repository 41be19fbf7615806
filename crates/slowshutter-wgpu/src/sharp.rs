use slowshutter_model::Radial;

use crate::draw::Draw;
use crate::{Error, Role, Transfer, View};

/// The part of the picture that stays clear.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SharpZone {
    /// None of it.
    #[default]
    None,
    /// A round zone.
    Radial(Radial),
    /// An image, scaled to the picture. The code value of its first channel is the sharpness: white is sharp.
    Mask(View),
}

impl SharpZone {
    pub(crate) fn check(&self, target: &View) -> Result<(), Error> {
        let Self::Mask(mask) = self else { return Ok(()) };
        mask.check(Role::Mask)?;
        mask.check_apart(Role::Mask, target)
    }

    /// Declares `sharpness(pixel)` for a picture of `size`.
    pub(crate) fn declare<'a>(&'a self, draw: Draw<'a>, size: [u32; 2]) -> Draw<'a> {
        let draw = draw.constant("HAS_SHARP_ZONE", *self != Self::None);
        match self {
            Self::None => draw.code("fn sharpness(pixel: vec2i) -> f32 { return 0.0; }\n"),
            Self::Radial(radial) => draw
                .uniform("sharp_centre", radial.centre())
                .uniform("sharp_radius", [radial.radius()])
                .uniform("sharp_strength", [radial.strength()])
                .uniform("sharp_exponent", [radial.exponent()])
                .code(include_str!("shaders/sharp_radial.wgsl")),
            Self::Mask(mask) => draw
                .texture("mask", mask)
                .conversion(
                    "FROM_MASK",
                    if mask.format.is_srgb() { Transfer::Linear } else { Transfer::Srgb },
                    Transfer::Srgb,
                )
                .constant("MASK_IS_SCALED", mask.size() != size)
                .code(include_str!("shaders/sharp_mask.wgsl")),
        }
    }
}
