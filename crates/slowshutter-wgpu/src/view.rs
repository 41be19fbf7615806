use std::fmt;

use slowshutter_model::{Light, check_size};
use wgpu::{TextureFormat as Format, TextureSampleType, TextureUsages};

use crate::{Error, Role, SharpZone};

/// A rectangle of a texture, in pixels from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    /// The left edge.
    pub x: u32,
    /// The top edge.
    pub y: u32,
    /// The width.
    pub width: u32,
    /// The height.
    pub height: u32,
}

impl fmt::Display for Viewport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} at {},{}", self.width, self.height, self.x, self.y)
    }
}

/// How the numbers in a texture stand for light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// In proportion.
    Linear,
    /// By the sRGB curve.
    Srgb,
}

/// A texture view, and what wgpu cannot tell us about it. A plain `&wgpu::TextureView` converts into one.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub(crate) raw: wgpu::TextureView,
    pub(crate) format: Format,
    pub(crate) premultiplied: bool,
    mip_level: u32,
    viewport: Option<Viewport>,
    transfer: Option<Transfer>,
}

impl From<&wgpu::TextureView> for View {
    fn from(view: &wgpu::TextureView) -> Self {
        let format = view.texture().format();
        Self { raw: view.clone(), format, premultiplied: false, mip_level: 0, viewport: None, transfer: None }
    }
}

impl From<&View> for View {
    fn from(view: &View) -> Self {
        view.clone()
    }
}

impl View {
    /// Uses only this rectangle. The rest of a target is left as it is.
    pub fn with_viewport(self, viewport: Viewport) -> Self {
        Self { viewport: Some(viewport), ..self }
    }

    /// Says that the view was created with another format than its texture's, as an sRGB view of a web canvas is.
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Says that the view is of a smaller mip level.
    pub fn with_mip_level(self, mip_level: u32) -> Self {
        Self { mip_level, ..self }
    }

    /// Says what the numbers mean. Otherwise float formats are linear, and the others sRGB. An `…Srgb` format is
    /// always sRGB.
    pub fn with_transfer(self, transfer: Transfer) -> Self {
        Self { transfer: Some(transfer), ..self }
    }

    /// Says that a source's colour is already multiplied by its alpha, as it is after alpha blending onto a
    /// transparent clear colour. Otherwise alpha is straight. The result is of the same kind as the source.
    pub fn premultiplied(self) -> Self {
        Self { premultiplied: true, ..self }
    }

    /// A view of a new texture that passes draw into and read back.
    pub(crate) fn scratch(device: &wgpu::Device, label: &str, [width, height]: [u32; 2], format: Format) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        Self::from(&texture.create_view(&Default::default()))
    }

    fn whole(&self) -> Viewport {
        let size = self.raw.texture().size().mip_level_size(self.mip_level, wgpu::TextureDimension::D2);
        Viewport { x: 0, y: 0, width: size.width, height: size.height }
    }

    pub(crate) fn viewport(&self) -> Viewport {
        self.viewport.unwrap_or_else(|| self.whole())
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        let Viewport { width, height, .. } = self.viewport();
        [width, height]
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.viewport() == self.whole()
    }

    pub(crate) fn shares_texture_with(&self, other: &Self) -> bool {
        self.raw.texture() == other.raw.texture()
    }

    pub(crate) fn is_float(&self) -> bool {
        matches!(self.format, Format::Rgba16Float | Format::Rgba32Float | Format::Rg11b10Ufloat)
    }

    fn stored(&self) -> Transfer {
        match self.transfer {
            _ if self.format.is_srgb() => Transfer::Srgb,
            Some(transfer) => transfer,
            None if self.is_float() => Transfer::Linear,
            None => Transfer::Srgb,
        }
    }

    /// What a shader reads from it and writes to it: the hardware converts `…Srgb` formats on the way.
    pub(crate) fn in_shader(&self) -> Transfer {
        if self.format.is_srgb() { Transfer::Linear } else { self.stored() }
    }

    /// What is summed when this is the source.
    pub(crate) fn summed_as(&self, light: Light) -> Transfer {
        match light {
            Light::Linear => Transfer::Linear,
            Light::Encoded => self.stored(),
        }
    }

    fn format_suits(&self, role: Role) -> bool {
        let sampled = self.format.sample_type(Some(wgpu::TextureAspect::DepthOnly), None);
        let float = matches!(sampled, Some(TextureSampleType::Float { .. }));
        let suits = match role {
            Role::Source | Role::Target => {
                let plain = self.format.remove_srgb_suffix();
                self.is_float() || matches!(plain, Format::Rgba8Unorm | Format::Bgra8Unorm | Format::Rgb10a2Unorm)
            }
            Role::Mask => float,
            Role::Velocity => float && self.format.components() >= 2,
            Role::Depth => float || self.format.has_depth_aspect(),
        };
        suits && self.format.remove_srgb_suffix() == self.raw.texture().format().remove_srgb_suffix()
    }

    /// Refuses whatever wgpu would refuse of a view in this role.
    pub(crate) fn check(&self, role: Role) -> Result<(), Error> {
        let texture = self.raw.texture();
        let flat = texture.dimension() == wgpu::TextureDimension::D2 && texture.depth_or_array_layers() == 1;
        if !flat || self.mip_level >= texture.mip_level_count() {
            return Err(Error::Shape(role));
        }
        if !self.format_suits(role) {
            return Err(Error::Format { role, format: self.format });
        }
        if texture.sample_count() > 1 && !matches!(role, Role::Velocity | Role::Depth) {
            return Err(Error::Multisampled(role));
        }
        let needed =
            if role == Role::Target { TextureUsages::RENDER_ATTACHMENT } else { TextureUsages::TEXTURE_BINDING };
        if !texture.usage().contains(needed) {
            return Err(Error::Usage { role, needed });
        }
        let (viewport, whole) = (self.viewport(), self.whole());
        check_size(viewport.width as usize, viewport.height as usize)?;
        if viewport.x.saturating_add(viewport.width) > whole.width
            || viewport.y.saturating_add(viewport.height) > whole.height
        {
            return Err(Error::Viewport { role, viewport, size: [whole.width, whole.height] });
        }
        Ok(())
    }

    /// As [`Self::check`], for a view that must be the size of the picture.
    pub(crate) fn check_sized(&self, role: Role, expected: [u32; 2]) -> Result<(), Error> {
        self.check(role)?;
        if self.size() == expected { Ok(()) } else { Err(Error::Mismatch { role, size: self.size(), expected }) }
    }

    pub(crate) fn check_apart(&self, role: Role, target: &Self) -> Result<(), Error> {
        if self.shares_texture_with(target) { Err(Error::Aliased(role)) } else { Ok(()) }
    }
}

/// Checks the views of an effect. Its source may share the target's texture only by being the very same pixels.
pub(crate) fn check_effect(source: &View, sharp: &SharpZone, target: &View) -> Result<(), Error> {
    source.check(Role::Source)?;
    target.check_sized(Role::Target, source.size())?;
    sharp.check(target)?;
    let place = |view: &View| (view.viewport(), view.mip_level);
    if place(source) == place(target) { Ok(()) } else { source.check_apart(Role::Source, target) }
}
