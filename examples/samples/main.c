#include <stdio.h>

unsigned half(unsigned x);

int main(void) { printf("%u\n", half(-2)); }
