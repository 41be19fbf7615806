//! Times every wgpu pass beside a peer and a plain copy of the same bytes, and prints Markdown.

mod scene;

use std::time::Duration;

use slowshutter_tests::{Cost, Entry, Gpu, Pass, Timer};
use slowshutter_wgpu::model::{Curve, Quality, StillBlend, TrailAlpha, TrailBlend, TrailSettings, VelocitySettings};
use slowshutter_wgpu::{Accumulator, DepthKind, Motion, SharpZone, Trail, Velocity, VelocityBlur, VelocityUnit};
use wgpu::TextureFormat::{Rgba32Float, Rgba32Uint};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, ColorWrites, CommandEncoder, Features};

use scene::{Case, Scene};

const FRAME: Duration = Duration::from_millis(16);

type Record<'a> = &'a mut dyn FnMut(&mut CommandEncoder);

/// Prints a row for `ours`, which takes in `frames` frames, beside a peer and a copy.
fn row<'a>(gpu: &Gpu, case: Case, frames: usize, ours: Record<'a>, peer: Option<Record<'a>>, copy: Record<'a>) {
    gpu.finish();
    let before = gpu.texture_memory();
    // An effect's first frame is no usual one.
    gpu.run(&mut *ours);
    let mut rivals: Vec<_> = [ours, copy].into_iter().chain(peer).collect();
    let times = Timer::new(gpu).race(Duration::from_millis(900), &mut rivals);
    let cost = Cost { milliseconds: times[0] / frames as f64, size: case.size, bytes: gpu.texture_memory() - before };
    let speed = times.get(2).map(|peer| format!(" {:.2}x |", peer / times[0])).unwrap_or_default();
    println!("| {} | {cost} |{speed} {:.2}x |", case.name, times[0] / times[1]);
}

fn trail(gpu: &Gpu, case: Case, settings: TrailSettings) {
    let scene @ Scene { source, target, .. } = &Scene::new(gpu, case);
    let mut trail = Trail::new(&gpu.context, settings);
    trail.sharp = scene.sharp.clone();

    let history = &gpu.texture(case.size, Rgba32Float);
    let colour = Entry(Some(BlendState::ALPHA_BLENDING), ColorWrites::COLOR);
    let classic = [
        Pass::new(gpu, "return Out(vec4f(in0.rgb, 0.1));", &[source], &[history], colour),
        Pass::new(gpu, "return Out(in0);", &[source], &[history], Entry(None, ColorWrites::ALPHA)),
        Pass::copy(gpu, &[history], &[target]),
    ];
    let copy = Pass::copy_with_history(gpu, &scene.inputs(&[]), target);
    row(
        gpu,
        case,
        1,
        &mut |encoder| trail.record(encoder, source, target, FRAME).unwrap(),
        Some(&mut |encoder| classic.iter().for_each(|pass| pass.record(encoder))),
        &mut |encoder| copy.record(encoder),
    );
}

/// One picture of `frames` frames.
fn accumulation(gpu: &Gpu, case: Case, frames: usize, blend: StillBlend) {
    let scene @ Scene { source, target, sharp, .. } = &Scene::new(gpu, case);
    let mut accumulator = Accumulator::new(&gpu.context).with_blend(blend).unwrap();
    let has_zone = *sharp != SharpZone::None;

    let sum = &gpu.texture(case.size, Rgba32Float);
    let operation = if blend == StillBlend::Lighten { BlendOperation::Max } else { BlendOperation::Add };
    let add = BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation };
    let additive = [None, Some(BlendState { color: add, alpha: add })].map(|blend| {
        Pass::new(gpu, &format!("return Out(in0 / {frames});"), &[source], &[sum], Entry(blend, ColorWrites::ALL))
    });
    let show_sum = Pass::copy(gpu, &[sum], &[target]);

    let [a, b] = &[0, 1].map(|_| gpu.texture(case.size, Rgba32Uint));
    let copies =
        [(&[source][..], a), (&[source, a], b), (&[source, b], a)].map(|(from, to)| Pass::copy(gpu, from, &[to]));
    let show_copy = Pass::copy(gpu, &if has_zone { scene.inputs(&[b]) } else { vec![b] }, &[target]);
    let play = |passes: &[Pass], show: &Pass, encoder: &mut CommandEncoder| {
        let adds = passes[..1].iter().chain(passes[1..].iter().cycle()).take(frames);
        adds.chain([show]).for_each(|pass| pass.record(encoder));
    };
    row(
        gpu,
        case,
        frames,
        &mut |encoder| {
            accumulator.clear();
            (0..frames).for_each(|_| accumulator.add(encoder, source, 1.0).unwrap());
            match has_zone {
                true => accumulator.resolve_with_sharp(encoder, source, sharp, target).unwrap(),
                false => accumulator.resolve(encoder, target).unwrap(),
            }
        },
        Some(&mut |encoder| play(&additive, &show_sum, encoder)),
        &mut |encoder| play(&copies, &show_copy, encoder),
    );
}

