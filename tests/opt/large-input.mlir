// The text of a large file is freed once it is parsed, and read again for a diagnostic.
//
// RUN: (cat %s; yes '// padding' | head -n 200000; true) > %t.mlir
// RUN: (lapidary opt %t.mlir --emit=llvm 2>&1; true) | FileCheck %s

// CHECK: .mlir:[[@LINE+3]]:3: error: {{.*}}cannot lower 'other.op'
// CHECK-NEXT: "other.op"()
func.func @f() {
  "other.op"() : () -> ()
  return
}
