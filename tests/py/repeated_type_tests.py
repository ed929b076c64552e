# `x` is tested once. The sum tests its operands only after a product that the runtime made.
# RUN: lapidary py build --emit=llvm -o - %s | FileCheck %s

# CHECK-LABEL: define {{.*}} @__main__.polynomial(
# CHECK: call { i64, i1 } @llvm.smul.with.overflow.i64
# CHECK: inttoptr
# CHECK-NOT: {{icmp|br i1}}
# CHECK: br label %[[SUM:[0-9]+]]
# CHECK: [[SLOW:%[0-9]+]] = call ptr @py_binary(i64 2,
# CHECK: {{^}}[[SUM]]:
# CHECK-NOT: {{icmp|br i1}}
# CHECK: add nsw i64
# CHECK: [[BITS:%[0-9]+]] = ptrtoint ptr [[SLOW]]
# CHECK-NEXT: and i64 [[BITS]],
def polynomial(x):
    return x * x + x


print([polynomial][0](3), list(map(polynomial, [2.5])))
