// Pictures of 8 bits a channel.

KERNEL void grey(uint8_t *out, const uint8_t *rgb, int pixels) {
  for (int i = 0; i < pixels; i++)
    out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
RUN(grey) { grey(d->bytes[0], d->bytes[1], HIDE(PIXELS)); }

KERNEL void blend(uint8_t *out, const uint8_t *front, const uint8_t *back, uint8_t alpha, size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = (front[i] * alpha + back[i] * (255 - alpha)) / 255;
}
RUN(blend) { blend(d->bytes[0], d->bytes[1], d->bytes[2], HIDE(90), HIDE(COUNT)); }

KERNEL void threshold(uint8_t *out, const uint8_t *in, int width, int height, int level) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      out[y * width + x] = in[y * width + x] > level ? 255 : 0;
}
RUN(threshold) { threshold(d->bytes[0], d->bytes[1], HIDE(WIDTH), HIDE(HEIGHT), HIDE(128)); }

KERNEL void brighten(uint8_t *out, const uint8_t *in, unsigned n, int amount) {
  for (unsigned i = 0; i < n; i++) {
    int value = in[i] + amount;
    out[i] = value < 0 ? 0 : value > 255 ? 255 : value;
  }
}
RUN(brighten) { brighten(d->bytes[0], d->bytes[1], HIDE(COUNT), HIDE(40)); }

KERNEL void rgb_to_rgba(uint8_t *out, const uint8_t *in, size_t pixels) {
  while (pixels--) {
    *out++ = *in++;
    *out++ = *in++;
    *out++ = *in++;
    *out++ = 255;
  }
}
RUN(rgb_to_rgba) { rgb_to_rgba(d->bytes[0], d->bytes[1], HIDE(PIXELS)); }

struct rgba {
  uint8_t r, g, b, a;
};

KERNEL void premultiply(struct rgba *out, const struct rgba *in, int pixels) {
  for (int i = 0; i < pixels; i++) {
    struct rgba p = in[i];
    out[i] = (struct rgba){p.r * p.a / 255, p.g * p.a / 255, p.b * p.a / 255, p.a};
  }
}
RUN(premultiply) { premultiply((struct rgba *)d->bytes[0], (struct rgba *)d->bytes[1], HIDE(PIXELS)); }

KERNEL void to_rgb565(uint16_t *out, const uint32_t *in, unsigned pixels) {
  for (unsigned i = 0; i < pixels; i++)
    out[i] = (in[i] >> 8 & 0xf800) | (in[i] >> 5 & 0x07e0) | (in[i] >> 3 & 0x001f);
}
RUN(to_rgb565) { to_rgb565((uint16_t *)d->shorts[0], (uint32_t *)d->ints[1], HIDE(PIXELS)); }

KERNEL void box_blur(uint8_t *out, const uint8_t *in, int width, int height) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          sum += in[(y + dy) * width + x + dx];
      out[y * width + x] = sum / 9;
    }
}
RUN(box_blur) { box_blur(d->bytes[0], d->bytes[1], HIDE(WIDTH), HIDE(HEIGHT)); }

KERNEL int sad_16x16(const uint8_t *a, const uint8_t *b, int stride) {
  int sum = 0;
  for (int y = 0; y < 16; y++, a += stride, b += stride)
    for (int x = 0; x < 16; x++)
      sum += __builtin_abs(a[x] - b[x]);
  return sum;
}
RUN(sad_16x16) {
  for (int x = 0; x < 16; x++)
    d->ints[0][x] = sad_16x16(d->bytes[1], d->bytes[2] + x, HIDE(WIDTH));
}

KERNEL void mirror(uint32_t *row, int width) {
  for (int left = 0, right = width - 1; left < right; left++, right--) {
    uint32_t pixel = row[left];
    row[left] = row[right];
    row[right] = pixel;
  }
}
RUN(mirror) { mirror((uint32_t *)d->ints[0], HIDE(PIXELS)); }

KERNEL void apply_palette(uint32_t *out, const uint8_t *in, const uint32_t *palette, size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = palette[in[i]];
}
RUN(apply_palette) { apply_palette((uint32_t *)d->ints[0], d->bytes[1], (uint32_t *)d->ints[1], HIDE(COUNT)); }

// PNG's filter "Sub": each byte needs the one a pixel before it.
KERNEL void unfilter(uint8_t *row, size_t n, size_t pixel_size) {
  for (size_t i = pixel_size; i < n; i++)
    row[i] += row[i - pixel_size];
}
RUN(unfilter) { unfilter(d->bytes[0], HIDE(COUNT), HIDE(3)); }
