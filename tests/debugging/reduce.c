// RUN: clang -shared -fPIC -I %S/../../crates/lapidary-plugin/include %S/inputs/wrong.c -o wrong.so
// RUN: clang -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o in.ll

// Wrong code: the pipeline comes down to the wrong pass, and the module to little more than a shift.
// RUN: lapidary reduce in.ll -O2 --load-plugin ./wrong.so -j1 --test 'grep -q lshr $2 || exit 125; ! grep -q ashr $1' | FileCheck %s --check-prefix=SUMMARY
// SUMMARY: reduced.ll has {{[3-7]}} lines of
// SUMMARY-NEXT: lapidary opt reduced.ll --passes=wrong-shift --load-plugin=./wrong.so
// RUN: opt -disable-output reduced.ll && grep lshr reduced.ll

// The number of jobs does not change the result.
// RUN: for jobs in 1 3; do lapidary reduce in.ll -j$jobs -o $jobs.ll --test '! grep -q "xor i32" $1'; done && diff 1.ll 3.ll && grep xor 1.ll && test $(wc -l < 1.ll) -lt 8

// Without a test the optimizer itself must fail, and in the same pass.
// RUN: lapidary-test reduce in.ll --passes=sroa,dce,test-panic,test-break,instcombine -o crash.ll 2>&1 | FileCheck %s --check-prefix=CRASH
// CRASH: pass 'test-panic' fails (exit status 70)
// CRASH: crash.ll has {{[3-7]}} lines of
// CRASH-NEXT: --passes=test-panic

// An interruption, here from the twentieth test, leaves the best result so far.
// RUN: env --default-signal=INT lapidary reduce in.ll -j1 -o partial.ll --timeout 60 --test 'echo >> runs; test $(wc -l < runs) = 20 && kill -INT $PPID && sleep 60; ! grep -q "xor i32" $1'; test $? = 130
// RUN: opt -disable-output partial.ll && grep xor partial.ll && test $(wc -l < partial.ll) -lt $(wc -l < in.ll)

// RUN: for flags in '' --test=true -O1 --test=absent-command; do lapidary reduce in.ll -o %t $flags; echo "status $?"; done 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: test ! -e %t
// REFUSED: say what fails
// REFUSED-NEXT: status 2
// REFUSED-NEXT: the test does not fail on this input
// REFUSED-NEXT: status 1
// REFUSED-NEXT: the optimizer does not fail on this input
// REFUSED: the test cannot be run

int printf(const char *, ...);

static unsigned table[4] = {3, 1, 4, 1};

static unsigned mix(unsigned sum, unsigned next) {
  switch (next) {
  case 1:
    return sum * 5;
  case 3:
    return sum - 9;
  }
  return (sum >> 3) ^ next;
}

int main(int count, char **arguments) {
  unsigned sum = count;
  for (int i = 0; i < count; i++)
    sum = mix(sum + arguments[i][0], table[i % 4]);
  printf("%u\n", sum);
}
