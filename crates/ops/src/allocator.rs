/// Asks Linux to back this memory with huge pages, so that random access to it misses fewer
/// address translations. Elsewhere this does nothing.
#[allow(unsafe_code, unused_variables, reason = "libc has no safe interface for this")]
pub(crate) fn prefer_huge_pages<T>(memory: &mut [T]) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let bytes = memory.as_mut_ptr().cast::<u8>();
        let skipped = bytes.align_offset(HUGE_PAGE);
        let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the pages lie within `memory`, and this advice leaves their content alone.
            unsafe { libc::madvise(bytes.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
}
