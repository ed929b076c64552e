; RUN: lapidary passes --markdown | diff %S/../../docs/passes.md - || { echo 'docs/passes.md is out of date: run `cargo xtask reference`'; false; }
