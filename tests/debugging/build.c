// Bisection across the units of a build, which learns of it from the environment alone.
// RUN: clang -shared -fPIC -I %S/../../crates/lapidary-plugin/include %S/inputs/wrong.c -o wrong.so
// RUN: for unit in FIRST SECOND THIRD; do (echo "#define $unit"; cat %s) > $unit.c; done
// RUN: export CC='lapidary cc -O2 -Xlapidary --load-plugin=./wrong.so'; lapidary bisect --test '$CC -c THIRD.c & $CC -c FIRST.c SECOND.c; wait; clang *.o && ./a.out' | FileCheck %s
// CHECK: The test first fails after pass 'wrong-shift' on function 'half' in SECOND.c.
// CHECK-NEXT: compare -Xlapidary --bisect-limit=
// CHECK: -  {{.*}} lshr
// CHECK: +  {{.*}} ashr

// RUN: (lapidary bisect --test 'test -e built && exit 1; touch built'; echo "status $?") 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: the test did not have Lapidary optimize anything
// STALE: from scratch
// STALE: status 1

// RUN: (LAPIDARY_BISECT=absent lapidary cc -O2 -c FIRST.c; echo "status $?") 2>&1 | FileCheck %s --check-prefix=STRAY
// STRAY: cannot use the directory absent in LAPIDARY_BISECT
// STRAY: status 1

unsigned quarter(unsigned x), half(unsigned x);

#if defined FIRST
unsigned quarter(unsigned x) { return x >> 2; }
#elif defined SECOND
const char *built = __TIME__;
unsigned eighth(unsigned x) { return x >> 3; }
unsigned half(unsigned x) { return x >> 1; }
#else
int main(void) { return half(-2u) != 0x7fffffff || quarter(8) != 2; }
#endif
