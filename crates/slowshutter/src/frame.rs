use std::ops::Range;

use crate::format::halved;
use crate::{Error, Format, Transfer, check_size, kernel};

/// A picture in memory: up to four planes of bytes, each with its own stride.
///
/// Use it as [`Frame`], [`FrameMut`] or [`FrameBuf`].
#[derive(Clone, Copy)]
pub struct Pixels<D> {
    width: usize,
    /// The rows that it holds. They start past 0 only in a band of a larger frame.
    rows: (usize, usize),
    format: Format,
    planes: [D; 4],
    /// Negative where a plane's bottom row comes first.
    strides: [isize; 4],
}

/// A borrowed picture.
pub type Frame<'a> = Pixels<&'a [u8]>;
/// A borrowed picture to write into.
pub type FrameMut<'a> = Pixels<&'a mut [u8]>;
/// A picture that owns its memory.
pub type FrameBuf = Pixels<Vec<u8>>;

/// An owner of a picture, such as a decoder's buffer, that an effect can keep in place of a copy.
pub trait AsFrame: Send + Sync {
    /// The picture. It is the same each time.
    fn as_frame(&self) -> Frame<'_>;
}

impl AsFrame for FrameBuf {
    fn as_frame(&self) -> Frame<'_> {
        self.view()
    }
}

impl<D: AsRef<[u8]> + Default> Pixels<D> {
    /// Takes each plane's bytes with its stride, the number of bytes from one row to the next below it.
    ///
    /// Where a stride is negative, the bytes start with the bottom row.
    pub fn new(
        width: usize,
        height: usize,
        format: Format,
        planes: impl IntoIterator<Item = (D, impl TryInto<isize>)>,
    ) -> Result<Self, Error> {
        check_size(width, height)?;
        format.check()?;
        let mut frame = Self { width, rows: (0, height), format, planes: Default::default(), strides: [0; 4] };
        let mut given = 0;
        for (plane, (bytes, stride)) in planes.into_iter().enumerate() {
            given += 1;
            if plane >= format.planes() {
                continue;
            }
            let (row, rows) = format.plane_size(plane, width, height);
            let signed = stride.try_into().unwrap_or(isize::MAX);
            let stride = signed.unsigned_abs();
            let (expected, found) = (stride.saturating_mul(rows - 1).saturating_add(row), bytes.as_ref().len());
            if stride < row {
                return Err(Error::Stride { plane, stride, row });
            } else if found < expected {
                return Err(Error::PlaneLength { plane, expected, found });
            }
            (frame.planes[plane], frame.strides[plane]) = (bytes, signed);
        }
        if given == format.planes() {
            Ok(frame)
        } else {
            Err(Error::PlaneCount { expected: format.planes(), found: given })
        }
    }

    /// Takes unpadded planes from `take`, which is given each one's length.
    fn unpadded(width: usize, height: usize, format: Format, mut take: impl FnMut(usize) -> D) -> Result<Self, Error> {
        let sizes = (0..format.planes()).map(|plane| format.plane_size(plane, width, height));
        Self::new(width, height, format, sizes.map(|(row, rows)| (take(row * rows), row)))
    }
}

impl<'a> Frame<'a> {
    /// Views `bytes` as one plane after another, without padding.
    pub fn packed(width: usize, height: usize, format: Format, mut bytes: &'a [u8]) -> Result<Self, Error> {
        Self::unpadded(width, height, format, |length| bytes.split_off(..length.min(bytes.len())).unwrap_or_default())
    }
}

impl<'a> FrameMut<'a> {
    /// Views `bytes` as one plane after another, without padding.
    pub fn packed(width: usize, height: usize, format: Format, mut bytes: &'a mut [u8]) -> Result<Self, Error> {
        Self::unpadded(width, height, format, |length| {
            let length = length.min(bytes.len());
            bytes.split_off_mut(..length).unwrap_or_default()
        })
    }

    /// The bands above and below `row`, which must be even.
    pub(crate) fn split_at(self, row: usize) -> (Self, Self) {
        let mut above = Self { rows: (self.rows.0, row), planes: Default::default(), ..self };
        let mut below = Self { rows: (row, self.rows.1), planes: Default::default(), ..self };
        for (plane, bytes) in self.planes.into_iter().enumerate() {
            let stride = self.strides[plane];
            let (first, second) = if stride < 0 { (&mut below, &mut above) } else { (&mut above, &mut below) };
            let middle = first.plane_rows(plane).len() * stride.unsigned_abs();
            (first.planes[plane], second.planes[plane]) = bytes.split_at_mut(middle);
        }
        (above, below)
    }
}

impl FrameBuf {
    /// A new frame whose bytes are all 0.
    pub fn zeroed(width: usize, height: usize, format: Format) -> Result<Self, Error> {
        Self::unpadded(width, height, format, |length| vec![0; length])
    }

