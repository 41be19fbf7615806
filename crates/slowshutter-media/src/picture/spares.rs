//! Memory for frame after frame. New memory is slow, since the system clears and maps it page by page.

use std::sync::{Arc, Mutex, Weak};

use slowshutter::{AsFrame, Format, Frame, FrameMut};

use crate::Result;

/// Memory, with the number of pixels that it held.
type Shelf = Mutex<Vec<(usize, Vec<f32>)>>;

/// The memory of frames that have been dropped.
#[derive(Clone, Default)]
pub(crate) struct Spares(Arc<Shelf>);

/// A frame whose memory goes back to the [`Spares`] that lent it, if they are still there.
pub(crate) struct Lent {
    /// One plane after another, without padding. It is aligned for samples of any type.
    memory: Vec<f32>,
    size: (usize, usize),
    format: Format,
    shelf: Weak<Shelf>,
}

impl Spares {
    /// A frame that holds anything. The memory of frames with another number of pixels is let go.
    pub fn lend(&self, size: (usize, usize), format: Format) -> Result<Lent> {
        slowshutter::check_size(size.0, size.1).map_err(slowshutter::Error::from)?;
        let length = format.frame_bytes(size.0, size.1).div_ceil(size_of::<f32>());
        let mut shelf = self.0.lock().expect("no holder panics");
        shelf.retain(|(pixels, _)| *pixels == size.0 * size.1);
        let spare = shelf.iter().rposition(|(_, memory)| memory.len() == length).map(|at| shelf.remove(at).1);
        let lent =
            Lent { memory: spare.unwrap_or_else(|| vec![0.0; length]), size, format, shelf: Arc::downgrade(&self.0) };
        Frame::packed(size.0, size.1, format, lent.bytes())?;
        Ok(lent)
    }

    /// Copies a frame on all threads.
    pub fn copy(&self, frame: &Frame) -> Result<Lent> {
        let mut copy = self.lend(frame.size(), frame.format())?;
        copy.view_mut().copy_from(frame)?;
        Ok(copy)
    }
}

impl Lent {
    fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.memory)[..self.format.frame_bytes(self.size.0, self.size.1)]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.memory)[..self.format.frame_bytes(self.size.0, self.size.1)]
    }

    /// The samples of a float frame.
    pub fn floats(&self) -> &[f32] {
        &self.memory
    }

    pub fn floats_mut(&mut self) -> &mut [f32] {
        &mut self.memory
    }

    pub fn view_mut(&mut self) -> FrameMut<'_> {
        FrameMut::packed(self.size.0, self.size.1, self.format, self.bytes_mut()).expect("it was checked when lent")
    }
}

impl AsFrame for Lent {
    fn as_frame(&self) -> Frame<'_> {
        Frame::packed(self.size.0, self.size.1, self.format, self.bytes()).expect("it was checked when lent")
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if let Some(shelf) = self.shelf.upgrade() {
            shelf.lock().expect("no holder panics").push((self.size.0 * self.size.1, std::mem::take(&mut self.memory)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_used_again_and_does_not_pile_up_when_sizes_change() {
        let (spares, format) = (Spares::default(), Format::RGB8);
        spares.lend((3, 5), format).unwrap().bytes_mut().fill(7);
        assert_eq!(spares.lend((5, 3), format).unwrap().bytes(), [7; 45]);
        (1..50).for_each(|width| drop(spares.lend((width, 2), format)));
        assert_eq!(spares.0.lock().unwrap().len(), 1);
    }
}
