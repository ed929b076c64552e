# Operators in a row test their operands once, and box nothing in between.
# RUN: lapidary py build --emit=llvm -o - %s | FileCheck %s

# CHECK-LABEL: define {{.*}} @__main__.polynomial(
# CHECK: [[PRODUCT:%[0-9]+]] = fmul double
# CHECK-NEXT: [[SUM:%[0-9]+]] = fadd double {{.*}}[[PRODUCT]]
# CHECK-NEXT: fcmp {{ord|uno}} double [[SUM]]
def polynomial(x):
    return x * x + x


print([polynomial][0](3), list(map(polynomial, [2.5])))
