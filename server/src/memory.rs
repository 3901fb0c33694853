//! The allocator. The system's keeps the memory of spaces that have closed.

#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Has each page that falls empty returned at once. Kept for a while, they are reused piecemeal, and the process
/// creeps up by a fifth as players come and go.
pub fn keep_no_empty_pages() {
    #[cfg(feature = "allocator")]
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}

/// Hands what has been freed back to the system. It is too slow for the tick thread.
pub fn give_back() {
    #[cfg(feature = "allocator")]
    mimalloc::collect(true);
}
