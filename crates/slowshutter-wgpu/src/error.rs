use std::fmt;

use slowshutter_model::{SettingError, SizeError};

use crate::Viewport;

/// Why a pass was refused. Nothing has been recorded, and the effect's state is as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A view or viewport is empty or too large.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// A value is out of range.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// A view's format cannot play its role.
    #[error("the {role} cannot be {format:?}: use {}", role.formats())]
    Format {
        /// Which view.
        role: Role,
        /// Its format.
        format: wgpu::TextureFormat,
    },
    /// A view's texture lacks a usage.
    #[error("the {role}'s texture must be created with {needed:?}")]
    Usage {
        /// Which view.
        role: Role,
        /// The usage to add.
        needed: wgpu::TextureUsages,
    },
    /// A view's texture is not a single 2D image, or lacks the mip level named.
    #[error("the {0} must be one level of a 2D texture with one layer")]
    Shape(Role),
    /// A view's texture is multisampled.
    #[error("the {0} is multisampled: resolve it first")]
    Multisampled(Role),
    /// A viewport reaches outside its view.
    #[error("the {role}'s viewport, {viewport}, does not fit in its {}x{} texture", size[0], size[1])]
    Viewport {
        /// Which view.
        role: Role,
        /// The viewport asked for.
        viewport: Viewport,
        /// The view's width and height.
        size: [u32; 2],
    },
    /// A view is not the size of the picture.
    #[error("the {role} is {}x{}, but the picture is {}x{}", size[0], size[1], expected[0], expected[1])]
    Mismatch {
        /// Which view.
        role: Role,
        /// Its width and height.
        size: [u32; 2],
        /// The picture's.
        expected: [u32; 2],
    },
    /// A view that is read while the target is written shares its texture.
    #[error("the {0} and the target must be different textures")]
    Aliased(Role),
    /// The parts of a [`Motion`](crate::Motion) do not go together.
    #[error("cannot work out the motion: {0}")]
    Motion(&'static str),
    /// An accumulator was resolved with nothing in it.
    #[error("there is nothing to resolve: add a frame first")]
    Empty,
    /// The GPU cannot take a median.
    #[error("a median needs every frame at once: use mean or lighten on the GPU")]
    Median,
}

/// What a view is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The frame that is read.
    Source,
    /// Where the result is drawn.
    Target,
    /// The sharp zone's image.
    Mask,
    /// The velocity buffer.
    Velocity,
    /// The depth buffer.
    Depth,
}

impl Role {
    fn formats(self) -> &'static str {
        match self {
            Self::Source | Self::Target => "an 8-bit RGBA or BGRA, 10-bit or float colour format",
            Self::Mask => "a normalised or float colour format",
            Self::Velocity => "a signed or float format with two channels or more",
            Self::Depth => "a depth or float format",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Source => "source",
            Self::Target => "target",
            Self::Mask => "mask",
            Self::Velocity => "velocity buffer",
            Self::Depth => "depth buffer",
        })
    }
}
