# `heap-to-stack` takes the tuples that are only looked at, also in loops and recursive functions.
# RUN: lapidary py build --emit=llvm --stats %s -o %t 2> stats
# RUN: FileCheck %s --check-prefix=STATS < stats
# RUN: sed -n '/^define.*@__main__.looks/,/^}/p' %t | FileCheck %s --check-prefix=STACK --implicit-check-not=py_allocate
# RUN: sed -n '/^define.*@__main__.keeps/,/^}/p' %t | FileCheck %s --check-prefix=HEAP --implicit-check-not="alloca [5"
# RUN: sed -n '/^define.*@__main__.suspends/,/^}/p' %t | FileCheck %s --check-prefix=HEAP --implicit-check-not="alloca [5"

# STATS: Heap allocations replaced
# STACK: alloca [5 x ptr]
# HEAP: py_allocate
def looks(a, b):
    for n in (a, b):
        if (n, a) < (b, n) or n in (a, b):
            print("%s %s" % (n, a))
            looks(n, b)


def keeps(a, b):
    return (a, a) == b


def suspends(a, b):
    for n in (a, b):
        yield n


print([looks, keeps, suspends])
