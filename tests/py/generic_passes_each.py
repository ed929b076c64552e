# What each generic pass does to Python's IR. `generic_passes.py` has the result of them all.
# RUN: show() { lapidary py build --emit=llvm -o %t --print-before=$1 --print-after=$1 ${3:+--filter-print-funcs=__main__.$3} %s 2>&1 | FileCheck %s --check-prefix=$2; }; show global-sroa SPLIT && show fold-globals FOLD && show global-load-store-elimination GLOBAL remember && show inliner INLINE add_up && show load-forwarding FORWARD make && show heap-to-stack STACK add_up && show sroa CELLS add_up && show conditionals-implications TESTS small

# SPLIT: Before global-sroa
# SPLIT: name = "__main__.variables"
# SPLIT: After global-sroa
# SPLIT-NOT: name = "__main__.variables"
# SPLIT: name = "__main__.variables.0"

# Only `last` and `Point` are used outside the module's own code.
# FOLD: Before fold-globals
# FOLD-COUNT-10: name = "__main__.variables.
# FOLD: After fold-globals
# FOLD-COUNT-2: name = "__main__.variables.
# FOLD-NOT: name = "__main__.variables.
last = None


# GLOBAL: Before global-load-store-elimination
# GLOBAL: load ptr, ptr @__main__.variables
# GLOBAL: After global-load-store-elimination
# GLOBAL-NOT: load ptr, ptr @__main__.variables
def remember(n):
    global last
    last = n
    return last


class Point:
    def __init__(self, x):
        self.x = x


# The inline cache of `self.x` is found without asking the new object for its shape.
# FORWARD: Before load-forwarding
# FORWARD: [[OBJECT:%[0-9]+]] = pyMem.allocate
# FORWARD: load ptr, ptr [[OBJECT]],
# FORWARD: After load-forwarding
# FORWARD: [[OBJECT:%[0-9]+]] = pyMem.allocate
# FORWARD-NOT: load ptr, ptr [[OBJECT]],
def make(x):
    return Point(x)


# INLINE: Before inliner
# INLINE-COUNT-2: call ptr @"__main__.add_up.<locals>.add"
# INLINE: After inliner
# INLINE-NOT: call ptr

# STACK: pyMem.allocate i64 80
# STACK: After heap-to-stack
# STACK: alloca [10 x ptr]

# The cell is free to go only once the closure has, in the second round of `fixpoint`.
# CELLS: alloca [10 x ptr]
# CELLS: After sroa
# CELLS-NOT: alloca [10 x ptr]
# CELLS: alloca [2 x ptr]
# CELLS: After sroa
# CELLS-NOT: {{alloca|pyMem.allocate}}
def add_up(limit):
    total = 0

    def add(n):
        nonlocal total
        total += n

    add(limit)
    add(2)
    return total


# Once `limit` is known to be a small integer, the length of its range needs no such test.
# TESTS: Before conditionals-implications
# TESTS-NOT: br i1 true
# TESTS: After conditionals-implications
# TESTS: br i1 true
def small(limit):
    for n in range(limit):
        print(n)


print([make, remember, add_up, small], last)
