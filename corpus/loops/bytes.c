// Text and binary data.

KERNEL void upper_case(char *out, const char *in, size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = in[i] >= 'a' && in[i] <= 'z' ? in[i] - 32 : in[i];
}
RUN(upper_case) { upper_case((char *)d->bytes[0], (char *)d->text, HIDE(COUNT)); }

KERNEL void lower_case_short(char *out, const char *in, int n) {
  for (int i = 0; i < n; i++) {
    char c = in[i];
    if (c >= 'A' && c <= 'Z')
      c += 'a' - 'A';
    out[i] = c;
  }
}
RUN(lower_case_short) {
  for (int row = 0; row < ROWS; row++)
    lower_case_short((char *)d->bytes[0] + 32 * row, (char *)d->text + 32 * row, d->lengths[row]);
}

KERNEL size_t count_lines(const char *text, const char *end) {
  size_t lines = 0;
  for (; text != end; text++)
    if (*text == '\n')
      lines++;
  return lines;
}
RUN(count_lines) { d->result = count_lines((char *)d->text, (char *)d->text + HIDE(COUNT)); }

KERNEL void xor_bytes(uint8_t *block, const uint8_t *key, size_t n) {
  for (size_t i = 0; i < n; i++)
    block[i] ^= key[i];
}
RUN(xor_bytes) { xor_bytes(d->bytes[0], d->bytes[1], HIDE(COUNT)); }

KERNEL void unmask(uint8_t *payload, size_t n, const uint8_t mask[4]) {
  for (size_t i = 0; i < n; i++)
    payload[i] ^= mask[i % 4];
}
RUN(unmask) { unmask(d->bytes[0], HIDE(COUNT), d->bytes[1]); }

KERNEL uint16_t ip_checksum(const uint16_t *words, int size) {
  uint32_t sum = 0;
  for (; size > 1; size -= 2)
    sum += *words++;
  while (sum >> 16)
    sum = (sum & 0xffff) + (sum >> 16);
  return ~sum;
}
RUN(ip_checksum) { d->result = ip_checksum((uint16_t *)d->shorts[1], HIDE(1500)); }

KERNEL uint32_t fnv_hash(const uint8_t *bytes, size_t n) {
  uint32_t hash = 2166136261;
  for (size_t i = 0; i < n; i++)
    hash = (hash ^ bytes[i]) * 16777619;
  return hash;
}
RUN(fnv_hash) { d->result = fnv_hash(d->bytes[1], HIDE(COUNT)); }

static char hex_digit(int nibble) { return nibble < 10 ? '0' + nibble : 'a' + nibble - 10; }

KERNEL void to_hex(char *out, const uint8_t *in, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    out[2 * i] = hex_digit(in[i] >> 4);
    out[2 * i + 1] = hex_digit(in[i] & 15);
  }
}
RUN(to_hex) { to_hex((char *)d->bytes[0], d->bytes[1], HIDE(COUNT)); }

KERNEL bool is_ascii(const uint8_t *text, size_t n) {
  uint8_t bits = 0;
  for (size_t i = 0; i < n; i++)
    bits |= text[i];
  return bits < 128;
}
RUN(is_ascii) {
  d->result = is_ascii(d->text, HIDE(COUNT));
  d->ints[0][0] = is_ascii(d->bytes[1], HIDE(COUNT));
}

KERNEL int find_control(const uint8_t *text, int n) {
  for (int i = 0; i < n; i++)
    if (text[i] < ' ' && text[i] != '\n')
      return i;
  return -1;
}
RUN(find_control) { d->result = find_control(d->text, HIDE(COUNT)); }

KERNEL void big_endian(uint32_t *out, const uint8_t *in, size_t words) {
  for (size_t i = 0; i < words; i++, in += 4)
    out[i] = (uint32_t)in[0] << 24 | in[1] << 16 | in[2] << 8 | in[3];
}
RUN(big_endian) { big_endian((uint32_t *)d->ints[0], d->bytes[1], HIDE(1000)); }
