void kernel(double a[1024][1024]) {
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < 1024; j++) a[j][i] += 1;
}
