// All of zstd, as one module or as a library, compressing generated data with each strategy and expanding it again.
#ifdef LINKS_LIBRARY
#include <string.h>
#include <zstd.h>
#include "common/xxhash.h"
#else
#define ZSTD_DISABLE_ASM 1
#define ZSTD_TRACE 0
#define XXH_INLINE_ALL
#define ZSTD_DEPS_NEED_MALLOC
#define ZSTD_DEPS_NEED_MATH64
#include "common/zstd_deps.h"

#include "common/debug.c"
#include "common/entropy_common.c"
#include "common/error_private.c"
#include "common/fse_decompress.c"
#include "common/zstd_common.c"
#include "compress/fse_compress.c"
#include "compress/hist.c"
#include "compress/huf_compress.c"
#include "compress/zstd_compress_literals.c"
#include "compress/zstd_compress_sequences.c"
#include "compress/zstd_compress_superblock.c"
#include "compress/zstd_preSplit.c"
#include "compress/zstd_compress.c"
#include "compress/zstd_double_fast.c"
#include "compress/zstd_fast.c"
#include "compress/zstd_lazy.c"
#include "compress/zstd_ldm.c"
#include "compress/zstd_opt.c"
#include "decompress/huf_decompress.c"
#include "decompress/zstd_ddict.c"
#include "decompress/zstd_decompress.c"
#include "decompress/zstd_decompress_block.c"
#endif

#include <stdio.h>

enum { INPUT_SIZE = 3 << 20 };
static unsigned char input[INPUT_SIZE], packed[ZSTD_COMPRESSBOUND(INPUT_SIZE)], unpacked[INPUT_SIZE];

static size_t random_below(size_t limit) {
  static unsigned long long seed = 42;
  seed = seed * 48271 % 2147483647;
  return seed % limit;
}

// Skewed letters mixed with copies from near and far, so that both the entropy coders and the matchers have work.
static void generate(void) {
  for (size_t at = 0; at < INPUT_SIZE;) {
    size_t reach = (size_t)16 << random_below(17);
    size_t distance = at > reach && random_below(3) ? 1 + random_below(reach) : 0;
    for (size_t left = 3 + random_below(20); left && at < INPUT_SIZE; left--, at++)
      input[at] = distance ? input[at - distance] : 'a' + random_below(1 + random_below(26));
  }
}

int main(void) {
  static const int levels[] = {-5, 1, 3, 5, 7, 9, 13, 16, 19};
  generate();
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
    size_t length = levels[i] < 13 ? INPUT_SIZE : INPUT_SIZE / 8;
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, levels[i]);
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, levels[i] == 7);
    size_t size = ZSTD_compress2(context, packed, sizeof packed, input, length);
    if (ZSTD_isError(size)) return 1;
    memset(unpacked, 0, length);
    int same = ZSTD_decompress(unpacked, length, packed, size) == length && !memcmp(input, unpacked, length);
    printf("level %d: %zu -> %zu bytes, hash %016llx, round trip %s\n", levels[i], length, size,
           (unsigned long long)XXH64(packed, size, 0), same ? "right" : "WRONG");
    printf("  truncated: %s\n", ZSTD_getErrorName(ZSTD_decompress(unpacked, length, packed, size / 2)));
  }
  ZSTD_freeCCtx(context);
}
