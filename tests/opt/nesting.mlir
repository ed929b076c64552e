func.func @outer(%n: index, %c: i1) {
  %unused = arith.addi %n, %n : index
  scf.for %i = %n to %n step %n {
    scf.if %c {
      "test.inner"() : () -> ()
    }
  }
  scf.if %c {
    "test.outer"() : () -> ()
    "test.outer"() : () -> ()
  }
  return
}

module @nested {
  func.func @inner(%n: index) {
    %unused = arith.muli %n, %n : index
    return
  }
  "test.holder"() ({
    func.func @innermost(%n: index) {
      %unused = arith.subi %n, %n : index
      return
    }
    "test.end"() : () -> ()
  }) : () -> ()
}

// An anchor selects the functions inside such ops. One that is nowhere, or unknown, selects none.
// RUN: left() { lapidary opt %s -p "$1" | grep -oE 'addi|muli|subi' | xargs echo -n; echo ';'; }; { left 'builtin.module(func.func(dce))'; left 'builtin.module(builtin.module(func.func(dce)))'; left 'builtin.module(builtin.module(test.holder(dce)))'; left 'builtin.module(no.such(func.func(dce)))'; } | tr -d '\n' | grep -Fx ';addi;addi muli;addi muli subi;'
// RUN: lapidary opt --print-pipeline -p 'builtin.module(a.b(dce,c.d(any(sccp)),sroa))' > %t && lapidary opt --print-pipeline -p "$(cat %t)" | diff - %t
// RUN: grep -Fx 'function<within={a.b}>(dce),function<within={a.b,c.d}>(sccp),function<within={a.b}>(sroa)' %t
// RUN: not lapidary opt %s -p 'scf.for(dce)' 2>&1 | grep -F "'scf.for' holds no functions"

// A pass on ops runs on those that it declares, inner ones first.
// RUN: shown() { lapidary-test opt %s --verify-each --verify-analyses --disable-output -p "$1" 2>&1 | xargs; }; { shown test-show; shown 'builtin.module(func.func(scf.if(test-show)))'; shown 'scf.for(scf.if(test-show))'; shown test-erase,test-show; shown 'func.func(any(scf.for(fixpoint(test-show))))'; } | FileCheck %s --match-full-lines
// CHECK:      scf.if holds 2 scf.for holds 4 scf.if holds 3
// CHECK-NEXT: scf.if holds 2 scf.if holds 3
// CHECK-NEXT: scf.if holds 2
// CHECK-NEXT: scf.for holds 1
// CHECK-NEXT: scf.for holds 4
// RUN: lapidary-test opt --print-pipeline -p 'dce,scf.for(test-show),test-show' > %t && lapidary-test opt --print-pipeline -p "$(cat %t)" | diff - %t
// RUN: grep -Fx 'function(dce,op<name=scf.for>(test-show),op(test-show))' %t
// RUN: not lapidary-test opt %s -p 'scf.for(test-erase)' 2>&1 | grep -F "'test-erase' runs on 'scf.if', not on 'scf.for'"

// IR is printed in its own format.
// RUN: lapidary opt %s -p dce --print-changed --filter-print-funcs=inner --disable-output 2>&1 | FileCheck %s --check-prefix=CHANGED --match-full-lines
// CHANGED:      // *** IR Changed By dce on inner{{( at .*)?}} ***
// CHANGED-NEXT: @@ @inner
// CHANGED-NEXT: func.func @inner(%n: index) {
// CHANGED-NEXT: - %unused = arith.muli %n, %n : index
