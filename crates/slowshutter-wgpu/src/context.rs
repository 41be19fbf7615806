use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::uniforms::Uniforms;

/// What effects on one device share: compiled pipelines and a uniform buffer. Clones share them too.
#[derive(Clone, Debug)]
pub struct Context(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    device: wgpu::Device,
    is_software: bool,
    uniforms: Uniforms,
    pipelines: Mutex<HashMap<Recipe, Pipeline>>,
}

/// All that tells one pipeline from another.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    pub label: &'static str,
    pub wgsl: String,
    /// Bound in order, after the uniform buffer.
    pub bindings: Vec<wgpu::BindingType>,
    pub targets: Vec<wgpu::TextureFormat>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pipeline {
    pub pipeline: wgpu::RenderPipeline,
    pub layout: wgpu::BindGroupLayout,
}

impl Context {
    /// Pipelines are compiled later, each when it is first needed.
    pub fn new(device: &wgpu::Device) -> Self {
        Self(Arc::new(Shared {
            device: device.clone(),
            is_software: device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            uniforms: Uniforms::new(device),
            pipelines: Mutex::default(),
        }))
    }

    pub(crate) fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    pub(crate) fn is_software(&self) -> bool {
        self.0.is_software
    }

    pub(crate) fn uniforms(&self) -> &Uniforms {
        &self.0.uniforms
    }

    pub(crate) fn pipeline(&self, recipe: Recipe) -> Pipeline {
        let mut pipelines = self.0.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        pipelines.entry(recipe).or_insert_with_key(|recipe| recipe.compile(self.device())).clone()
    }
}

impl Recipe {
    fn compile(&self, device: &wgpu::Device) -> Pipeline {
        let label = Some(self.label);
        let uniforms = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let visibility = wgpu::ShaderStages::FRAGMENT;
        let entries: Vec<_> = (0..)
            .zip([&uniforms].into_iter().chain(&self.bindings))
            .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
            .collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let source = wgpu::ShaderSource::Wgsl(self.wgsl.as_str().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let targets: Vec<_> = self.targets.iter().map(|&format| Some(format.into())).collect();
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: 0,
            })),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Pipeline { pipeline, layout }
    }
}