fn long_exposure(gpu: &Gpu, case: Case) {
    let Scene { source, target, .. } = &Scene::new(gpu, case);
    let (mut accumulator, copy) = (Accumulator::new(&gpu.context), Pass::copy_with_history(gpu, &[source], target));
    let ours = &mut |encoder: &mut _| accumulator.add_and_resolve(encoder, source, 1.0, target).unwrap();
    row(gpu, case, 1, ours, None, &mut |encoder| copy.record(encoder));
}

fn velocity(gpu: &Gpu, case: Case, pan: f32, settings: VelocitySettings) {
    let scene @ Scene { source, target, .. } = &Scene::new(gpu, case);
    let [depth, vectors] = &scene::depth_and_velocity(gpu, case.size, pan);
    let velocity = Velocity { unit: VelocityUnit::Pixels, ..Velocity::new(vectors) };
    let motion = Motion::new(depth, DepthKind::Reversed).with_velocity(velocity);
    let mut blur = VelocityBlur::new(&gpu.context, settings);
    blur.sharp = scene.sharp.clone();
    let copy = Pass::copy(gpu, &scene.inputs(&[depth, vectors]), &[target]);
    let ours = &mut |encoder: &mut _| blur.record(encoder, source, &motion, target, FRAME).unwrap();
    row(gpu, case, 1, ours, None, &mut |encoder| copy.record(encoder));
}

fn heading(title: &str, ratios: &[&str]) {
    println!("\n{}", Cost::heading(title, ratios));
}

fn main() {
    const COPY: &str = "Time over a copy's";
    let features = Timer::FEATURES | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES | Features::FLOAT32_BLENDABLE;
    let gpu = &Gpu::new(wgpu::Backends::PRIMARY, Default::default(), features);
    println!("On {}.", gpu.name());

    heading("Trail", &["Speed over three draws", COPY]);
    Case::ALL.into_iter().for_each(|case| trail(gpu, case, Default::default()));
    trail(gpu, Case::named("lighten"), TrailSettings { blend: TrailBlend::Lighten, ..Default::default() });
    trail(gpu, Case::named("alpha blended"), TrailSettings { alpha: TrailAlpha::Blend, ..Default::default() });

    heading("Accumulation of 8 frames", &["Speed over additive blending", COPY]);
    Case::ALL.into_iter().for_each(|case| accumulation(gpu, case, 8, StillBlend::Mean));
    accumulation(gpu, Case::named("2 frames"), 2, StillBlend::Mean);
    accumulation(gpu, Case::named("200 frames"), 200, StillBlend::Mean);
    accumulation(gpu, Case::named("lighten"), 8, StillBlend::Lighten);

    heading("Long exposure, shown as it builds", &[COPY]);
    Case::ALL[..3].iter().for_each(|&case| long_exposure(gpu, case));

    const PAN: f32 = 16.0;
    heading("Velocity blur", &[COPY]);
    Case::ALL.into_iter().for_each(|case| velocity(gpu, case, PAN, Default::default()));
    velocity(gpu, Case::named("still camera"), 0.0, Default::default());
    for (name, quality) in [("fast", Quality::Fast), ("high", Quality::High)] {
        velocity(gpu, Case::named(name), PAN, VelocitySettings { quality, ..Default::default() });
    }
    velocity(
        gpu,
        Case::named("gaussian curve"),
        PAN,
        VelocitySettings { curve: Curve::Gaussian, ..Default::default() },
    );
}
