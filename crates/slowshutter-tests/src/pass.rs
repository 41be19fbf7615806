use wgpu::{BlendState, ColorTargetState, ColorWrites, TextureFormat, TextureView};

use crate::Gpu;

const COVER: &str = "@vertex fn cover(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
    return vec4f(f32(n / 2u) * 4.0 - 1.0, f32(n % 2u) * 4.0 - 1.0, 0.0, 1.0);
}";

/// A full-screen draw, with everything made beforehand: what our passes are timed against.
pub struct Pass {
    pipeline: wgpu::RenderPipeline,
    inputs: wgpu::BindGroup,
    outputs: Vec<TextureView>,
}

/// How a draw enters its targets.
#[derive(Clone, Copy)]
pub struct Entry(pub Option<BlendState>, pub ColorWrites);

impl Entry {
    /// With no blending.
    pub const REPLACE: Self = Self(None, ColorWrites::ALL);
}

fn scalar(view: &TextureView) -> &'static str {
    if view.texture().format() == TextureFormat::Rgba32Uint { "u32" } else { "f32" }
}

impl Pass {
    /// `body` returns an `Out` with a field for each of `to`. It has `place`, and `in0`, `in1`… from `from`.
    pub fn new(gpu: &Gpu, body: &str, from: &[&TextureView], to: &[&TextureView], entry: Entry) -> Self {
        let (mut textures, mut loads, mut fields) = <(String, String, String)>::default();
        for (n, view) in from.iter().enumerate() {
            textures += &format!("@group(0) @binding({n}) var texture{n}: texture_2d<{}>;", scalar(view));
            loads += &format!("let in{n} = textureLoad(texture{n}, vec2i(place.xy), 0);");
        }
        for (n, view) in to.iter().enumerate() {
            fields += &format!("@location({n}) out{n}: vec4<{}>,", scalar(view));
        }
        let main = format!("@fragment fn main(@builtin(position) place: vec4f) -> Out {{ {loads} {body} }}");
        let source = wgpu::ShaderSource::Wgsl(format!("{COVER} {textures} struct Out {{ {fields} }} {main}").into());
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

        let Entry(blend, write_mask) = entry;
        let target =
            |view: &&TextureView| Some(ColorTargetState { format: view.texture().format(), blend, write_mask });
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
                targets: &to.iter().map(target).collect::<Vec<_>>(),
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

    /// Reads every texel of `from` and writes every texel of `to`, with no more arithmetic than keeps the reads alive.
    pub fn copy(gpu: &Gpu, from: &[&TextureView], to: &[&TextureView]) -> Self {
        let reads: Vec<_> = (0..from.len()).map(|n| format!("bitcast<vec4f>(in{n})")).collect();
        let writes: Vec<_> = to.iter().map(|view| format!("bitcast<vec4<{}>>(sum)", scalar(view))).collect();
        let body = format!("let sum = {}; return Out({});", reads.join(" + "), writes.join(", "));
        Self::new(gpu, &body, from, to, Entry::REPLACE)
    }

    /// As [`Self::copy`], with a history of 32-bit floats read and written too.
    pub fn copy_with_history(gpu: &Gpu, from: &[&TextureView], to: &TextureView) -> Self {
        let size = [to.texture().width(), to.texture().height()];
        let [past, next] = &[0, 1].map(|_| gpu.texture(size, TextureFormat::Rgba32Uint));
        Self::copy(gpu, &[from, &[past]].concat(), &[to, next])
    }

    /// Records the draw.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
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
