//! The numbers of ITU-T H.273, which are also the values of FFmpeg's colour tags.

use ffmpeg::color::{Primaries, TransferCharacteristic};
use ffmpeg::ffi::{AVColorPrimaries, AVColorTransferCharacteristic};

/// The highest numbers in the unbroken runs that every supported FFmpeg knows.
const LAST_PRIMARIES: u8 = 12;
const LAST_TRANSFER: u8 = 18;

pub(crate) fn primaries_of_code(code: u8) -> Primaries {
    if code <= LAST_PRIMARIES { AVColorPrimaries(code.into()).into() } else { Primaries::Unspecified }
}

pub(crate) fn transfer_of_code(code: u8) -> TransferCharacteristic {
    if code <= LAST_TRANSFER {
        AVColorTransferCharacteristic(code.into()).into()
    } else {
        TransferCharacteristic::Unspecified
    }
}

pub(crate) fn codes(primaries: Primaries, transfer: TransferCharacteristic) -> [u8; 2] {
    [AVColorPrimaries::from(primaries).0 as u8, AVColorTransferCharacteristic::from(transfer).0 as u8]
}
