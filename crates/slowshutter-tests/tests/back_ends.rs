//! One table of cases, run on the CPU library and on wgpu. They agree within one code at each of 600 frames.

use std::time::Duration;

use slowshutter::{
    Alpha, Amount, Blur, BlurSettings, Curve, Depth, Format, Frame, FrameRate, Light, Mask, Plan, Radial, SharpZone,
    TrailAlpha, TrailBlend, TrailSettings,
};
use slowshutter_tests::{Gpu, Picture};
use slowshutter_wgpu::{self as on_gpu, Accumulator, View};
use wgpu::TextureFormat::{self, *};

const SIZE: [u32; 2] = [12, 6];
const FRAMES: u32 = 600;

#[derive(Clone, Copy, Debug)]
enum Zone {
    None,
    Radial,
    Mask([u32; 2]),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    format: TextureFormat,
    alpha: Alpha,
    zone: Zone,
    settings: TrailSettings,
    /// The milliseconds between frames, over and over.
    pace: &'static [u64],
}

fn cases() -> Vec<Case> {
    let look = TrailSettings::default();
    let amount = |amount| TrailSettings { amount: Amount::new(amount).unwrap(), ..look };
    let encoded = TrailSettings { light: Light::Encoded, ..look };
    let lighten = TrailSettings { blend: TrailBlend::Lighten, ..amount(0.97) };
    let overlay = TrailSettings { alpha: TrailAlpha::Blend, ..look };
    let plain = Case { format: Rgba8UnormSrgb, alpha: Alpha::Straight, zone: Zone::None, settings: look, pace: &[16] };
    let uneven = &[4, 33, 0, 16, 100, 1];
    vec![
        plain,
        Case { settings: amount(0.99), pace: &[4], ..plain },
        Case { format: Bgra8Unorm, settings: amount(0.5), pace: uneven, ..plain },
        Case { format: Bgra8UnormSrgb, settings: encoded, ..plain },
        Case { format: Rgb10a2Unorm, pace: uneven, ..plain },
        Case { format: Rgba16Float, pace: uneven, ..plain },
        Case { zone: Zone::Radial, pace: uneven, ..plain },
        Case { format: Rgba8Unorm, zone: Zone::Mask(SIZE), settings: encoded, ..plain },
        Case { zone: Zone::Mask([5, 4]), pace: uneven, ..plain },
        Case { settings: lighten, zone: Zone::Radial, ..plain },
        Case { format: Rgba16Float, settings: lighten, ..plain },
        Case { settings: overlay, ..plain },
        Case { settings: TrailSettings { blend: TrailBlend::Lighten, ..overlay }, ..plain },
        Case { format: Rgba16Float, alpha: Alpha::Premultiplied, settings: overlay, ..plain },
    ]
}

impl Case {
    /// Noise that changes now and then, with a bar that crosses it. Floats also get highlights and bad samples.
    fn frame(&self, number: u32) -> Picture {
        let noise = Picture::noise(SIZE, number / 45);
        let picture = Picture::from_fn(SIZE, |x, y| match (self.format, noise.at(x, y)) {
            _ if x == number / 2 % SIZE[0] => [1.0, 0.8, 0.0, 1.0],
            (Rgba16Float, [_, g, b, a]) if number % 7 == 3 && x == y => [f32::NAN, g, b * 40.0, a],
            (_, [r, g, b, a]) => [r, g, b, 0.1 + 0.9 * a],
        });
        picture.rounded(self.format)
    }

    /// The CPU's format, and the texture format that has the same bytes. Packed 10-bit and half floats are widened.
    fn cpu_format(&self) -> (Format, TextureFormat) {
        let (format, texels) = match self.format.remove_srgb_suffix() {
            Rgba8Unorm => (Format::RGBA8, Rgba8Unorm),
            Bgra8Unorm => (Format::BGRA8, Bgra8Unorm),
            Rgb10a2Unorm => (Format { depth: Depth::Float, ..Format::RGBA8 }, Rgba32Float),
            _ => (Format::RGBA_FLOAT, Rgba32Float),
        };
        (Format { alpha: self.alpha, ..format }, texels)
    }

    fn on_cpu<T>(&self, picture: &Picture, work: impl FnOnce(&Frame) -> T) -> T {
        let (format, texels) = self.cpu_format();
        work(&Frame::packed(SIZE[0] as usize, SIZE[1] as usize, format, &picture.to_bytes(texels)).unwrap())
    }

    fn read_cpu(&self, frame: &Frame) -> Picture {
        let rows: Vec<_> = (0..frame.height()).map(|y| frame.row(0, y)).collect();
        Picture::from_bytes(SIZE, self.cpu_format().1, &rows.concat()).rounded(self.format)
    }

    fn on_gpu(&self, gpu: &Gpu, picture: &Picture) -> View {
        let view = View::from(&gpu.upload(picture, self.format));
        if self.alpha == Alpha::Premultiplied { view.premultiplied() } else { view }
    }

