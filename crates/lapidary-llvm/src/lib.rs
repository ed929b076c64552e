//! Reads and writes the text form of LLVM IR.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! Both directions work in parallel on the current rayon pool, whose threads need stacks of
//! [`lapidary_ir::STACK_SIZE`] for deeply nested input. Results do not depend on the thread count.
//!
//! ```
//! let text = "define i8 @same(i8 %x) {\n  ret i8 %x\n}\n";
//! let module = lapidary_llvm::read(text.as_bytes(), Default::default())?;
//! let mut written = Vec::new();
//! lapidary_llvm::write(&module, &mut written)?;
//! assert_eq!(written, text.as_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod float;
mod read;
mod spelling;
mod write;

pub use read::read;
#[doc(hidden)]
pub use spelling::flag_words;
pub use write::{WriteError, write, write_function};
