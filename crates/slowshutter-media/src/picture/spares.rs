//! Memory for frame after frame. New memory is slow, since the system clears and maps it page by page.

use std::sync::{Arc, Mutex, Weak};

use slowshutter::{AsFrame, Format, Frame, FrameMut};

use crate::Result;

type Shelf = Mutex<Vec<Vec<u8>>>;

/// The memory of frames that have been dropped.
#[derive(Clone, Default)]
pub(crate) struct Spares(Arc<Shelf>);

/// A frame whose memory goes back to the [`Spares`] that lent it, if they are still there.
pub(crate) struct Lent {
    /// One plane after another, without padding.
    bytes: Vec<u8>,
    size: (usize, usize),
    format: Format,
    shelf: Weak<Shelf>,
}

impl Spares {
    /// A frame that holds anything.
    pub fn lend(&self, size: (usize, usize), format: Format) -> Result<Lent> {
        slowshutter::check_size(size.0, size.1).map_err(slowshutter::Error::from)?;
        let (length, mut shelf) = (format.frame_bytes(size.0, size.1), self.0.lock().expect("no holder panics"));
        let spare = shelf.iter().rposition(|bytes| bytes.len() == length).map(|at| shelf.remove(at));
        let bytes = spare.unwrap_or_else(|| vec![0; length]);
        Frame::packed(size.0, size.1, format, &bytes)?;
        Ok(Lent { bytes, size, format, shelf: Arc::downgrade(&self.0) })
    }

    /// Copies a frame on all threads.
    pub fn copy(&self, frame: &Frame) -> Result<Lent> {
        let mut copy = self.lend(frame.size(), frame.format())?;
        copy.view_mut().copy_from(frame)?;
        Ok(copy)
    }
}

impl Lent {
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    pub fn view_mut(&mut self) -> FrameMut<'_> {
        FrameMut::packed(self.size.0, self.size.1, self.format, &mut self.bytes).expect("it was checked when lent")
    }
}

impl AsFrame for Lent {
    fn as_frame(&self) -> Frame<'_> {
        Frame::packed(self.size.0, self.size.1, self.format, &self.bytes).expect("it was checked when lent")
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if let Some(shelf) = self.shelf.upgrade() {
            shelf.lock().expect("no holder panics").push(std::mem::take(&mut self.bytes));
        }
    }
}
