unsigned half(unsigned x) { return x / 2; }
