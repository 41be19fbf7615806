use std::sync::{Arc, Mutex, PoisonError};

/// The uniform buffer that every draw reads.
///
/// Values are copied into it by the encoder, just before their draw. `Queue::write_buffer` would not do: all its
/// writes land before the first draw of a submission, so every sub-frame and camera would get the last one's values.
#[derive(Debug)]
pub(crate) struct Uniforms {
    pub buffer: wgpu::Buffer,
    /// Mapped staging buffers. Each comes back when the GPU has read it, so their number follows the draws in flight.
    free: Arc<Mutex<Vec<wgpu::Buffer>>>,
}

impl Uniforms {
    const SIZE: u64 = 4096;

    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            buffer: Self::buffer(device, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST),
            free: Arc::default(),
        }
    }

    fn buffer(device: &wgpu::Device, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        let label = Some("slowshutter uniforms");
        device.create_buffer(&wgpu::BufferDescriptor { label, size: Self::SIZE, usage, mapped_at_creation })
    }

    pub fn write(&self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, bytes: &[u8]) {
        let spare = self.free.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let staging =
            spare.unwrap_or_else(|| Self::buffer(device, wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC));
        let length = bytes.len() as u64;
        staging.get_mapped_range_mut(..length).copy_from_slice(bytes);
        staging.unmap();
        encoder.copy_buffer_to_buffer(&staging, 0, &self.buffer, 0, length);

        let (free, returned) = (Arc::clone(&self.free), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., move |mapped| {
            if mapped.is_ok() {
                free.lock().unwrap_or_else(PoisonError::into_inner).push(returned);
            }
        });
    }
}
