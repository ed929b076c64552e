# `x` is tested once. The comparison tests its operands only after a product that the runtime made.
# RUN: lapidary py build --emit=llvm -o - %s | FileCheck %s

# CHECK-LABEL: define {{.*}} @__main__.exceeds(
# CHECK: call { i64, i1 } @llvm.smul.with.overflow.i64
# CHECK: inttoptr
# CHECK-NOT: {{icmp|br i1}}
# CHECK: br label %[[COMPARISON:[0-9]+]]
# CHECK: [[SLOW:%[0-9]+]] = call ptr @py_binary(i64 2,
# CHECK: {{^}}[[COMPARISON]]:
# CHECK-NOT: {{icmp|br i1}}
# CHECK: icmp sgt
# CHECK: [[BITS:%[0-9]+]] = ptrtoint ptr [[SLOW]]
# CHECK-NEXT: and i64 [[BITS]],
def exceeds(x):
    return x * x > x


print([exceeds][0](3), list(map(exceeds, [2.5])))
