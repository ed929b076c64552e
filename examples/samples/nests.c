void report(double x);

void columns(double a[][1024]) {
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < 1024; j++) a[j][i] += 1;
}

void noisy(int n, double a[][1024]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) report(a[j][i]);
}
