/// Asks the allocator to keep freed memory for the process. Call it before any thread starts.
///
/// glibc returns large blocks to the system at once, so each large tensor would have its pages
/// faulted in and zeroed anew, which can take half of a fit's time. Elsewhere this does nothing.
#[allow(unsafe_code, unused_variables, reason = "glibc has no safe interface for this")]
pub fn keep_freed_memory(threads: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (option, value) in [
        (libc::M_MMAP_MAX, 0),
        (libc::M_TRIM_THRESHOLD, i32::MAX),
        // Memory that one arena has freed is of no use to another.
        (libc::M_ARENA_MAX, threads.div_ceil(4).clamp(1, 256) as i32),
    ] {
        // SAFETY: mallopt takes two integers, and sets the option under the allocator's own lock.
        unsafe { libc::mallopt(option, value) };
    }
}
