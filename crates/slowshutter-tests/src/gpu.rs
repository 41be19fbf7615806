use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use slowshutter_wgpu::Context;
use wgpu::{Backends, Features, Limits, TextureFormat, TextureUsages, TextureView};

use crate::Picture;

/// A device. A validation error on it panics.
#[derive(Clone)]
pub struct Gpu {
    /// The device itself.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// For making effects.
    pub context: Context,
}

/// Tests take turns on a device: a GL context serves one thread at a time.
fn turn(gpu: &'static Mutex<Gpu>) -> MutexGuard<'static, Gpu> {
    gpu.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// A device of its own.
    pub fn new(backends: Backends, required_limits: Limits, required_features: Features) -> Self {
        let options = wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let adapter = pollster::block_on(wgpu::Instance::new(options).request_adapter(&Default::default()))
            .expect("no GPU: on Debian, install mesa-vulkan-drivers libvulkan1 libegl1 libgl1-mesa-dri");
        let descriptor = wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).expect("the GPU lacks a feature");
        Self::of(&device, &queue)
    }

    /// Someone else's device.
    pub fn of(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { context: Context::new(device), device: device.clone(), queue: queue.clone() }
    }

    /// The shared device with WebGPU's default limits and no optional feature.
    pub fn webgpu() -> MutexGuard<'static, Self> {
        static GPU: LazyLock<Mutex<Gpu>> =
            LazyLock::new(|| Gpu::new(Backends::PRIMARY, Limits::defaults(), Features::empty()).into());
        turn(&GPU)
    }

    /// The shared device on the GL back end, with WebGL2's limits.
    pub fn webgl2() -> MutexGuard<'static, Self> {
        static GPU: LazyLock<Mutex<Gpu>> =
            LazyLock::new(|| Gpu::new(Backends::GL, Limits::downlevel_webgl2_defaults(), Features::empty()).into());
        turn(&GPU)
    }

    /// Each shared device in turn.
    pub fn each() -> impl Iterator<Item = MutexGuard<'static, Self>> {
        [Self::webgpu, Self::webgl2].into_iter().map(|gpu| gpu())
    }

    /// The adapter and its driver, in words.
    pub fn name(&self) -> String {
        let info = self.device.adapter_info();
        format!("{}, {}", info.name, info.driver_info)
    }

    /// The bytes that the device's textures take up.
    pub fn texture_memory(&self) -> isize {
        self.device.get_internal_counters().hal.texture_memory.read()
    }

    /// A view of a new texture, after `change` has had its say on the descriptor.
    pub fn texture_with(
        &self,
        [width, height]: [u32; 2],
        format: TextureFormat,
        change: impl FnOnce(&mut wgpu::TextureDescriptor),
    ) -> TextureView {
        let copied = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let mut descriptor = wgpu::TextureDescriptor {
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            usage: copied | TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            format,
            label: None,
            dimension: wgpu::TextureDimension::D2,
            view_formats: &[],
            sample_count: 1,
            mip_level_count: 1,
        };
        change(&mut descriptor);
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// A view of a new texture that can be read, drawn into and copied.
    pub fn texture(&self, size: [u32; 2], format: TextureFormat) -> TextureView {
        self.texture_with(size, format, |_| {})
    }

    /// A view of a new texture that holds `picture`.
    pub fn upload(&self, picture: &Picture, format: TextureFormat) -> TextureView {
        let (view, bytes) = (self.texture(picture.size, format), picture.to_bytes(format));
        let layout = rows_of(bytes.len() as u32 / picture.size[1]);
        self.queue.write_texture(view.texture().as_image_copy(), &bytes, layout, view.texture().size());
        view
    }

    /// Submits what `record` records.
    pub fn run<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    /// Waits for all that has been submitted.
    pub fn finish(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the GPU stopped");
    }

    pub(crate) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// The `size` bytes that `fill` copies into a buffer.
    pub(crate) fn read(&self, size: u64, fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Vec<u8> {
        let buffer = self.buffer(size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        self.run(|encoder| fill(encoder, &buffer));
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.finish();
        buffer.get_mapped_range(..).to_vec()
    }

    /// What a view's texture holds.
    pub fn download(&self, view: &TextureView) -> Picture {
        let texture = view.texture();
        let row = texture.width() * texture.format().block_copy_size(None).expect("a colour format");
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded = self.read((stride * texture.height()).into(), |encoder, buffer| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout: rows_of(stride) };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        });
        let rows: Vec<_> = padded.chunks(stride as usize).map(|padded| &padded[..row as usize]).collect();
        Picture::from_bytes([texture.width(), texture.height()], texture.format(), &rows.concat())
    }
}

fn rows_of(bytes: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes), ..Default::default() }
}
