//! Memory for frame after frame. New memory is slow, since the system clears and maps it page by page.

use std::sync::{Arc, Mutex, Weak};

use crate::{AsFrame, Error, Format, Frame, FrameMut};

/// Memory, with the number of pixels that it held.
type Idle = Mutex<Vec<(usize, Vec<f32>)>>;

/// Keeps the memory of frames that have been dropped, for the next ones. Its clones share that memory.
#[derive(Clone, Default)]
pub struct FramePool(Arc<Idle>);

/// A frame whose memory goes back to the [`FramePool`] that it came from, if that is still there.
pub struct PooledFrame {
    /// One plane after another, without padding. It is aligned for samples of any type.
    memory: Vec<f32>,
    size: (usize, usize),
    format: Format,
    idle: Weak<Idle>,
}

impl FramePool {
    /// A frame that holds anything. The memory of frames with another number of pixels is let go.
    pub fn take(&self, size: (usize, usize), format: Format) -> Result<PooledFrame, Error> {
        crate::check_size(size.0, size.1)?;
        let length = format.frame_bytes(size.0, size.1).div_ceil(size_of::<f32>());
        let mut idle = self.0.lock().expect("no holder panics");
        idle.retain(|(pixels, _)| *pixels == size.0 * size.1);
        let reused = idle.iter().rposition(|(_, memory)| memory.len() == length).map(|at| idle.remove(at).1);
        let frame = PooledFrame {
            memory: reused.unwrap_or_else(|| vec![0.0; length]),
            size,
            format,
            idle: Arc::downgrade(&self.0),
        };
        Frame::packed(size.0, size.1, format, frame.bytes())?;
        Ok(frame)
    }

    /// Copies a frame on all threads.
    pub fn copy(&self, frame: &Frame) -> Result<PooledFrame, Error> {
        let mut copy = self.take(frame.size(), frame.format())?;
        copy.view_mut().copy_from(frame)?;
        Ok(copy)
    }

    /// Lets go of the memory that is not in use.
    pub fn clear(&self) {
        self.0.lock().expect("no holder panics").clear();
    }
}

impl PooledFrame {
    fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.memory)[..self.format.frame_bytes(self.size.0, self.size.1)]
    }

    /// Its planes one after another, without padding.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.memory)[..self.format.frame_bytes(self.size.0, self.size.1)]
    }

    /// The samples of a float frame.
    pub fn floats(&self) -> &[f32] {
        &self.memory
    }

    /// The same, to write to.
    pub fn floats_mut(&mut self) -> &mut [f32] {
        &mut self.memory
    }

    /// To draw on.
    pub fn view_mut(&mut self) -> FrameMut<'_> {
        FrameMut::packed(self.size.0, self.size.1, self.format, self.bytes_mut()).expect("it was checked when taken")
    }
}

impl AsFrame for PooledFrame {
    fn as_frame(&self) -> Frame<'_> {
        Frame::packed(self.size.0, self.size.1, self.format, self.bytes()).expect("it was checked when taken")
    }
}

impl Drop for PooledFrame {
    fn drop(&mut self) {
        if let Some(idle) = self.idle.upgrade() {
            idle.lock().expect("no holder panics").push((self.size.0 * self.size.1, std::mem::take(&mut self.memory)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_used_again_and_does_not_pile_up_when_sizes_change() {
        let (pool, format) = (FramePool::default(), Format::RGB8);
        pool.take((3, 5), format).unwrap().bytes_mut().fill(7);
        assert_eq!(pool.take((5, 3), format).unwrap().bytes(), [7; 45]);
        (1..50).for_each(|width| drop(pool.take((width, 2), format)));
        assert_eq!(pool.0.lock().unwrap().len(), 1);
    }
}
