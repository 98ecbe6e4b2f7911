// Everyday loops in C. The driver calls `RUN(name)` many times, so repeating it must not overflow or change its speed.
#include "data.h"
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#define KERNEL __attribute__((noinline))
#define RUN(name) void run_##name(struct data *d)
// Hides a constant from the optimizer.
#define HIDE(value) ((volatile __typeof__(value)){value})

enum { COUNT = 2021, PIXELS = 1003, WIDTH = 100, HEIGHT = 40 };
const size_t DATA_SIZE = sizeof(struct data);

#include "algebra.c"
#include "audio.c"
#include "bytes.c"
#include "pixels.c"
#include "statistics.c"
