//! The collector: mark and sweep, conservative, and without moving anything.
//!
//! The heap is one reserved range of blocks. A block holds cells of one size, or is part of one
//! large object. Any word that points into a cell keeps it alive, so marking needs no types. Sweeping
//! is lazy: allocation bumps a cursor through the next run of unmarked cells.

use std::any::Any;
use std::ptr::null_mut;

use crate::abi::{FLOAT_OFFSET, GRANULE, MAX_INLINE_SIZE};
use crate::value::Global;

const BLOCK: usize = 16 << 10;
const LARGER_CELLS: [usize; 12] =
    [320, 384, 448, 512, 640, 768, 1024, 1360, 1632, 2048, 2720, 4096];
const SMALL_SIZES: usize = MAX_INLINE_SIZE / GRANULE + 1;
const SIZES: usize = SMALL_SIZES + LARGER_CELLS.len();
/// The least that is allocated between two collections.
const MIN_BUDGET: usize = 3 << 20;
/// The most that is allocated between two collections, beyond a share of what is alive.
const MAX_SLACK: usize = 8 << 20;
/// Past this the heap asks for huge pages, since following references mostly waits for the TLB.
/// A smaller heap gains less from them than they cost where a hypervisor must supply each one.
const SMALL_PAGES: usize = 128 << 20;
/// A dead object this large goes back to the system.
const RELEASED_SIZE: usize = 8 << 20;

#[derive(Clone, Copy)]
#[repr(C)]
struct Run {
    cursor: usize,
    limit: usize,
}

/// For each size, the free cells that come next: first of those that are scanned, then of the others.
#[unsafe(export_name = "py_runs")]
static RUNS: Global<[Run; 2 * SIZES]> = Global::new([Run { cursor: 0, limit: 0 }; 2 * SIZES]);

/// Most cells have their mark in the first cache line, so that marking one waits for memory once.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Block {
    /// The size of its cells, or of the large object; 0 if it is free.
    cell: usize,
    /// 2³² over that, rounded up; 0 for a large object.
    reciprocal: u32,
    /// The block in which the cells or the object start.
    first: u32,
    cells: u16,
    live_cells: u16,
    pool: u8,
    is_scanned: bool,
    is_dirty: bool,
    /// A bit for each cell.
    marks: [u64; BLOCK / GRANULE / 64],
}

impl Block {
    fn is_marked(&self, index: usize) -> bool {
        self.marks[index / 64] >> (index % 64) & 1 != 0
    }

    /// The first cell from `index` on whose mark is as wanted, or the number of cells.
    #[inline]
    fn next_cell(&self, mut index: usize, is_marked: bool) -> usize {
        while index < self.cells.into() {
            let word = self.marks[index / 64];
            match (if is_marked { word } else { !word }) >> (index % 64) {
                0 => index = (index | 63) + 1,
                rest => return (index + rest.trailing_zeros() as usize).min(self.cells.into()),
            }
        }
        self.cells.into()
    }
}

struct Pool {
    /// The last is the block in use.
    partly_free: Vec<usize>,
    /// How many cells of that have been swept.
    swept: usize,
}

struct Heap {
    base: usize,
    reserved: usize,
    blocks: Vec<Block>,
    pools: [Pool; 2 * SIZES],
    /// Where the searches for one free block, and for several, go on.
    searches: [usize; 2],
    allocated: usize,
    budget: usize,
    stack_base: usize,
    roots: Vec<(usize, usize)>,
    pending: Vec<(usize, usize)>,
    /// Memory outside the heap, with the object that it dies with and its size.
    owned: Vec<(usize, Box<dyn Any>, usize)>,
    is_permanent: bool,
    /// When every allocation collects: the objects, so that each can be spoilt as it dies.
    stressed: Option<Vec<(usize, usize)>>,
}

static HEAP: Global<Heap> = Global::new(Heap {
    base: 0,
    reserved: 0,
    blocks: Vec::new(),
    pools: [const { Pool { partly_free: Vec::new(), swept: 0 } }; 2 * SIZES],
    searches: [0; 2],
    allocated: 0,
    budget: MIN_BUDGET,
    stack_base: 0,
    roots: Vec::new(),
    pending: Vec::new(),
    owned: Vec::new(),
    is_permanent: false,
    stressed: None,
});

fn reserve(bytes: usize) -> Option<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping disturbs nothing.
    let start =
        unsafe { libc::mmap(null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start as usize)
}

