use std::ops::{Deref, DerefMut};

/// The numbers in a cache line, and in the widest vector.
pub(crate) const LINE: usize = 16;

/// Numbers that start on a cache line. A vector that straddles two lines costs two loads.
#[derive(Default)]
pub(crate) struct Aligned {
    buffer: Vec<f32>,
    start: usize,
}

impl Aligned {
    /// Makes room for at least `length` numbers, which are zero if it had to grow.
    pub fn make_room(&mut self, length: usize) {
        if self.len() < length {
            self.buffer = Vec::with_capacity(length + LINE);
            crate::allocator::prefer_huge_pages(self.buffer.spare_capacity_mut());
            self.buffer.resize(length + LINE, 0.0);
            self.start = self.buffer.as_ptr().align_offset(size_of::<[f32; LINE]>()) % LINE;
        }
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.buffer[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.start..]
    }
}

/// Starts to fetch 32-bit values that will soon be needed.
#[inline(always)]
#[allow(unsafe_code, unused_variables, reason = "only the intrinsic can ask for this")]
pub(crate) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in values.iter().step_by(LINE) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch changes no memory.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(line).cast()) };
    }
}
