//! Wraps the AVX2 instructions that [`super::avx2`] uses in readable names, and checks the bounds of its loads and
//! stores.

use std::arch::x86_64::*;

use crate::codec::encoding::ByteOrder;

/// For each mask, the `pshufb` indexes that move its wanted bytes to the front.
pub(super) type ShuffleTable = [[u8; 16]; 256];

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load(bytes: &[u8]) -> __m128i {
    // SAFETY: the slice has 16 bytes, and the load needs no alignment.
    unsafe { _mm_loadu_si128(bytes[..16].as_ptr().cast()) }
}

/// Stores 16 bytes at a time into a vector's spare capacity, and then extends its length over the wanted ones.
pub(super) struct Appender<'a> {
    out: &'a mut Vec<u8>,
    start: *mut u8,
    /// The last index at which 16 bytes still fit.
    last_place: usize,
    len: usize,
}

impl<'a> Appender<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>, at_most: usize) -> Self {
        out.reserve(at_most + 16);
        Self { start: out.as_mut_ptr(), last_place: out.capacity() - 16, len: out.len(), out }
    }

    /// Appends the first `count` of 16 bytes.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn push(&mut self, bytes: __m128i, count: u32) {
        let Self { start, last_place, .. } = *self;
        assert!(self.len <= last_place && count <= 16);
        // SAFETY: 16 bytes from `last_place` are still within the allocation.
        unsafe { _mm_storeu_si128(start.add(self.len).cast(), bytes) };
        self.len += count as usize;
    }

    /// Appends the `count` bytes that `mask` leaves.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn push_selected(&mut self, bytes: __m128i, table: &ShuffleTable, mask: u8, count: u32) {
        self.push(_mm_shuffle_epi8(bytes, load(&table[usize::from(mask)])), count);
    }

    #[inline]
    pub(super) fn take_back(&mut self, count: usize) {
        // What was there before must stay, since it may be part of a string.
        self.len = self
            .len
            .checked_sub(count)
            .filter(|len| *len >= self.out.len())
            .expect("only what was pushed is taken back");
    }

    #[inline]
    pub(super) fn finish(self) {
        // SAFETY: `push` has written every byte up to `len`.
        unsafe { self.out.set_len(self.len) }
    }
}

/// A vector of sixteen 16-bit lanes.
#[derive(Clone, Copy)]
pub(super) struct Lanes16(pub __m256i);

impl Lanes16 {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn all(value: u16) -> Self {
        Self(_mm256_set1_epi16(value as i16))
    }

    /// Computes `(self & mask) | tag` in each lane.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn and_or(self, mask: u16, tag: u16) -> Self {
        Self(_mm256_and_si256(self.0, Self::all(mask).0)).or(Self::all(tag))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn or(self, other: Self) -> Self {
        Self(_mm256_or_si256(self.0, other.0))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn plus(self, value: u16) -> Self {
        Self(_mm256_add_epi16(self.0, Self::all(value).0))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn shl<const BITS: i32>(self) -> Self {
        Self(_mm256_slli_epi16::<BITS>(self.0))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn shr<const BITS: i32>(self) -> Self {
        Self(_mm256_srli_epi16::<BITS>(self.0))
    }

    /// Returns all ones where `self & mask == value`.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn matches(self, mask: u16, value: u16) -> Self {
        Self(_mm256_cmpeq_epi16(self.and_or(mask, 0).0, Self::all(value).0))
    }

    /// Selects `other` in the lanes where `condition` is all ones, and `self` elsewhere.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn replaced_where(self, condition: Self, other: Self) -> Self {
        Self(_mm256_blendv_epi8(self.0, other.0, condition.0))
    }

    /// Returns the top bit of each byte: two bits for each lane.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn bits(self) -> u32 {
        _mm256_movemask_epi8(self.0) as u32
    }

    /// One bit for each lane of a condition.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn lane_bits(self) -> u16 {
        let [low, high] = self.halves();
        _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u16
    }

    /// Returns each lane's neighbour on the left, and 0 for the first.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn previous(self) -> Self {
        Self(_mm256_alignr_epi8::<14>(self.0, _mm256_permute2x128_si256::<0x08>(self.0, self.0)))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn in_order(self, order: ByteOrder) -> Self {
        if order == ByteOrder::Big { self.shl::<8>().or(self.shr::<8>()) } else { self }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn halves(self) -> [__m128i; 2] {
        [_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0)]
    }

    /// Returns each lane as one byte, if it fits.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn narrowed(self) -> __m128i {
        let [low, high] = self.halves();
        _mm_packus_epi16(low, high)
    }
}
