//! A code page straight to UTF-8, for processors whose AVX-512 can look up and squeeze 64 bytes at once.

use std::arch::x86_64::*;

/// The UTF-8 of a code page's bytes 80 to FF: their lead, middle and last bytes. What a character lacks is 0.
#[derive(Debug)]
pub(crate) struct Utf8Planes([[u8; 128]; 3]);

impl Utf8Planes {
    pub(crate) fn new(high_half: &[Option<char>]) -> Self {
        let mut planes = [[0; 128]; 3];
        for (index, char) in high_half.iter().take(128).enumerate() {
            let Some(char) = char.filter(|char| char.len_utf8() < 4) else { continue };
            for (plane, byte) in planes.iter_mut().rev().zip(char.encode_utf8(&mut [0; 4]).bytes().rev()) {
                plane[index] = byte;
            }
        }
        Self(planes)
    }

    /// Appends the text of the start of `bytes`, whose low half is ASCII. Returns how many bytes that took.
    pub(crate) fn decode(&self, bytes: &[u8], out: &mut String) -> usize {
        let is_available = is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("popcnt");
        // SAFETY: the processor has the features. `out` stays UTF-8, because the planes hold only whole characters.
        if is_available { unsafe { self.write_utf8(bytes, out.as_mut_vec()) } } else { 0 }
    }

    #[target_feature(enable = "avx512vbmi,avx512vbmi2,popcnt")]
    fn write_utf8(&self, bytes: &[u8], out: &mut Vec<u8>) -> usize {
        // SAFETY: the slice has 64 bytes, and the load needs no alignment.
        let load = |bytes: &[u8]| unsafe { _mm512_loadu_si512(bytes[..64].as_ptr().cast()) };
        let zero = _mm512_setzero_si512();
        // The order that unpacking, which stays within each quarter, puts right again.
        let transposed = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
        out.reserve(3 * bytes.len() + 64);
        let (room, mut written, mut done) = (out.spare_capacity_mut(), 0, 0);
        for block in bytes.chunks_exact(64) {
            let block = _mm512_permutexvar_epi32(transposed, load(block));
            let is_high = _mm512_movepi8_mask(block);
            let from =
                |plane: &[u8; 128]| _mm512_maskz_permutex2var_epi8(is_high, load(plane), block, load(&plane[64..]));
            let (leads, middles, lasts) = (from(&self.0[0]), from(&self.0[1]), from(&self.0[2]));
            if _mm512_test_epi8_mask(lasts, lasts) != is_high {
                break;
            }
            let lasts = _mm512_mask_blend_epi8(is_high, block, lasts);
            for (fronts, backs) in [
                (_mm512_unpacklo_epi8(leads, middles), _mm512_unpacklo_epi8(lasts, zero)),
                (_mm512_unpackhi_epi8(leads, middles), _mm512_unpackhi_epi8(lasts, zero)),
            ] {
                for chars in [_mm512_unpacklo_epi16(fronts, backs), _mm512_unpackhi_epi16(fronts, backs)] {
                    // A last byte is kept even if it is NUL.
                    let kept = _mm512_test_epi8_mask(chars, chars) | 0x4444_4444_4444_4444;
                    let place = room[written..written + 64].as_mut_ptr();
                    // SAFETY: the place has 64 bytes, and the store needs no alignment.
                    unsafe { _mm512_storeu_si512(place.cast(), _mm512_maskz_compress_epi8(kept, chars)) };
                    written += kept.count_ones() as usize;
                }
            }
            done += 64;
        }
        // SAFETY: every byte up to there has been written.
        unsafe { out.set_len(out.len() + written) };
        done
    }
}
