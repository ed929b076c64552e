#include <stdio.h>

long sum(long count, long step); /* In kernel.mlir. */

int main(void) { printf("%ld\n", sum(5, 2)); }
