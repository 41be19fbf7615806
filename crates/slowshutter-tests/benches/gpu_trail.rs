//! The trail beside the classic three draws and a plain copy, all with a history of 32-bit floats.

use std::time::Duration;

use slowshutter_tests::{Gpu, Picture, Timer};
use slowshutter_wgpu::Trail;
use slowshutter_wgpu::model::{Light, TrailSettings};
use wgpu::{ColorTargetState, ColorWrites, TextureFormat, TextureView};

const COVER: &str = "
@group(0) @binding(0) var first: texture_2d<f32>;
@group(0) @binding(1) var second: texture_2d<u32>;
@vertex fn cover(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
    return vec4f(f32(n / 2u) * 4.0 - 1.0, f32(n % 2u) * 4.0 - 1.0, 0.0, 1.0);
}";
const FADED: &str = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(first, vec2i(p.xy), 0).rgb, 0.1);
}";
const PLAIN: &str = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
    return textureLoad(first, vec2i(p.xy), 0);
}";
const BOTH: &str = "struct Both { @location(0) first: vec4f, @location(1) second: vec4u }
@fragment fn main(@builtin(position) p: vec4f) -> Both {
    return Both(textureLoad(first, vec2i(p.xy), 0), textureLoad(second, vec2i(p.xy), 0));
}";

/// A full-screen draw of a rival, with everything made beforehand.
struct Pass {
    pipeline: wgpu::RenderPipeline,
    inputs: wgpu::BindGroup,
    outputs: Vec<TextureView>,
}

impl Pass {
    fn new(
        gpu: &Gpu,
        wgsl: &str,
        from: &[&TextureView],
        to: &[&TextureView],
        change: fn(&mut ColorTargetState),
    ) -> Self {
        let source = wgpu::ShaderSource::Wgsl([COVER, wgsl].concat().into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let mut targets: Vec<_> = to.iter().map(|view| Some(view.texture().format().into())).collect();
        targets.iter_mut().flatten().for_each(change);
        let options = wgpu::PipelineCompilationOptions::default;
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options(), buffers: &[] },
            multisample: Default::default(),
            primitive: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: options(),
                targets: &targets,
            }),
            depth_stencil: None,
            label: None,
            cache: None,
            multiview_mask: None,
        });
        let entry =
            |(binding, view)| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::TextureView(view) };
        let entries: Vec<_> = (0..).zip(from.iter().copied()).map(entry).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let inputs =
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Self { pipeline, inputs, outputs: to.iter().copied().cloned().collect() }
    }

    fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attach =
            |view| Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops });
        let color_attachments = &self.outputs.iter().map(attach).collect::<Vec<_>>();
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.inputs, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn main() {
    let features =
        Timer::FEATURES | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES | wgpu::Features::FLOAT32_BLENDABLE;
    let gpu = Gpu::new(wgpu::Backends::PRIMARY, Default::default(), features);
    let timer = Timer::new(&gpu);
    println!("{}, milliseconds, best of 25\n", gpu.device.adapter_info().name);
    println!("| Target | Size | Trail | Three draws | Copy | Three draws / trail | Trail / copy |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for format in [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm, TextureFormat::Rgba16Float] {
        for size in [[1280, 720], [1920, 1080], [3840, 2160]] {
            let (source, target) = (&gpu.upload(&Picture::noise(size, 1), format), &gpu.texture(size, format));
            // The rivals blend what the texture unit gives them, which for this format is code values.
            let light = if format == TextureFormat::Rgba8Unorm { Light::Encoded } else { Light::Linear };
            let mut trail = Trail::new(&gpu.context, TrailSettings { light, ..Default::default() });

            let history = &gpu.texture(size, TextureFormat::Rgba32Float);
            let classic = [
                Pass::new(&gpu, FADED, &[source], &[history], |colour| {
                    (colour.blend, colour.write_mask) = (Some(wgpu::BlendState::ALPHA_BLENDING), ColorWrites::COLOR);
                }),
                Pass::new(&gpu, PLAIN, &[source], &[history], |alpha| alpha.write_mask = ColorWrites::ALPHA),
                Pass::new(&gpu, PLAIN, &[history], &[target], |_| {}),
            ];
            let [a, b] = &[0, 1].map(|_| gpu.texture(size, TextureFormat::Rgba32Uint));
            let mut copies =
                [(a, b), (b, a)].map(|(from, to)| Pass::new(&gpu, BOTH, &[source, from], &[target, to], |_| {}));

            let [ours, three, copy] = timer.race(
                25,
                [
                    &mut |encoder| trail.record(encoder, source, target, Duration::from_millis(16)).unwrap(),
                    &mut |encoder| classic.iter().for_each(|pass| pass.record(encoder)),
                    &mut |encoder| {
                        copies.swap(0, 1);
                        copies[0].record(encoder);
                    },
                ],
            );
            let (gain, cost, [width, height]) = (three / ours, ours / copy, size);
            println!(
                "| `{format:?}` | {width}x{height} | {ours:.2} | {three:.2} | {copy:.2} | {gain:.2} | {cost:.2} |"
            );
        }
    }
}
