void gather(int n, const int *index, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[index[i]];
}