/// Prepares the heap of a thread whose frames all lie below `stack_base`.
pub fn initialize(stack_base: usize, is_stressed: bool) {
    let mut heap = HEAP.get();
    let mut sizes = (24..=38).rev().map(|bits| 1usize << bits);
    let found = sizes.find_map(|size| Some((reserve(size)?, size)));
    (heap.base, heap.reserved) = found.unwrap_or_else(|| out_of_memory());
    #[cfg(target_os = "linux")]
    if let Some(rest) = heap.reserved.checked_sub(SMALL_PAGES) {
        let start = (heap.base + SMALL_PAGES) as *mut libc::c_void;
        // SAFETY: it is only advice.
        unsafe { libc::madvise(start, rest, libc::MADV_HUGEPAGE) };
    }
    heap.stack_base = stack_base;
    heap.stressed = is_stressed.then(Vec::new);
}

fn out_of_memory() -> ! {
    crate::modules::io::flush_all();
    eprintln!("MemoryError");
    std::process::exit(1)
}

/// Whether an object of this size can be asked for at all.
pub fn could_hold(bytes: usize) -> bool {
    bytes < HEAP.get().reserved / 8
}

/// Zeroed memory that may hold references.
#[inline(always)]
pub fn allocate(size: usize) -> *mut u8 {
    allocate_in(size, 0)
}

/// Zeroed memory that keeps nothing else alive.
#[inline(always)]
pub fn allocate_plain(size: usize) -> *mut u8 {
    allocate_in(size, SIZES)
}

#[inline(always)]
fn allocate_in(size: usize, first_pool: usize) -> *mut u8 {
    if size <= MAX_INLINE_SIZE {
        let granules = size.div_ceil(GRANULE).max(1);
        let run = &mut RUNS.get()[first_pool + granules];
        if run.cursor < run.limit {
            let found = run.cursor;
            run.cursor += granules * GRANULE;
            return found as *mut u8;
        }
    }
    allocate_slowly(size.max(1), first_pool)
}

#[unsafe(no_mangle)]
extern "C" fn py_allocate(size: usize) -> *mut u8 {
    allocate(size)
}

#[inline(never)]
fn allocate_slowly(size: usize, first_pool: usize) -> *mut u8 {
    if HEAP.get().is_permanent {
        return vec![0u128; size.div_ceil(GRANULE)].leak().as_mut_ptr().cast();
    }
    if HEAP.get().allocated > HEAP.get().budget || HEAP.get().stressed.is_some() {
        collect();
    }
    let heap = &mut *HEAP.get();
    let small = (size <= MAX_INLINE_SIZE).then(|| size.div_ceil(GRANULE));
    let larger = || {
        Some(LARGER_CELLS.partition_point(|&cell| cell < size))
            .filter(|&it| it < LARGER_CELLS.len())
    };
    let found = (small.map(|index| (index, index * GRANULE)))
        .or_else(|| larger().map(|index| (SMALL_SIZES + index, LARGER_CELLS[index])));
    let address = match found {
        Some((index, cell)) => {
            let run = &mut RUNS.get()[first_pool + index];
            if run.cursor >= run.limit {
                *run = heap.next_run(first_pool + index, cell);
            }
            run.cursor += cell;
            run.cursor - cell
        }
        None => heap.allocate_large(size.next_multiple_of(GRANULE), first_pool == 0),
    };
    heap.stressed.iter_mut().for_each(|objects| objects.push((address, size)));
    address as *mut u8
}

/// Runs `make`, whose objects are never freed or scanned, so must refer to no others.
pub fn permanently<T>(make: impl FnOnce() -> T) -> T {
    let runs = std::mem::replace(&mut *RUNS.get(), [Run { cursor: 0, limit: 0 }; 2 * SIZES]);
    let was_permanent = std::mem::replace(&mut HEAP.get().is_permanent, true);
    let made = make();
    HEAP.get().is_permanent = was_permanent;
    *RUNS.get() = runs;
    made
}

/// Keeps alive what the `size` bytes at `start`, outside the heap, refer to.
pub fn add_root<T>(start: *const T, size: usize) {
    HEAP.get().roots.push((start as usize, size));
}

/// Zeroes an object from `offset` on, so that what was there keeps nothing alive.
pub fn clear_from<T>(object: *mut T, offset: usize) {
    let heap = HEAP.get();
    if let Some((block, _)) = heap.cell_of(object as usize) {
        let size = heap.blocks[block].cell.saturating_sub(offset);
        // SAFETY: these bytes are the rest of its cell.
        unsafe { object.cast::<u8>().add(offset).write_bytes(0, size) };
    }
}

