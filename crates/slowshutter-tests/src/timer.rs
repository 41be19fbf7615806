use wgpu::{BufferUsages, CommandEncoder, Features};

use crate::Gpu;

/// Times passes on the GPU's own clock.
pub struct Timer<'a> {
    gpu: &'a Gpu,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl<'a> Timer<'a> {
    /// What the device needs.
    pub const FEATURES: Features = Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

    /// A timer for a device with [`Self::FEATURES`].
    pub fn new(gpu: &'a Gpu) -> Self {
        let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let resolved = gpu.buffer(16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        Self { gpu, queries: gpu.device.create_query_set(&queries), resolved }
    }

    fn once(&self, record: &mut dyn FnMut(&mut CommandEncoder)) -> f64 {
        let bytes = self.gpu.read(16, |encoder, buffer| {
            encoder.write_timestamp(&self.queries, 0);
            record(encoder);
            encoder.write_timestamp(&self.queries, 1);
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, buffer, 0, 16);
        });
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
        (end - start) as f64 * f64::from(self.gpu.queue.get_timestamp_period()) / 1e6
    }

    /// The median milliseconds of each rival. They take turns, so that a busy spell falls on all alike.
    pub fn race<const N: usize>(
        &self,
        rounds: usize,
        mut rivals: [&mut dyn FnMut(&mut CommandEncoder); N],
    ) -> [f64; N] {
        const WARM_UP: usize = 2;
        let laps: Vec<_> = (0..WARM_UP + rounds).map(|_| rivals.each_mut().map(|rival| self.once(rival))).collect();
        std::array::from_fn(|rival| {
            let mut times: Vec<_> = laps[WARM_UP..].iter().map(|lap| lap[rival]).collect();
            times.sort_by(f64::total_cmp);
            times[rounds / 2]
        })
    }
}
