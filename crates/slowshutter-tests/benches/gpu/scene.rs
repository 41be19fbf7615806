//! The frames that are timed. They are drawn on the GPU, and hold the same work for each pixel at any size.

use slowshutter_tests::{Entry, Gpu, Pass};
use slowshutter_wgpu::SharpZone;
use wgpu::TextureFormat::{self, R8Unorm, R32Float, Rg16Float, Rgb10a2Unorm, Rgba8UnormSrgb, Rgba16Float, Rgba32Float};
use wgpu::TextureView;

/// What every effect is timed on.
#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub size: [u32; 2],
    format: TextureFormat,
    zone: Zone,
}

#[derive(Clone, Copy)]
enum Zone {
    None,
    Radial,
    Mask,
}

impl Case {
    const BASE: Self = Self { name: "1080p, 8-bit sRGB", size: [1920, 1080], format: Rgba8UnormSrgb, zone: Zone::None };

    /// The base, and then one change to it at a time.
    pub const ALL: [Self; 9] = [
        Self::BASE,
        Self { name: "360p", size: [640, 360], ..Self::BASE },
        Self { name: "4K", size: [3840, 2160], ..Self::BASE },
        Self { name: "1919x1079", size: [1919, 1079], ..Self::BASE },
        Self { name: "10-bit", format: Rgb10a2Unorm, ..Self::BASE },
        Self { name: "16-bit float", format: Rgba16Float, ..Self::BASE },
        Self { name: "32-bit float", format: Rgba32Float, ..Self::BASE },
        Self { name: "radial zone", zone: Zone::Radial, ..Self::BASE },
        Self { name: "mask", zone: Zone::Mask, ..Self::BASE },
    ];

    /// The base, for a row that changes one of an effect's own settings.
    pub fn named(name: &'static str) -> Self {
        Self { name, ..Self::BASE }
    }
}

/// A case's textures.
pub struct Scene {
    pub source: TextureView,
    pub target: TextureView,
    pub sharp: SharpZone,
    mask: Option<TextureView>,
}

fn drawn(gpu: &Gpu, size: [u32; 2], format: TextureFormat, body: &str) -> TextureView {
    let (view, blank) = (gpu.texture(size, format), gpu.texture([1, 1], R8Unorm));
    gpu.run(|encoder| Pass::new(gpu, body, &[&blank], &[&view], Entry::REPLACE).record(encoder));
    view
}

impl Scene {
    pub fn new(gpu: &Gpu, Case { size, format, zone, .. }: Case) -> Self {
        let pattern = "return Out(vec4f(fract(place.x * vec3f(0.11, 0.07, 0.03) + place.y * 0.05), 1.0));";
        let mask = matches!(zone, Zone::Mask).then(|| drawn(gpu, size, R8Unorm, pattern));
        let sharp = match (zone, &mask) {
            (Zone::Radial, _) => SharpZone::Radial(Default::default()),
            (_, Some(mask)) => SharpZone::Mask(mask.into()),
            _ => SharpZone::None,
        };
        Self { source: drawn(gpu, size, format, pattern), target: gpu.texture(size, format), sharp, mask }
    }

    /// The source, the mask if there is one, and `more`.
    pub fn inputs<'a>(&'a self, more: &[&'a TextureView]) -> Vec<&'a TextureView> {
        [&self.source].into_iter().chain(&self.mask).chain(more.iter().copied()).collect()
    }
}

/// Reversed depth, and velocity in pixels. Discs cover a tenth of a wall, and each moves 40 pixels in a direction of
/// its own. The camera adds `pan` pixels to everything.
pub fn depth_and_velocity(gpu: &Gpu, size: [u32; 2], pan: f32) -> [TextureView; 2] {
    let discs = "let cell = floor(place.xy / vec2f(320.0, 360.0));
        let disc = f32(distance(place.xy, (cell + 0.5) * vec2f(320.0, 360.0)) < 60.0);
        let angle = cell.x + 2.0 * cell.y;";
    let velocity = format!("vec4f(disc * 40.0 * vec2f(cos(angle), sin(angle)) + vec2f({pan:?}, 0.0), 0.0, 0.0)");
    [(R32Float, "vec4f(0.25 + 0.25 * disc)"), (Rg16Float, &velocity)]
        .map(|(format, value)| drawn(gpu, size, format, &format!("{discs} return Out({value});")))
}
