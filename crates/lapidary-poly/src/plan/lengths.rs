//! The lengths of strips and tiles, and the sizes from which they pay.

#[derive(Clone, Copy)]
pub(super) struct Lengths {
    /// A nest of three or more loops is small if none of them is longer. One of fewer may be
    /// twice as long.
    pub(super) small: i128,
    /// A nest is tiny if none of its loops is longer: with a parallel innermost loop, and without.
    pub(super) tiny: [i128; 2],
    /// A product in which one loop is shorter than this at run time wastes too much of each tile.
    pub(super) thin: i128,
    /// Nor is a product worth its copies if its rows or columns are known to be at most so many.
    pub(super) short_side: i128,
    /// The same for its depths.
    pub(super) short_depth: i128,
    /// The most depths that a tile may gather between two visits to memory. The least that covers
    /// a product is taken.
    pub(super) depths: [i128; 3],
    /// The strips that products are cut out of a factorization with, one in the other.
    pub(super) blocks: [i128; 2],
    /// A strip whose borders cannot be cut again.
    pub(super) border: i128,
    /// A strip of rows that are run side by side: a vector of the narrowest floating-point lanes.
    pub(super) rows: i128,
    /// The new rows that a tile in time takes: in the loop that moves on from one tile to the
    /// next, and in a further loop.
    pub(super) advance: [i128; 2],
    /// The most sweeps in such a tile.
    pub(super) sweeps: i128,
    /// The most tiles side by side in a block of rows or of columns.
    pub(super) panels: i128,
    /// Whether a grid is tiled in time though it fits the cache.
    pub(super) tiles_any_grid: bool,
    /// How many statement instances, or vectors of them, make it worth waking other threads.
    pub(super) shared_work: i128,
}

impl Lengths {
    pub(super) const USUAL: Self = Self {
        small: 32,
        tiny: [5, 10],
        thin: 6,
        short_side: 24,
        short_depth: 11,
        depths: [16, 128, 256],
        blocks: [128, 16],
        border: 64,
        rows: 16,
        advance: [8, 16],
        sweeps: 16,
        panels: 512,
        tiles_any_grid: false,
        shared_work: crate::program::LEAST_SHARED_WORK,
    };

    /// With these, arrays of a few dozen elements a side take every path of the new loops.
    pub(super) const MINIATURE: Self = Self {
        small: 9,
        tiny: [3, 2],
        thin: 1,
        short_side: 1,
        short_depth: 1,
        depths: [2, 6, 11],
        blocks: [6, 2],
        border: 3,
        rows: 3,
        advance: [2, 3],
        sweeps: 3,
        panels: 2,
        tiles_any_grid: true,
        shared_work: 2,
    };
}
