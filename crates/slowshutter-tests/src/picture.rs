use half::f16;
use wgpu::TextureFormat as Format;

/// RGBA values as a texture stores them: codes scaled to 0..=1, or floats.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// Row after row from the top.
    pub pixels: Vec<[f32; 4]>,
}

/// The sRGB curve, from code value to light.
pub fn decode_srgb(code: f64) -> f64 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

/// The sRGB curve, from light to code value.
pub fn encode_srgb(light: f64) -> f64 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

impl Picture {
    /// A picture with `pixel(x, y)` at each place.
    pub fn from_fn(size: [u32; 2], mut pixel: impl FnMut(u32, u32) -> [f32; 4]) -> Self {
        Self { size, pixels: (0..size[0] * size[1]).map(|n| pixel(n % size[0], n / size[0])).collect() }
    }

    /// One opaque grey.
    pub fn grey(size: [u32; 2], value: f32) -> Self {
        Self::from_fn(size, |_, _| [value, value, value, 1.0])
    }

    /// Values from 0 to 1 that depend only on `seed`.
    pub fn noise(size: [u32; 2], seed: u32) -> Self {
        let mut state = u64::from(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut next = |_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 40) as f32 / (1 << 24) as f32
        };
        Self::from_fn(size, |_, _| std::array::from_fn(&mut next))
    }

    /// The pixel at a place.
    pub fn at(&self, x: u32, y: u32) -> [f32; 4] {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    /// The largest difference from `other` in any sample. A NaN in either gives NaN.
    pub fn distance(&self, other: &Self) -> f32 {
        assert_eq!(self.size, other.size);
        let samples = self.pixels.as_flattened().iter().zip(other.pixels.as_flattened());
        samples.map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap_or_default()
    }

    /// The peak signal-to-noise ratio of its colour against `truth`, in dB, with a peak of 1.
    pub fn psnr(&self, truth: &Self) -> f64 {
        let pixels = self.pixels.iter().zip(&truth.pixels);
        let squares: f64 = pixels.flat_map(|(a, b)| [0, 1, 2].map(|n| f64::from(a[n] - b[n]).powi(2))).sum();
        10.0 * (3.0 * self.pixels.len() as f64 / squares).log10()
    }

    /// The picture after rounding to `format`.
    pub fn rounded(&self, format: Format) -> Self {
        Self::from_bytes(self.size, format, &self.to_bytes(format))
    }

    /// The texels of `format`.
    pub fn to_bytes(&self, format: Format) -> Vec<u8> {
        let code = |value: f32, top: f32| (value.clamp(0.0, 1.0) * top).round() as u32;
        let mut bytes = Vec::new();
        for &[r, g, b, a] in &self.pixels {
            let channels = &[r, g, b, a][..format.components().into()];
            match format.remove_srgb_suffix() {
                Format::R8Unorm | Format::Rgba8Unorm => bytes.extend(channels.iter().map(|&v| code(v, 255.0) as u8)),
                Format::Bgra8Unorm => bytes.extend([b, g, r, a].map(|v| code(v, 255.0) as u8)),
                Format::Rgb10a2Unorm => {
                    let [r, g, b] = [r, g, b].map(|v| code(v, 1023.0));
                    bytes.extend((r | g << 10 | b << 20 | code(a, 3.0) << 30).to_le_bytes());
                }
                Format::Rg16Float | Format::Rgba16Float => {
                    bytes.extend(channels.iter().flat_map(|&v| f16::from_f32(v).to_le_bytes()));
                }
                Format::R32Float | Format::Rg32Float | Format::Rgba32Float => {
                    bytes.extend(bytemuck::cast_slice(channels))
                }
                _ => panic!("no test writes {format:?}"),
            }
        }
        bytes
    }

    /// The picture in the texels of `format`.
    pub fn from_bytes(size: [u32; 2], format: Format, bytes: &[u8]) -> Self {
        let texel = |t: &[u8]| match format.remove_srgb_suffix() {
            Format::Rgba8Unorm => [0, 1, 2, 3].map(|n| f32::from(t[n]) / 255.0),
            Format::Bgra8Unorm => [2, 1, 0, 3].map(|n| f32::from(t[n]) / 255.0),
            Format::Rgb10a2Unorm => {
                let word: u32 = bytemuck::pod_read_unaligned(t);
                [(0, 1023), (10, 1023), (20, 1023), (30, 3)]
                    .map(|(shift, top)| (word >> shift & top) as f32 / top as f32)
            }
            Format::Rgba16Float => [0, 2, 4, 6].map(|n| f16::from_le_bytes([t[n], t[n + 1]]).to_f32()),
            Format::Rgba32Float => bytemuck::pod_read_unaligned(t),
            _ => panic!("no test reads {format:?}"),
        };
        Self { size, pixels: bytes.chunks(bytes.len() / (size[0] * size[1]) as usize).map(texel).collect() }
    }
}

/// The share of the time for which a bar covers `x`, while its middle moves evenly over `path`.
pub fn streak(x: f32, width: f32, path: std::ops::Range<f32>) -> f32 {
    ((x + width / 2.0).min(path.end) - (x - width / 2.0).max(path.start)).max(0.0) / (path.end - path.start)
}
