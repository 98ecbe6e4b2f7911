// Compresses the file that its argument names at two levels, and expands it again.
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { MAX_SIZE = 16 << 20 };
static unsigned char input[MAX_SIZE], packed[MAX_SIZE], unpacked[MAX_SIZE];

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) return 2;
  uLong size = fread(input, 1, MAX_SIZE, file);
  for (int level = 1; level <= 5; level += 4) {
    uLong packed_size = MAX_SIZE, unpacked_size = MAX_SIZE;
    if (compress2(packed, &packed_size, input, size, level) != Z_OK) return 1;
    if (uncompress(unpacked, &unpacked_size, packed, packed_size) != Z_OK) return 1;
    if (unpacked_size != size || memcmp(input, unpacked, size)) return 1;
    printf("level %d: %lu bytes, CRC %08lx\n", level, packed_size, crc32(0, packed, packed_size));
  }
  return 0;
}
