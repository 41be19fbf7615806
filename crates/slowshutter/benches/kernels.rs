//! Time per 1080p source frame, for each kernel and kind of frame. `SIMD=avx2` picks the instruction set.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use slowshutter::*;

fn frames(format: Format) -> Vec<Arc<FrameBuf>> {
    let frame = |seed: usize| {
        let mut bytes = FrameBuf::zeroed(1920, 1080, Format::RGBA8).unwrap();
        for y in 0..1080 {
            bytes
                .row_mut(0, y)
                .iter_mut()
                .enumerate()
                .for_each(|(x, byte)| *byte = (x * 7 + y * 3 + seed * 40) as u8 | 1);
        }
        let mut frame = FrameBuf::zeroed(1920, 1080, format).unwrap();
        convert(&bytes.view(), &mut frame.view_mut()).unwrap();
        Arc::new(frame)
    };
    (0..8).map(frame).collect()
}

fn kernels(criterion: &mut Criterion) {
    let rate: FrameRate = "240".parse().unwrap();
    let formats = [
        ("yuv420 8-bit", Format::video(Chroma::Quarter, 8)),
        ("yuv420 10-bit pq", Format { transfer: Transfer::Pq, ..Format::video(Chroma::Quarter, 10) }),
        ("rgba 8-bit", Format::RGBA8),
        ("rgba float", Format::RGBA_FLOAT),
    ];
    for (name, format) in formats {
        let frames = frames(format);
        let mut target = frames[0].to_buf();
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(1920 * 1080)).sample_size(10);
        for light in [Light::Linear, Light::Encoded] {
            let mut clip = (0..).map(|n| (frames[n as usize % 8].clone(), rate.span(n)));
            for (zone_name, zone) in [("", SharpZone::None), (" radial", SharpZone::Radial(Radial::default()))] {
                let mut trail = Trail::new(TrailSettings { light, ..Default::default() }).with_sharp(zone);
                group.bench_function(format!("trail {light}{zone_name}"), |bencher| {
                    bencher.iter(|| {
                        let (frame, span) = clip.next().unwrap();
                        trail.push_into(&frame.view(), span.start, &mut target.view_mut()).unwrap();
                    })
                });
            }
            for (count, fps) in [(4, "60"), (240, "1")] {
                let (fps, shutter) = (fps.parse().ok(), "360".parse().unwrap());
                let mut blur =
                    Blur::new(BlurSettings { fps, shutter, light, motion: Motion::None, ..Default::default() });
                group.bench_function(format!("blend of {count} {light}"), |bencher| {
                    bencher.iter(|| {
                        let (frame, span) = clip.next().unwrap();
                        blur.push_shared(frame, span).unwrap();
                        blur.pull_into(&mut target.view_mut()).unwrap()
                    })
                });
            }
        }
    }
}

fn in_the_pool(criterion: &mut Criterion) {
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global().unwrap();
    if let Ok(name) = std::env::var("SIMD") {
        assert!(simd::choose(&name), "SIMD is one of {:?}", simd::available().collect::<Vec<_>>());
    }
    kernels(criterion);
}

criterion_group!(benches, in_the_pool);
criterion_main!(benches);
