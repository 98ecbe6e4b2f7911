// What the kernels work on. `kernels.rs` has the same layout.
#include <stdint.h>

// A little over a page, so that a load seldom shares the low bits of its address with a recent store.
enum { CAPACITY = 4096 + 16, ROWS = 128 };

// In each triple the first array is the one to write. All three start out random.
struct data {
  uint8_t bytes[3][CAPACITY];
  int16_t shorts[3][CAPACITY];
  int32_t ints[3][CAPACITY];   // Within 10,000 of zero.
  float floats[3][CAPACITY];   // Within 1 of zero.
  double doubles[3][CAPACITY]; // Likewise.
  float exact[CAPACITY];       // Multiples of 1/16, whose sums and sums of products are the same in any order.
  uint8_t text[CAPACITY];      // Printable ASCII and newlines.
  int32_t lengths[ROWS];       // From 3 to 30.
  double result;
};
