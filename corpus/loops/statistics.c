// Sums, extremes, counts and masks.

KERNEL long sum_ints(const int *values, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += values[i];
  return sum;
}
RUN(sum_ints) { d->result = sum_ints(d->ints[1], HIDE(COUNT)); }

KERNEL int sum_short(const int *values, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += values[i];
  return sum;
}
RUN(sum_short) {
  for (int row = 0; row < ROWS; row++)
    d->ints[0][row] = sum_short(d->ints[1] + 31 * row, d->lengths[row]);
}

KERNEL double mean(const double *values, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += values[i];
  return sum / n;
}
RUN(mean) { d->result = mean(d->doubles[1], HIDE(COUNT)); }

KERNEL float variance(const float *values, int n) {
  float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
  for (int i = 0; i < n; i++) {
    sum += values[i];
    squares += values[i] * values[i];
  }
  return (squares - sum * sum / n) / (n - 1);
}
RUN(variance) { d->result = variance(d->exact, HIDE(COUNT)); }

KERNEL void min_max(const int *values, size_t n, int *least, int *most) {
  int low = values[0], high = values[0];
  for (size_t i = 1; i < n; i++) {
    if (values[i] < low)
      low = values[i];
    if (values[i] > high)
      high = values[i];
  }
  *least = low;
  *most = high;
}
RUN(min_max) { min_max(d->ints[1], HIDE(COUNT), &d->ints[0][0], &d->ints[0][1]); }

KERNEL int arg_max(const float *values, int n) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (values[i] > values[best])
      best = i;
  return best;
}
RUN(arg_max) { d->result = arg_max(d->floats[1], HIDE(COUNT)); }

KERNEL unsigned count_between(const float *values, unsigned n, float low, float high) {
  unsigned count = 0;
  for (unsigned i = 0; i < n; i++)
    if (values[i] >= low && values[i] < high)
      count++;
  return count;
}
RUN(count_between) { d->result = count_between(d->floats[1], HIDE(COUNT), HIDE(-0.5f), HIDE(0.5f)); }

KERNEL void mask_above(bool *mask, const double *values, double limit, size_t n) {
  for (size_t i = 0; i < n; i++)
    mask[i] = values[i] > limit;
}
RUN(mask_above) { mask_above((bool *)d->bytes[0], d->doubles[1], HIDE(0.25), HIDE(COUNT)); }

KERNEL void copy_positive(int *out, const int *in, int n) {
  for (int i = 0; i < n; i++)
    if (in[i] > 0)
      out[i] = in[i];
}
RUN(copy_positive) { copy_positive(d->ints[0], d->ints[1], HIDE(COUNT)); }

KERNEL void histogram(unsigned *counts, const uint8_t *values, size_t n) {
  for (size_t i = 0; i < n; i++)
    counts[values[i]]++;
}
RUN(histogram) { histogram((unsigned *)d->ints[0], d->bytes[1], HIDE(COUNT)); }
