//! The `image` crate's buffers as frames: integers are sRGB, floats are linear, and alpha is straight.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use image::{ColorType, DynamicImage, ImageBuffer, Pixel};

use crate::{Alpha, Depth, Error, Format, Frame, FrameMut, Layout, Transfer};

fn format(channels: u8, sample_bytes: usize) -> Format {
    let float = sample_bytes > 2;
    Format {
        layout: if channels < 3 { Layout::Grey } else { Layout::Rgb },
        depth: if sample_bytes == 4 { Depth::Float } else { Depth::Bits(8 * sample_bytes as u8) },
        alpha: if channels.is_multiple_of(2) { Alpha::Straight } else { Alpha::None },
        transfer: if float { Transfer::Linear } else { Transfer::Srgb },
    }
}

/// Sample types that a frame can have.
pub trait Sample: Pod {}
impl Sample for u8 {}
impl Sample for u16 {}
impl Sample for f32 {}

impl<'a, P, C> TryFrom<&'a ImageBuffer<P, C>> for Frame<'a>
where
    P: Pixel<Subpixel: Sample>,
    C: Deref<Target = [P::Subpixel]>,
{
    type Error = Error;

    fn try_from(image: &'a ImageBuffer<P, C>) -> Result<Self, Error> {
        let format = format(P::CHANNEL_COUNT, size_of::<P::Subpixel>());
        Self::packed(image.width() as usize, image.height() as usize, format, bytemuck::cast_slice(image))
    }
}

impl<'a, P, C> TryFrom<&'a mut ImageBuffer<P, C>> for FrameMut<'a>
where
    P: Pixel<Subpixel: Sample>,
    C: DerefMut<Target = [P::Subpixel]>,
{
    type Error = Error;

    fn try_from(image: &'a mut ImageBuffer<P, C>) -> Result<Self, Error> {
        let format = format(P::CHANNEL_COUNT, size_of::<P::Subpixel>());
        Self::packed(image.width() as usize, image.height() as usize, format, bytemuck::cast_slice_mut(image))
    }
}

impl From<ColorType> for Format {
    fn from(colour: ColorType) -> Self {
        format(colour.channel_count(), (colour.bytes_per_pixel() / colour.channel_count()).into())
    }
}

impl<'a> TryFrom<&'a DynamicImage> for Frame<'a> {
    type Error = Error;

    fn try_from(image: &'a DynamicImage) -> Result<Self, Error> {
        Self::packed(image.width() as usize, image.height() as usize, image.color().into(), image.as_bytes())
    }
}
