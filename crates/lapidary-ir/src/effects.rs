//! What an op may do besides computing its results.

use bitflags::bitflags;

bitflags! {
    /// The ways in which running an op can matter, beyond its results.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Effects: u8 {
        /// It may read memory.
        const READ = 1;
        /// It may write memory, or do anything else that can be observed.
        const WRITE = 2;
        /// Its result is a new object each time.
        const ALLOCATE = 4;
        /// It may throw an exception.
        const UNWIND = 8;
        /// It may never finish.
        const DIVERGE = 16;
        /// It is undefined for some operands, so it cannot run where it did not before.
        const PARTIAL = 32;
        /// It depends on where it stands, so it is neither moved nor merged with its like.
        const PINNED = 64;
    }
}

impl Effects {
    /// Whether the op can be deleted when its results are unused.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.intersects(Self::WRITE | Self::UNWIND | Self::DIVERGE)
    }

    /// Whether its results depend on its operands alone, and it does nothing else.
    #[inline]
    pub fn is_pure(self) -> bool {
        Self::PARTIAL.contains(self)
    }

    /// Whether it can also run on paths where it did not before.
    #[inline]
    pub fn is_speculatable(self) -> bool {
        self.is_empty()
    }

    /// Whether control always goes on to the next op.
    #[inline]
    pub fn always_continues(self) -> bool {
        !self.intersects(Self::UNWIND | Self::DIVERGE)
    }
}

/// A part of memory that LLVM's `memory(...)` attribute can speak of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MemoryKind {
    /// What the pointer arguments point to.
    Argument,
    /// What the module cannot reach.
    Inaccessible,
    /// `errno`.
    Errno,
    /// All the rest.
    Other,
    /// The first piece of state that the target defines.
    #[doc(hidden)]
    Target0,
    /// The second.
    #[doc(hidden)]
    Target1,
}

impl MemoryKind {
    /// Every kind.
    #[doc(hidden)]
    pub const ALL: [MemoryKind; 6] = [
        Self::Argument,
        Self::Inaccessible,
        Self::Errno,
        Self::Other,
        Self::Target0,
        Self::Target1,
    ];
}

/// For each [`MemoryKind`], whether a function may read it and whether it may write it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    /// The same `access`, of which only reading and writing count, to all memory.
    pub fn everywhere(access: Effects) -> Self {
        MemoryKind::ALL.iter().fold(Self(0), |all, &kind| all.with(kind, access))
    }

    /// These effects with the access to one kind replaced.
    pub fn with(self, kind: MemoryKind, access: Effects) -> Self {
        let shift = 2 * kind as u16;
        Self(self.0 & !(3 << shift) | u16::from(access.bits() & 3) << shift)
    }

    /// The access to one kind of memory.
    pub fn access(self, kind: MemoryKind) -> Effects {
        Effects::from_bits_retain((self.0 >> (2 * kind as u16)) as u8 & 3)
    }

    /// The access to any memory.
    pub fn any_access(self) -> Effects {
        MemoryKind::ALL.iter().fold(Effects::empty(), |any, &kind| any | self.access(kind))
    }

    /// What both allow.
    pub fn intersect(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
