use std::fmt::Display;

use wgpu::TextureSampleType;

use crate::context::{Pipeline, Recipe};
use crate::{Context, Transfer, View, Viewport};

/// One full-screen draw. The WGSL declarations of its constants, uniforms and textures are written from the calls
/// that supply them, so the two sides cannot disagree about a layout.
pub(crate) struct Draw<'a> {
    recipe: Recipe,
    fields: String,
    values: Vec<[f32; 4]>,
    resources: Vec<wgpu::BindingResource<'a>>,
}

impl<'a> Draw<'a> {
    pub fn new(label: &'static str) -> Self {
        let wgsl = include_str!("shaders/common.wgsl").to_owned();
        let recipe = Recipe { label, wgsl, bindings: Vec::new(), targets: Vec::new() };
        Self { recipe, fields: String::new(), values: Vec::new(), resources: Vec::new() }
    }

    pub fn code(mut self, wgsl: &str) -> Self {
        self.recipe.wgsl += wgsl;
        self
    }

    /// Each value of a constant compiles a pipeline of its own.
    pub fn constant(self, name: &str, value: impl Display) -> Self {
        self.code(&format!("const {name} = {value};\n"))
    }

    /// A constant for the shader's `convert`.
    pub fn conversion(self, name: &str, from: Transfer, to: Transfer) -> Self {
        let conversion = match (from, to) {
            (Transfer::Srgb, Transfer::Linear) => "DECODE",
            (Transfer::Linear, Transfer::Srgb) => "ENCODE",
            _ => "AS_IT_IS",
        };
        self.constant(name, conversion)
    }

    /// Declares `u.name`, of one to four floats.
    pub fn uniform<const N: usize>(mut self, name: &str, value: [f32; N]) -> Self {
        self.fields += &format!("{name}: {},\n", ["f32", "vec2f", "vec3f", "vec4f"][N - 1]);
        // Not `@size(16)`: that is lost in translation to GLSL.
        self.fields.extend((N..4).map(|n| format!("{name}_pad{n}x: f32,\n")));
        self.values.push(std::array::from_fn(|n| value.get(n).copied().unwrap_or_default()));
        self
    }

    /// Declares `u.name`, an array of `vec4f`.
    pub fn uniforms(mut self, name: &str, values: &[[f32; 4]]) -> Self {
        self.fields += &format!("{name}: array<vec4f, {}>,\n", values.len());
        self.values.extend(values);
        self
    }

    fn bind(mut self, name: &str, wgsl_type: &str, ty: wgpu::BindingType, resource: wgpu::BindingResource<'a>) -> Self {
        self.recipe.bindings.push(ty);
        self.resources.push(resource);
        let binding = self.resources.len();
        self.code(&format!("@group(0) @binding({binding}) var {name}: {wgsl_type};\n"))
    }

    /// Declares the texture `name`, and its viewport: `name_corner()` and `u.name_size`.
    pub fn texture(self, name: &str, view: &'a View) -> Self {
        let multisampled = view.raw.texture().sample_count() > 1;
        let (sample_type, wgsl_type) = match view.format.sample_type(None, None) {
            Some(TextureSampleType::Uint) => (TextureSampleType::Uint, "texture_2d<u32>"),
            _ if multisampled => (TextureSampleType::Float { filterable: false }, "texture_multisampled_2d<f32>"),
            _ => (TextureSampleType::Float { filterable: false }, "texture_2d<f32>"),
        };
        let ty =
            wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled };
        self.bind(name, wgsl_type, ty, wgpu::BindingResource::TextureView(&view.raw)).viewport(name, view)
    }

    /// Declares `source_at(pixel)`, which gives `source`'s colour in `space`.
    pub fn source(self, source: &'a View, space: Transfer) -> Self {
        let draw = self.texture("source", source).conversion("FROM_SOURCE", source.in_shader(), space);
        draw.code(include_str!("shaders/source.wgsl"))
    }

    fn viewport(self, name: &str, view: &View) -> Self {
        let Viewport { x, y, width, height } = view.viewport();
        // As a constant 0, the usual corner costs nothing.
        let corner = if [x, y] == [0, 0] { "vec2i(0)".into() } else { format!("vec2i(u.{name}_corner)") };
        self.uniform(&format!("{name}_corner"), [x as f32, y as f32])
            .uniform(&format!("{name}_size"), [width as f32, height as f32])
            .code(&format!("fn {name}_corner() -> vec2i {{ return {corner}; }}\n"))
    }

    /// Records the draw. The targets have one viewport between them, which the shader knows as `area`.
    pub fn record(self, context: &Context, encoder: &mut wgpu::CommandEncoder, targets: &[&View]) {
        let Self { mut recipe, fields, values, resources } = self.viewport("area", targets[0]);
        recipe.wgsl += &format!("struct Uniforms {{\n{fields}}}\n");
        recipe.targets = targets.iter().map(|target| target.format).collect();
        let label = Some(recipe.label);
        let Pipeline { pipeline, layout } = context.pipeline(recipe);

        let (device, uniforms) = (context.device(), context.uniforms());
        uniforms.write(device, encoder, bytemuck::cast_slice(&values));
        let entries: Vec<_> = (0..)
            .zip([uniforms.buffer.as_entire_binding()].into_iter().chain(resources))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let bind_group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout: &layout, entries: &entries });

        let attachments: Vec<_> =
            targets.iter().map(|target| Some(attachment(target, context.is_software()))).collect();
        let descriptor = wgpu::RenderPassDescriptor { label, color_attachments: &attachments, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor);
        let Viewport { x, y, width, height } = targets[0].viewport();
        pass.set_scissor_rect(x, y, width, height);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn attachment(target: &View, is_software: bool) -> wgpu::RenderPassColorAttachment<'_> {
    // A tiled GPU need not fetch what is cleared, but a software one would write it twice.
    let load = if target.is_whole() && !is_software {
        wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)
    } else {
        wgpu::LoadOp::Load
    };
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view: &target.raw, depth_slice: None, resolve_target: None, ops }
}
