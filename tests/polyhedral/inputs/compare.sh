#!/bin/bash
# compare.sh FILE FLAG...: builds a test's kernels with these flags of `lapidary opt`, prints what
# that says, and fails unless they compute what they do without an optimizer.
set -eo pipefail
file=$1
shift
if [ ! -f expected ]; then
    clang -c "$(dirname "$0")/driver.c"
    clang -w "$file" driver.o -lm -o reference
    ./reference > expected
fi
flags=()
for flag in --verify-each "$@"; do flags+=(-Xlapidary "$flag"); done
lapidary cc -O3 -w "$file" driver.o -lm "${flags[@]}" -o optimized 2>&1
OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ./optimized | diff expected - >&2
