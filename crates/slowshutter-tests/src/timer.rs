use std::time::{Duration, Instant};

use wgpu::{BufferUsages, CommandEncoder, Features};

use crate::Gpu;

/// Times passes on the GPU's own clock.
#[derive(Clone)]
pub struct Timer {
    gpu: Gpu,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Timer {
    /// What the device needs.
    pub const FEATURES: Features = Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

    /// A timer for a device with [`Self::FEATURES`].
    pub fn new(gpu: &Gpu) -> Self {
        let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let resolved = gpu.buffer(16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        Self { gpu: gpu.clone(), queries: gpu.device.create_query_set(&queries), resolved }
    }

    /// Records the start of what is timed.
    pub fn start(&self, encoder: &mut CommandEncoder) {
        encoder.write_timestamp(&self.queries, 0);
    }

    /// Records its end.
    pub fn stop(&self, encoder: &mut CommandEncoder) {
        encoder.write_timestamp(&self.queries, 1);
    }

    /// The milliseconds that the passes of `record` take.
    pub fn once(&self, record: &mut dyn FnMut(&mut CommandEncoder)) -> f64 {
        self.gpu.run(|encoder| {
            self.start(encoder);
            record(encoder);
            self.stop(encoder);
        });
        self.milliseconds()
    }

    /// The time from the last start to the last stop that were submitted.
    pub fn milliseconds(&self) -> f64 {
        let bytes = self.gpu.read(16, |encoder, buffer| {
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, buffer, 0, 16);
        });
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
        (end - start) as f64 * f64::from(self.gpu.queue.get_timestamp_period()) / 1e6
    }

    /// The least milliseconds that each rival takes, over as many rounds as begin within `budget`. They take turns, so
    /// that a busy spell falls on all alike.
    pub fn race(&self, budget: Duration, rivals: &mut [&mut dyn FnMut(&mut CommandEncoder)]) -> Vec<f64> {
        let (start, mut least) = (Instant::now(), vec![f64::INFINITY; rivals.len()]);
        while start.elapsed() < budget {
            least.iter_mut().zip(&mut *rivals).for_each(|(least, rival)| *least = least.min(self.once(rival)));
        }
        least
    }
}
