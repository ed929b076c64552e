// The debugger stops in `probe`, and looks at the frames above it. All that it sees is initialized.
volatile int sink;
int table[64];

__attribute__((noinline)) void probe(void) { sink++; }

static inline int leaf(int x) {
  int product = x * 9;
  probe();
  return product + 1;
}

__attribute__((noinline)) int branches(int a, int b) {
  int kind = 0;
  if (a > 2) kind = b + 5;
  int flag = kind != 0;
  if (flag) sink = a;
  probe();
  {
    int chosen = a < b ? a - 1 : b + 1;
    switch (a & 3) {
      case 0: kind = 7; break;
      case 1: kind = 40; break;
      case 2: kind = 11; break;
    }
    probe();
    return leaf(chosen) + kind;
  }
}

__attribute__((noinline)) int loops(int n) {
  int sum = 0, last = -1;
  for (int i = 0; i < n; i++) {
    last = table[i] = i * 3;
    sum += last;
  }
  probe();
  {
    struct { int low, high; } pair = {sum, n};
    for (int step = 0; step < 3; step++) {
      pair.low += step;
      int seen = pair.low;
      probe();
      sink = seen;
    }
    return pair.low + pair.high;
  }
}

int main(void) {
  for (int round = 0; round < 5; round++) sink = branches(round, 6 - 2 * round) + loops(round * 11);
  return 0;
}
