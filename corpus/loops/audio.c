// Samples as 16-bit integers and as floats.

KERNEL void mix(float *out, const float *a, const float *b, float gain_a, float gain_b, int n) {
  for (int i = 0; i < n; i++)
    out[i] = a[i] * gain_a + b[i] * gain_b;
}
RUN(mix) { mix(d->floats[0], d->floats[1], d->floats[2], HIDE(0.7f), HIDE(0.3f), HIDE(COUNT)); }

KERNEL void mix_saturating(int16_t *out, const int16_t *a, const int16_t *b, size_t n) {
  for (size_t i = 0; i < n; i++) {
    int sum = a[i] + b[i];
    if (sum > INT16_MAX)
      sum = INT16_MAX;
    if (sum < INT16_MIN)
      sum = INT16_MIN;
    out[i] = sum;
  }
}
RUN(mix_saturating) { mix_saturating(d->shorts[0], d->shorts[1], d->shorts[2], HIDE(COUNT)); }

KERNEL void gain_clip(float *out, const float *in, float gain, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    float sample = in[i] * gain;
    if (sample > 1.0f)
      sample = 1.0f;
    else if (sample < -1.0f)
      sample = -1.0f;
    out[i] = sample;
  }
}
RUN(gain_clip) { gain_clip(d->floats[0], d->floats[1], HIDE(1.1f), HIDE(COUNT)); }

struct fader {
  float *samples;
  int count;
  float start, step;
};

KERNEL void fade(const struct fader *fader, const float *in) {
  for (int i = 0; i < fader->count; i++)
    fader->samples[i] = in[i] * (fader->start + i * fader->step);
}
RUN(fade) { fade(&(struct fader){d->floats[0], HIDE(COUNT), HIDE(0.1f), HIDE(0.0004f)}, d->floats[1]); }

KERNEL void interleave(float *out, const float *left, const float *right, size_t frames) {
  for (size_t i = 0; i < frames; i++) {
    out[2 * i] = left[i];
    out[2 * i + 1] = right[i];
  }
}
RUN(interleave) { interleave(d->floats[0], d->floats[1], d->floats[2], HIDE(1024)); }

KERNEL void deinterleave(int16_t *left, int16_t *right, const int16_t *in, int frames) {
  for (int i = 0; i < frames; i++) {
    left[i] = *in++;
    right[i] = *in++;
  }
}
RUN(deinterleave) { deinterleave(d->shorts[0], d->shorts[0] + 2048, d->shorts[1], HIDE(960)); }

KERNEL void fir(int16_t *out, const int16_t *in, int n, const int16_t *taps, int tap_count) {
  for (int i = 0; i < n; i++) {
    int64_t sum = 0;
    for (int k = 0; k < tap_count; k++)
      sum += in[i + k] * taps[k];
    out[i] = sum >> 20;
  }
}
RUN(fir) { fir(d->shorts[0], d->shorts[1], HIDE(256), d->shorts[2], HIDE(21)); }

KERNEL void fir_5_taps(float *restrict out, const float *in, const float *taps, size_t n) {
  for (size_t i = 0; i < n; i++) {
    float sum = 0;
    for (size_t k = 0; k < 5; k++)
      sum += in[i + k] * taps[k];
    out[i] = sum;
  }
}
RUN(fir_5_taps) { fir_5_taps(d->floats[0], d->floats[1], d->floats[2], HIDE(COUNT)); }

KERNEL void to_float(float *out, const int16_t *in, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    out[i] = in[i] / 32768.0f;
}
RUN(to_float) { to_float(d->floats[0], d->shorts[1], HIDE(COUNT)); }

KERNEL void to_int16(int16_t *out, const float *in, int n) {
  for (int i = 0; i < n; i++) {
    int sample = (int)(in[i] * 32768.0f);
    out[i] = sample > 32767 ? 32767 : sample < -32768 ? -32768 : sample;
  }
}
RUN(to_int16) { to_int16(d->shorts[0], d->floats[1], HIDE(COUNT)); }

KERNEL void low_pass(float *out, const float *in, float weight, int n) {
  float state = 0;
  for (int i = 0; i < n; i++)
    out[i] = state += weight * (in[i] - state);
}
RUN(low_pass) { low_pass(d->floats[0], d->floats[1], HIDE(0.1f), HIDE(COUNT)); }
