//! The allocator. The system's keeps the memory of spaces that have closed.

#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Hands what has been freed back to the system. It is too slow for the tick thread.
pub(crate) fn give_back() {
    #[cfg(feature = "allocator")]
    mimalloc::collect(true);
}