    fn zones(&self, gpu: &Gpu) -> (SharpZone, on_gpu::SharpZone) {
        match self.zone {
            Zone::None => Default::default(),
            Zone::Radial => (SharpZone::Radial(Radial::default()), on_gpu::SharpZone::Radial(Radial::default())),
            Zone::Mask(size) => {
                let image = Picture::noise(size, 99).rounded(Rgba8Unorm);
                let mask = Mask::new(size[0] as usize, size[1] as usize, image.pixels.iter().map(|pixel| pixel[0]));
                (SharpZone::Mask(mask.unwrap()), on_gpu::SharpZone::Mask((&gpu.upload(&image, R8Unorm)).into()))
            }
        }
    }

    fn assert_agree(&self, cpu: &Picture, gpu: &Picture, number: u32) {
        for (n, (cpu, gpu)) in cpu.pixels.as_flattened().iter().zip(gpu.pixels.as_flattened()).enumerate() {
            let code = match self.format {
                Rgba16Float => cpu.abs().max(1e-4) / 1024.0,
                Rgb10a2Unorm if n % 4 == 3 => 1.0 / 3.0,
                Rgb10a2Unorm => 1.0 / 1023.0,
                _ => 1.0 / 255.0,
            };
            assert!((cpu - gpu).abs() <= code * 1.001, "frame {number}: {cpu} on the CPU, {gpu} on the GPU, {self:?}");
        }
    }
}

fn trails_agree(gpu: &Gpu) {
    for case in cases() {
        let (cpu_zone, gpu_zone) = case.zones(gpu);
        let mut on_cpu = slowshutter::Trail::new(case.settings).with_sharp(cpu_zone);
        let mut on_gpu = on_gpu::Trail::new(&gpu.context, case.settings);
        on_gpu.sharp = gpu_zone;
        let (target, mut time) = (gpu.texture(SIZE, case.format), Duration::ZERO);
        for (number, &millis) in (0..FRAMES).zip(case.pace.iter().cycle()) {
            let (picture, elapsed) = (case.frame(number), Duration::from_millis(millis));
            time += elapsed;
            let expected = case.on_cpu(&picture, |frame| case.read_cpu(&on_cpu.push(frame, time.into()).unwrap()));
            gpu.run(|encoder| on_gpu.record(encoder, case.on_gpu(gpu, &picture), &target, elapsed)).unwrap();
            case.assert_agree(&expected, &gpu.download(&target), number);
        }
    }
}

#[test]
fn trails_agree_on_vulkan() {
    trails_agree(&Gpu::webgpu());
}

#[test]
fn trails_agree_on_gl() {
    trails_agree(&Gpu::webgl2());
}

/// 600 frames at 144 fps become 25 at 6 fps.
#[test]
fn exposures_agree() {
    let (gpu, rate) = (Gpu::webgpu(), FrameRate::new(144, 1).unwrap());
    let is_summed = |case: &Case| case.settings.blend == TrailBlend::Mix && case.format != Rgba16Float;
    for case in cases().into_iter().filter(is_summed) {
        let (fps, light) = (FrameRate::new(6, 1).ok(), case.settings.light);
        let settings = BlurSettings {
            fps,
            light,
            curve: Curve::Triangle,
            motion: slowshutter::Motion::None,
            cuts: slowshutter::Cuts::Ignore,
            ..Default::default()
        };
        let (cpu_zone, gpu_zone) = case.zones(&gpu);
        let (mut on_cpu, plan) = (Blur::new(settings.clone()).with_sharp(cpu_zone), Plan::new(&settings, rate));
        let mut expected = Vec::new();
        for number in 0..FRAMES {
            case.on_cpu(&case.frame(number), |frame| on_cpu.push(frame, rate.span(number.into()))).unwrap();
            expected.extend(std::iter::from_fn(|| on_cpu.pull().map(|(frame, _)| case.read_cpu(&frame))));
        }
        assert!(expected.len() >= 24);

        let (mut on_gpu, target) = (Accumulator::new(&gpu.context).with_light(light), gpu.texture(SIZE, case.format));
        for (exposure, expected) in (0..).map(|n| plan.exposure(plan.rate().span(n))).zip(&expected) {
            let lit = exposure.lit.start.ticks(rate) - 1..=exposure.lit.end.ticks(rate);
            let upload = |number: i64| case.on_gpu(&gpu, &case.frame(number as u32));
            let centre = lit.clone().find(|number| rate.span(*number).contains(exposure.instant)).unwrap();
            on_gpu.clear();
            gpu.run(|encoder| {
                lit.for_each(|n| on_gpu.add(encoder, upload(n), exposure.streak(rate.span(n))).unwrap());
                on_gpu.resolve_with_sharp(encoder, upload(centre), &gpu_zone, &target).unwrap();
            });
            case.assert_agree(expected, &gpu.download(&target), centre as u32);
        }
    }
}
