//! Reads, verifies and writes LLVM IR.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    lapidary_fuzz::round_trip(text, lapidary::llvm::read, |module| {
        let mut written = Vec::new();
        lapidary::llvm::write(module, &mut written).ok().map(|()| written)
    });
});
