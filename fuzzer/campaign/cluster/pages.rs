//! Shared memory for LLMP that does not outlive its users, however they end.

use libafl::Error;
use libafl_bolts::shmem::{ShMemId, ShMemProvider, UnixShMem, UnixShMemProvider};

#[derive(Clone, Debug, Default)]
pub struct Pages(UnixShMemProvider);

impl ShMemProvider for Pages {
    type ShMem = UnixShMem;

    fn new() -> Result<Self, Error> {
        Ok(Self::default())
    }

    /// Dropping the first handle marks the segment for removal. Linux lets others attach all the
    /// same, and frees it when the last one has gone (shmctl(2), shmat(2)).
    fn new_shmem(&mut self, size: usize) -> Result<UnixShMem, Error> {
        let first = self.0.new_shmem(size)?;
        self.0.clone_ref(&first)
    }

    fn shmem_from_id_and_size(&mut self, id: ShMemId, size: usize) -> Result<UnixShMem, Error> {
        self.0.shmem_from_id_and_size(id, size)
    }
}
