// Small matrices and vectors, stencils, and routines in the style of BLAS.

KERNEL void multiply_4x4(float out[4][4], const float a[4][4], const float b[4][4]) {
  float product[4][4];
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      product[i][j] = a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j] + a[i][3] * b[3][j];
  __builtin_memcpy(out, product, sizeof product);
}
RUN(multiply_4x4) {
  for (int i = 0; i < 1024; i += 16)
    multiply_4x4((void *)(d->floats[0] + i), (void *)(d->floats[1] + i), (void *)(d->floats[2] + i));
}

struct vec3 {
  float x, y, z;
};

KERNEL void transform(struct vec3 *out, const struct vec3 *in, const float m[12], size_t n) {
  for (size_t i = 0; i < n; i++) {
    struct vec3 p = in[i];
    out[i].x = m[0] * p.x + m[1] * p.y + m[2] * p.z + m[3];
    out[i].y = m[4] * p.x + m[5] * p.y + m[6] * p.z + m[7];
    out[i].z = m[8] * p.x + m[9] * p.y + m[10] * p.z + m[11];
  }
}
RUN(transform) { transform((void *)d->floats[0], (void *)d->floats[1], d->floats[2], HIDE(500)); }

KERNEL void normalize(struct vec3 *out, const struct vec3 *in, int n) {
  for (int i = 0; i < n; i++) {
    struct vec3 v = in[i];
    float length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
    out[i] = (struct vec3){v.x / length, v.y / length, v.z / length};
  }
}
RUN(normalize) { normalize((void *)d->floats[0], (void *)d->floats[1], HIDE(500)); }

struct quaternion {
  float w, x, y, z;
};

KERNEL void quaternion(struct quaternion *out, const struct quaternion *a, const struct quaternion *b) {
  *out = (struct quaternion){
      a->w * b->w - a->x * b->x - a->y * b->y - a->z * b->z,
      a->w * b->x + a->x * b->w + a->y * b->z - a->z * b->y,
      a->w * b->y - a->x * b->z + a->y * b->w + a->z * b->x,
      a->w * b->z + a->x * b->y - a->y * b->x + a->z * b->w,
  };
}
RUN(quaternion) {
  for (int i = 0; i < 1024; i += 4)
    quaternion((void *)(d->floats[0] + i), (void *)(d->floats[1] + i), (void *)(d->floats[2] + i));
}

struct pair {
  double re, im;
};

KERNEL void complex_product(struct pair *out, const struct pair *a, const struct pair *b, int n) {
  for (int i = 0; i < n; i++) {
    double re = a[i].re * b[i].re - a[i].im * b[i].im;
    double im = a[i].re * b[i].im + a[i].im * b[i].re;
    out[i].re = re;
    out[i].im = im;
  }
}
RUN(complex_product) {
  complex_product((void *)d->doubles[0], (void *)d->doubles[1], (void *)d->doubles[2], HIDE(512));
}

KERNEL void axpy(int n, double a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}
RUN(axpy) { axpy(HIDE(1000), HIDE(0.01), d->doubles[1], d->doubles[0]); }

KERNEL void axpy_strided(int n, float a, const float *x, int x_step, float *y, int y_step) {
  for (int i = 0; i < n; i++)
    y[i * y_step] += a * x[i * x_step];
}
RUN(axpy_strided) { axpy_strided(HIDE(COUNT), HIDE(0.01f), d->floats[1], HIDE(1), d->floats[0], HIDE(1)); }

KERNEL void scale_column(size_t n, double a, const double *x, size_t x_step, double *y) {
  for (size_t i = 0; i < n; i++)
    y[i] = a * x[i * x_step];
}
RUN(scale_column) { scale_column(HIDE(500), HIDE(0.3), d->doubles[1], HIDE(5), d->doubles[0]); }

KERNEL void add_short(double *out, const double *a, const double *b, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    out[i] = a[i] + b[i];
}
RUN(add_short) {
  for (int i = 0; i < 3 * ROWS; i += 3)
    add_short(d->doubles[0] + i, d->doubles[1] + i, d->doubles[2] + i, HIDE(3));
}

KERNEL void matrix_product(float *c, const float *a, const float *b, int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}
RUN(matrix_product) { matrix_product(d->floats[0], d->floats[1], d->floats[2], HIDE(28)); }

KERNEL void heat_step(double *next, const double *now, size_t width, size_t height) {
  for (size_t y = 1; y + 1 < height; y++)
    for (size_t x = 1; x + 1 < width; x++) {
      size_t i = y * width + x;
      next[i] = 0.25 * (now[i - 1] + now[i + 1] + now[i - width] + now[i + width]);
    }
}
RUN(heat_step) { heat_step(d->doubles[0], d->doubles[1], HIDE(WIDTH), HIDE(20)); }