    /// `spare` if it has the size and format of `like`, else a new frame that has.
    pub(crate) fn reuse(spare: Option<Self>, like: &Frame) -> Self {
        spare.filter(|spare| spare.check_like(like).is_ok()).unwrap_or_else(|| {
            Self::zeroed(like.width, like.height(), like.format).expect("another frame has this size and format")
        })
    }
}

impl<D: AsRef<[u8]>> Pixels<D> {
    /// In pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> usize {
        self.rows.1 - self.rows.0
    }

    /// Width and height.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height())
    }

    /// How its bytes stand for light.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The same bytes, read through another curve.
    pub fn with_transfer(mut self, transfer: Transfer) -> Result<Self, Error> {
        self.format.transfer = transfer;
        self.format.check().map(|()| self)
    }

    /// Each plane's bytes and stride.
    pub fn planes(&self) -> impl Iterator<Item = (&[u8], isize)> {
        self.planes.iter().map(AsRef::as_ref).zip(self.strides).take(self.format.planes())
    }

    /// The bytes of row `y` of a plane, without padding.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline(always)]
    pub fn row(&self, plane: usize, y: usize) -> &[u8] {
        &self.planes[plane].as_ref()[self.row_bytes(plane, y)]
    }

    /// Borrows it.
    pub fn view(&self) -> Frame<'_> {
        let Self { width, rows, format, strides, .. } = *self;
        Pixels { width, rows, format, strides, planes: self.planes.each_ref().map(AsRef::as_ref) }
    }

    /// A copy without padding.
    pub fn to_buf(&self) -> FrameBuf {
        let mut copy = FrameBuf::reuse(None, &self.view());
        copy.copy_rows(&self.view());
        copy
    }

    pub(crate) fn rows(&self) -> Range<usize> {
        self.rows.0..self.rows.1
    }

    /// The rows that it holds of one plane.
    #[inline(always)]
    pub(crate) fn plane_rows(&self, plane: usize) -> Range<usize> {
        let down = self.format.subsampling(plane).1;
        self.rows.0 >> down..halved(self.rows.1, down)
    }

    pub(crate) fn check_size(&self, expected: (usize, usize)) -> Result<(), Error> {
        if self.size() == expected { Ok(()) } else { Err(Error::SizeMismatch { expected, found: self.size() }) }
    }

    pub(crate) fn check_shape(&self, size: (usize, usize), expected: Format) -> Result<(), Error> {
        self.check_size(size)?;
        if self.format == expected { Ok(()) } else { Err(Error::FormatMismatch { expected, found: self.format }) }
    }

    pub(crate) fn check_like(&self, other: &Frame) -> Result<(), Error> {
        self.check_shape(other.size(), other.format)
    }

    #[inline(always)]
    fn row_bytes(&self, plane: usize, y: usize) -> Range<usize> {
        let (rows, stride) = (self.plane_rows(plane), self.strides[plane]);
        let start = if stride < 0 { rows.end - 1 - y } else { y - rows.start } * stride.unsigned_abs();
        start..start + self.format.plane_size(plane, self.width, 0).0
    }
}

impl<D: AsRef<[u8]> + AsMut<[u8]>> Pixels<D> {
    /// Borrows it for writing.
    pub fn view_mut(&mut self) -> FrameMut<'_> {
        let Self { width, rows, format, strides, .. } = *self;
        Pixels { width, rows, format, strides, planes: self.planes.each_mut().map(AsMut::as_mut) }
    }

    /// The bytes of row `y` of a plane, without padding.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline(always)]
    pub fn row_mut(&mut self, plane: usize, y: usize) -> &mut [u8] {
        let bytes = self.row_bytes(plane, y);
        &mut self.planes[plane].as_mut()[bytes]
    }

    /// Copies a frame of the same size and format, on all threads.
    pub fn copy_from(&mut self, source: &Frame) -> Result<(), Error> {
        source.check_like(&self.view())?;
        kernel::copy(source, self.view_mut());
        Ok(())
    }

    pub(crate) fn copy_rows(&mut self, source: &Frame) {
        for plane in 0..self.format.planes() {
            for y in self.plane_rows(plane) {
                self.row_mut(plane, y).copy_from_slice(source.row(plane, y));
            }
        }
    }
}

impl<D> std::fmt::Debug for Pixels<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{} {:?}", self.width, self.rows.1 - self.rows.0, self.format)
    }
}

/// Frames are equal if they have one size, format and content, whatever their padding.
impl<A: AsRef<[u8]>, B: AsRef<[u8]>> PartialEq<Pixels<B>> for Pixels<A> {
    fn eq(&self, other: &Pixels<B>) -> bool {
        let same = |plane| self.plane_rows(plane).all(|y| self.row(plane, y) == other.row(plane, y));
        self.check_like(&other.view()).is_ok() && (0..self.format.planes()).all(same)
    }
}
