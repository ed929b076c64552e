// Every part is tried, and each fault is placed in the whole file.
// RUN: lapidary opt %s --split-input-file > %t.out 2> %t.err; test $? = 1
// RUN: FileCheck %s --check-prefix=PARTS < %t.out && FileCheck %s --check-prefix=FAULTS < %t.err
// A file is replaced only by a complete result.
// RUN: echo old > %t; lapidary opt %s --split-input-file -o %t 2> /dev/null; test $? = 1 && grep -qx old %t
// RUN: lapidary opt %s --split-input-file --emit=llvm 2> %t.err; test $? = 2

// The format of standard input comes from its text.
// RUN: sed '/^\/\/ -----/,$d' %s > %t.mlir
// RUN: lapidary opt - --mlir-print-op-generic --allow-unregistered-dialect < %t.mlir | FileCheck %s --check-prefix=GENERIC
// RUN: lapidary opt %t.mlir --mlir-print-debuginfo | FileCheck %s --check-prefix=LOCATED

// LLVM IR goes through MLIR's syntax and comes back.
// RUN: lapidary opt %t.mlir --emit=llvm -o %t.ll && lapidary opt %t.ll --emit=mlir | mlir-opt --allow-unregistered-dialect | lapidary opt - --emit=llvm | diff %t.ll -

func.func @first(%x: i8) -> i8 {
  // GENERIC: "arith.muli"(%x, %x) <{overflowFlags = #arith.overflow<nsw>}> : (i8, i8) -> i8
  // LOCATED: arith.muli %x, %x overflow<nsw> : i8 loc("out.mlir":[[@LINE+1]]:8)
  %y = arith.muli %x, %x overflow<nsw> : i8
  // LOCATED: return %y : i8 loc("stated")
  return %y : i8 loc("stated")
}

// PARTS: @first
// PARTS-COUNT-2: {{^// -+$}}
// PARTS: @third

// -----

// FAULTS: mlir-flags.mlir:[[@LINE+2]]:6: error: {{.*}} the dialect 'tensor'
// FAULTS: help: {{.*}} --mlir-print-op-generic
%t = tensor.empty() : tensor<4xf32>

// -----

func.func private @third()

// -----

// FAULTS: mlir-flags.mlir:[[@LINE+1]]:27: error: expected a type
func.func private @fourth(int)
