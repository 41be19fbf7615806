use slowshutter_wgpu::{Accumulator, DepthKind, Motion, Velocity, VelocityBlur};

use super::*;

/// How many buffers, views of textures, and pipelines are alive. An encoder keeps alive all that it has used.
fn alive(gpu: &Gpu) -> [isize; 3] {
    let counters = gpu.device.get_internal_counters().hal;
    [counters.buffers.read(), counters.texture_views.read(), counters.render_pipelines.read()]
}

#[test]
fn a_steady_frame_creates_nothing_and_switching_off_frees_the_history() {
    let gpu = Gpu::new(wgpu::Backends::PRIMARY, Default::default(), Default::default());
    let [source, target] = [0, 1].map(|_| gpu.texture(SIZE, Rgba8UnormSrgb));
    let (mut trail, mut accumulator) = (trail(&gpu, 0.9), Accumulator::new(&gpu.context));
    let mut blur = VelocityBlur::new(&gpu.context, Default::default());
    let motion = Motion::new(&source, DepthKind::Reversed).with_velocity(Velocity::new(&source));
    let mut frame = |trail: &mut Trail, number| {
        let recorded = gpu.run(|encoder| {
            trail.record(encoder, &source, &target, FRAME * number).unwrap();
            accumulator.add(encoder, &source, number.into()).unwrap();
            accumulator.resolve(encoder, &target).unwrap();
            blur.record(encoder, &source, &motion, &target, FRAME * number).unwrap();
            alive(&gpu)
        });
        gpu.finish();
        recorded
    };
    frame(&mut trail, 1);
    frame(&mut trail, 1);
    let steady = alive(&gpu);
    assert!(steady.iter().all(|count| *count > 0), "{steady:?}");
    for number in 2..20 {
        assert_eq!(frame(&mut trail, number), steady);
    }
    let (before, held) = (gpu.texture_memory(), trail.memory() as isize);
    trail.enabled = false;
    frame(&mut trail, 1);
    assert!(held > 0 && before - gpu.texture_memory() >= held);
}
