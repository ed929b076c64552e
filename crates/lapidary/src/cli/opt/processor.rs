//! `--target-cpu`: the processor of the functions that name none.

use lapidary_ir::{
    Attr, Context, Dict, GlobalKind, Module, NamedAttr, Registry, Target, VectorShape,
};

const CPU: &str = "target-cpu";
const FEATURES: &str = "target-features";

/// How the names of 64-bit Arm processors start. All of them have Neon.
const ARM_FAMILIES: [&str; 5] = ["apple-", "cortex-a", "cortex-x", "neoverse-", "ampere"];

/// A processor, as LLVM's function attributes describe it.
#[derive(Clone)]
pub(super) struct Processor {
    pub(super) name: String,
    /// Those that its name does not imply, to our passes.
    features: String,
}

impl Processor {
    pub(super) fn parse(name: &str) -> Result<Self, &'static str> {
        if name == "native" {
            return Self::native().ok_or("Lapidary cannot tell what this machine's processor has");
        }
        let is_arm = ARM_FAMILIES.iter().any(|family| name.starts_with(family));
        let features = if is_arm { "+neon" } else { "" };
        let named = Self { name: name.to_owned(), features: features.to_owned() };
        let cx = Context::new(Registry::default().into(), Default::default());
        if named.vector_shape(&cx, Dict::EMPTY).is_none() {
            return Err(
                "expected 'native', or a processor such as x86-64-v3, skylake, znver4 or neoverse-n1",
            );
        }
        Ok(named)
    }

    #[cfg(target_arch = "x86_64")]
    fn native() -> Option<Self> {
        macro_rules! detected {
            ($($rust:tt $(as $llvm:literal)?),*) => {
                [$((is_x86_feature_detected!($rust), [$($llvm,)? $rust][0])),*]
            };
        }
        let second =
            detected!("sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "cmpxchg16b" as "cx16");
        let third =
            detected!("avx", "avx2", "bmi1" as "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe");
        let fourth = detected!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl");
        let levels: [&[(bool, &str)]; 3] = [&second, &third, &fourth];
        let reached = levels.iter().take_while(|level| level.iter().all(|it| it.0)).count();
        let present = levels.into_iter().flatten().filter(|it| it.0);
        Some(Self {
            name: ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"][reached].to_owned(),
            features: present.map(|it| format!("+{}", it.1)).collect::<Vec<_>>().join(","),
        })
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn native() -> Option<Self> {
        let arm = || Self { name: "generic".to_owned(), features: "+neon".to_owned() };
        cfg!(target_arch = "aarch64").then(arm)
    }

    /// A function's attributes, with this processor unless they have one.
    fn complete(&self, cx: &Context, attrs: Dict) -> Dict {
        if [CPU, FEATURES].iter().any(|key| cx.string_attr(attrs, key).is_some()) {
            return attrs;
        }
        let entries = [(CPU, &self.name), (FEATURES, &self.features)];
        entries.into_iter().filter(|it| !it.1.is_empty()).fold(attrs, |attrs, (key, value)| {
            let value = Attr::String(cx.name(value));
            cx.with_entry(attrs, NamedAttr { key: cx.name(key), quoted: true, value })
        })
    }

    /// Tells LLVM's code generator what the passes took the functions to run on.
    pub(super) fn record_in(&self, module: &mut Module) {
        let cx = module.cx().clone();
        for symbol in module.bodies().map(|it| it.0).collect::<Vec<_>>() {
            let mut global = module.symbols()[symbol].clone();
            if let GlobalKind::Function(function) = &mut global.kind {
                function.attrs.function = self.complete(&cx, function.attrs.function);
            }
            module.symbols_mut().set(symbol, global);
        }
    }
}

impl Target for Processor {
    fn name(&self) -> &str {
        &self.name
    }

    fn vector_shape(&self, cx: &Context, function_attrs: Dict) -> Option<VectorShape> {
        VectorShape::of_function(cx, self.complete(cx, function_attrs))
    }
}
