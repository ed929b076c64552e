# A `for` over a simple generator makes none, and its numbers stay unboxed.
# RUN: lapidary py build --emit=llvm %s -o %t
# RUN: sed -n '/^define.*@__main__.total/,/^}/p' %t | FileCheck %s --implicit-check-not=py_allocate --implicit-check-not=py_advance --implicit-check-not='call ptr @__main__'

# CHECK: fmul double {{.*}}, 5.000000e-01
def halves(count):
    for n in range(count):
        yield n * 0.5


def total(count):
    result = 0.0
    for half in halves(count):
        result += half
    return result


print([total][0](10))
