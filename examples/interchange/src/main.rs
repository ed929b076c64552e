//! Lapidary with one more pass on the polyhedral model, which moves a parallel loop innermost.

use lapidary::pass::{Pass, PassResult, pass};
use lapidary::poly::{Parallelism, ScopAnalysis, ScopContext, ScopUnit, Statement};
use lapidary::{Plugin, Toolbox};

/// For each loop of a region, whether its iterations can run at once.
struct ParallelLoops(Vec<bool>);

impl ScopAnalysis for ParallelLoops {
    fn compute(region: &ScopUnit, cx: &mut ScopContext) -> Self {
        let is_parallel = |it| region.parallelism(cx, it) == Parallelism::Parallel;
        Self(region.loops().iter().map(is_parallel).collect())
    }
}

pass! {
    /// Swaps the last two loops around a lone statement, if only the outer one is parallel.
    struct Interchange("interchange") {
        /// Whether to try it with any two loops.
        always: bool = false,
    }
    const SWAPPED = "Nests interchanged";
}

impl Pass<ScopUnit> for Interchange {
    fn run(&self, region: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let (loops, parallel) = (region.loops(), region.analysis::<ParallelLoops>(cx));
        for (it, &is_parallel) in loops.iter().zip(&parallel.0) {
            let kind = if is_parallel { "parallel" } else { "not parallel" };
            cx.remark(region.body(), it.op, || format!("'{}' is {kind}", it.counter));
        }
        let [statement] = &region.statements()[..] else { return Ok(()) };
        let [.., outer, inner] = statement.loops[..] else { return Ok(()) };
        if self.always || parallel.0[outer] && !parallel.0[inner] {
            match region.reschedule(cx, &[swapped(statement)]) {
                Ok(()) => cx.count(SWAPPED),
                Err(reason) => region.abandon(cx, reason),
            }
        }
        Ok(())
    }
}

/// `{ S[i0, i1, i2] -> [i0, i2, i1] }`
fn swapped(statement: &Statement) -> String {
    let depth = statement.loops.len();
    let counters: Vec<_> = (0..depth).map(|it| format!("i{it}")).collect();
    let mut time = counters.clone();
    time.swap(depth - 2, depth - 1);
    format!("{{ {}[{}] -> [{}] }}", statement.name, counters.join(", "), time.join(", "))
}

fn register(toolbox: &mut Toolbox) {
    toolbox.passes.add(Interchange::default);
}

fn main() -> std::process::ExitCode {
    lapidary::cli::main_with(&[Plugin::new("interchange", register)])
}
