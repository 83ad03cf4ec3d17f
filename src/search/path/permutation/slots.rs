//! The memory of a table that fingerprints index.

use bytemuck::Zeroable;

use crate::limits::{Full, Limits, Reservation};

pub fn zeroed<T: Zeroable>(count: usize, limits: &Limits) -> Result<(Box<[T]>, Reservation), Full> {
    let room = limits.ledger.reserve(count * size_of::<T>())?;
    let slots: Box<[T]> = bytemuck::try_zeroed_slice_box(count).map_err(|()| Full)?;
    limits.host.expect_random_access(slots.as_ptr().addr()..slots.as_ptr_range().end.addr());
    Ok((slots, room))
}

/// It goes by the fingerprint's high bits, and keeps their order.
#[inline]
pub fn index(fingerprint: u64, count: usize) -> usize {
    ((u128::from(fingerprint) * count as u128) >> u64::BITS) as usize
}
