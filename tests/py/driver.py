# `py run` passes on arguments, input and the exit status; `py build` needs nothing beside it.
# RUN: echo typed | lapidary py run -O1 %s -O3 --help > %t; test $? = 3 && FileCheck %s < %t
# RUN: cp %s copy.py && lapidary py build copy.py -o program && rm copy.py
# RUN: echo typed | env -i ./program -O3 --help > %t; test $? = 3 && FileCheck %s < %t
# CHECK: ['-O3', '--help'] typed

# RUN: not lapidary py build %s -o %s 2>&1 | FileCheck %s --check-prefix=REPLACE
# REPLACE: error: the output would replace
# RUN: not lapidary py run missing.py 2>&1 | FileCheck %s --check-prefix=MISSING
# MISSING: error: cannot read missing.py

# Each level reads back, and the rest of the way gives the same program.
# RUN: lapidary py build --emit=pyhir %s -o hir.mlir && grep -q pyHIR.func hir.mlir
# RUN: lapidary py build --emit=py %s -o py.mlir && grep -q py.make_tuple py.mlir
# RUN: lapidary py build --emit=pymem %s -o mem.mlir && grep -q pyMem.allocate mem.mlir
# RUN: for level in hir py mem; do lapidary opt $level.mlir | diff - $level.mlir || exit 1; done
# RUN: lapidary opt mem.mlir --passes=convert-py-to-llvm --emit=llvm | opt -disable-output
# RUN: lapidary opt hir.mlir --passes='python<O2>' --emit=llvm | opt -disable-output
# RUN: lapidary py build --emit=llvm -j1 %s | diff - <(lapidary py build --emit=llvm -j2 %s)
import sys


def pair():
    return sys.argv[1:], input()


print(*pair())
sys.exit(3)
