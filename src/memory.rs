//! The allocator. The system's keeps the memory of closed spaces, and scatters that of open ones over small pages.

#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hands what has been freed back to the system. It is too slow for the tick thread.
pub(crate) fn give_back() {
    #[cfg(feature = "allocator")]
    mimalloc::collect(true);
}