/// Drops `content` once `owner` has died.
pub fn own<T: Any, O>(owner: *mut O, content: T, size: usize) -> *mut T {
    let (heap, mut content) = (&mut *HEAP.get(), Box::new(content));
    let address = &raw mut *content;
    heap.allocated += size + 64;
    heap.owned.push((owner as usize, content, size + 64));
    if heap.allocated > heap.budget {
        // So that the next allocation takes the slow way, and collects.
        RUNS.get().iter_mut().for_each(|run| run.limit = 0);
    }
    address
}

#[inline(never)]
fn collect() {
    let mut registers = std::mem::MaybeUninit::<libc::ucontext_t>::zeroed();
    // SAFETY: it only fills the structure, which puts the registers on the stack.
    unsafe { libc::getcontext(registers.as_mut_ptr()) };
    let (heap, top) = (&mut *HEAP.get(), registers.as_ptr() as usize);
    heap.clear_marks();
    heap.pending.push((top, heap.stack_base - top));
    heap.pending.extend_from_slice(&heap.roots);
    heap.mark();
    crate::class::forget_lookups();
    crate::shape::forget_dead(|address| heap.is_alive(address));
    heap.sweep(heap.stack_base - top);
    std::hint::black_box(&registers);
}

#[inline(always)]
pub fn prefetch(_address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is only a hint.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            _address as *const i8,
        );
    }
}

impl Heap {
    /// The block and the number of the cell that a word points into.
    #[inline(always)]
    fn cell_of(&self, word: usize) -> Option<(usize, usize)> {
        // Compiled code may hold a value unboxed as a number, which changes only the tag's bits.
        let offset = (word % FLOAT_OFFSET as usize).wrapping_sub(self.base);
        let block = self.blocks.get(offset / BLOCK)?;
        let index = (offset % BLOCK * block.reciprocal as usize) >> 32;
        (index < block.cells.into()).then_some((block.first as usize, index))
    }

    fn is_alive(&self, address: usize) -> bool {
        self.cell_of(address).is_none_or(|(block, index)| self.blocks[block].is_marked(index))
    }

    fn clear_marks(&mut self) {
        for block in self.blocks.iter_mut().filter(|block| block.live_cells != 0) {
            (block.live_cells, block.marks) = Default::default();
        }
    }

    fn mark(&mut self) {
        /// Scanning a large object piece by piece keeps the list of pending ones short.
        const PIECE: usize = 4096;
        // An object waits here for a few turns, while the processor fetches it.
        const QUEUE: usize = 16;
        let (mut waiting, mut head, mut tail) = ([(0, 0); QUEUE], 0, 0);
        let (base, mut pending) = (self.base, std::mem::take(&mut self.pending));
        loop {
            while tail - head < QUEUE
                && let Some((start, size)) = pending.pop()
            {
                for reach in [1, 65, 129, 193, 256] {
                    prefetch(start + size.min(reach) - 1);
                }
                (waiting[tail % QUEUE], tail) = ((start, size), tail + 1);
            }
            if head == tail {
                break;
            }
            let (start, size) = waiting[head % QUEUE];
            head += 1;
            if size > PIECE {
                pending.push((start + PIECE, size - PIECE));
            }
            pending.reserve(PIECE / 8);
            let (room, mut found) = (pending.spare_capacity_mut(), 0);
            for index in 0..size.min(PIECE) / 8 {
                // SAFETY: the range is an object, a root or the stack.
                let word = unsafe { (start as *const usize).add(index).read_volatile() };
                let Some((first, index)) = self.cell_of(word) else { continue };
                // Without a branch, since the processor cannot foresee which cells are marked.
                let block = &mut self.blocks[first];
                let is_new = !block.is_marked(index);
                block.marks[index / 64] |= 1 << (index % 64);
                block.live_cells += u16::from(is_new);
                room[found].write((base + first * BLOCK + index * block.cell, block.cell));
                found += usize::from(is_new & block.is_scanned);
            }
            // SAFETY: so many were written.
            unsafe { pending.set_len(pending.len() + found) };
        }
        self.pending = pending;
    }

    fn sweep(&mut self, mut live: usize) {
        let mut owned = std::mem::take(&mut self.owned);
        owned.retain(|entry| self.is_alive(entry.0));
        live += owned.iter().map(|entry| entry.2).sum::<usize>();
        self.owned = owned;
        if let Some(mut objects) = self.stressed.take() {
            for (dead, size) in objects.extract_if(.., |object| !self.is_alive(object.0)) {
                // SAFETY: the object is dead.
                unsafe { std::slice::from_raw_parts_mut(dead as *mut u64, size.div_ceil(8)) }
                    .fill(0xBAD);
            }
            self.stressed = Some(objects);
        }
        for (pool, run) in self.pools.iter_mut().zip(RUNS.get().iter_mut()) {
            pool.partly_free.clear();
            (pool.swept, run.limit) = (0, 0);
        }
        let mut index = 0;
        while let Some(&block) = self.blocks.get(index) {
            let (span, used) =
                (block.cell.div_ceil(BLOCK).max(1), usize::from(block.live_cells) * block.cell);
            live += used;
            if used == 0 {
                let release = block.cell >= RELEASED_SIZE;
                if release {
                    let start = (self.base + index * BLOCK) as *mut libc::c_void;
                    // SAFETY: the blocks are free, and will read as zeros.
                    unsafe { libc::madvise(start, span * BLOCK, libc::MADV_DONTNEED) };
                }
                let is_dirty = block.is_dirty && !release;
                self.blocks[index..index + span].fill(Block { is_dirty, ..Block::default() });
            } else if block.reciprocal != 0 && used + block.cell.max(BLOCK / 8) <= BLOCK {
                self.pools[usize::from(block.pool)].partly_free.push(index);
            }
            index += span;
        }
        // With what is only partly used, the heap then stays below twice what is alive.
        let budget = live / 4 * 3 + (2 * live).min(MAX_SLACK);
        (self.searches, self.allocated, self.budget) = ([0; 2], 0, budget.max(MIN_BUDGET));
    }

    /// Finds `count` free blocks in a row, zeroes them and describes them as `like`.
    fn take_blocks(&mut self, count: usize, like: Block) -> usize {
        let search = &mut self.searches[usize::from(count > 1)];
        let mut first = *search;
        while *search - first < count && *search < self.blocks.len() {
            *search += 1;
            if self.blocks[*search - 1].cell != 0 {
                first = *search;
            }
        }
        if (first + count) * BLOCK > self.reserved {
            out_of_memory();
        }
        *search = first + count;
        self.blocks.resize(self.blocks.len().max(first + count), Block::default());
        for index in first..first + count {
            let taken = Block { first: first as u32, is_dirty: true, ..like };
            if std::mem::replace(&mut self.blocks[index], taken).is_dirty {
                // SAFETY: the block was free.
                unsafe { ((self.base + index * BLOCK) as *mut u8).write_bytes(0, BLOCK) };
            }
        }
        self.allocated += count * BLOCK;
        self.base + first * BLOCK
    }

    fn allocate_large(&mut self, size: usize, is_scanned: bool) -> usize {
        // One granule more, so that the address of its end keeps it alive.
        let cell = size + GRANULE;
        self.take_blocks(
            cell.div_ceil(BLOCK),
            Block { cell, cells: 1, is_scanned, ..Block::default() },
        )
    }

    fn next_run(&mut self, pool: usize, cell: usize) -> Run {
        let most = if self.stressed.is_some() { 1 } else { BLOCK };
        let Pool { partly_free, swept } = &mut self.pools[pool];
        while let Some(&index) = partly_free.last() {
            let block = &self.blocks[index];
            let start = block.next_cell(*swept, false);
            *swept = block.next_cell(start, true).min(start + most);
            if start < *swept {
                let (cursor, size) =
                    (self.base + index * BLOCK + start * cell, (*swept - start) * cell);
                // SAFETY: the cells are dead.
                unsafe { (cursor as *mut u8).write_bytes(0, size) };
                self.allocated += size;
                return Run { cursor, limit: cursor + size };
            }
            partly_free.pop();
            *swept = 0;
        }
        let cells = (BLOCK / cell) as u16;
        let reciprocal = (1u64 << 32).div_ceil(cell as u64) as u32;
        let like = Block { cell, reciprocal, cells, pool: pool as u8, ..Block::default() };
        let cursor = self.take_blocks(1, Block { is_scanned: pool < SIZES, ..like });
        Run { cursor, limit: cursor + most.min(cells.into()) * cell }
    }
}
