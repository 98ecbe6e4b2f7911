// `driver LIBRARY LIBRARY KERNEL...` prints, for each kernel, the nanoseconds of a call in each library.
// Both run in one process and on the same memory, so that only their code differs.
#include "data.h"
#include <dlfcn.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDES = 2, ROUNDS = 400, SAMPLE_NANOSECONDS = 100000 };

struct side {
  void (*run)(struct data *);
  int calls;
  double least;
};

static struct data pristine;
static _Alignas(4096) struct data data;

static int random_between(int low, int high) {
  static uint64_t seed = 42;
  seed = seed * 48271 % 2147483647;
  return low + seed % (high - low + 1);
}

static void generate(void) {
  for (int i = 0; i < CAPACITY; i++) {
    for (int array = 0; array < 3; array++) {
      pristine.bytes[array][i] = random_between(0, 255);
      pristine.shorts[array][i] = random_between(INT16_MIN, INT16_MAX);
      pristine.ints[array][i] = random_between(-10000, 10000);
      pristine.floats[array][i] = random_between(-999999, 999999) / 1e6;
      pristine.doubles[array][i] = random_between(-999999, 999999) / 1e6;
    }
    pristine.exact[i] = random_between(-16, 16) / 16.0;
    pristine.text[i] = random_between(0, 39) ? random_between(' ', '~') : '\n';
  }
  for (int row = 0; row < ROWS; row++)
    pristine.lengths[row] = random_between(3, 30);
}

// Of all the data, so that a stray store shows too.
static uint64_t checksum(const struct side *side) {
  data = pristine;
  side->run(&data);
  uint64_t sum = 0;
  for (size_t i = 0; i < sizeof data; i++)
    sum = sum * 1000003 + ((const uint8_t *)&data)[i];
  return sum;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static void sample(struct side *side) {
  data = pristine;
  side->run(&data); // Warms the caches.
  double start = now();
  for (int call = 0; call < side->calls; call++)
    side->run(&data);
  side->least = fmin(side->least, (now() - start) / side->calls);
  side->calls = 1 + SAMPLE_NANOSECONDS / fmax(side->least, 1);
}

static void *find(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_NOW);
  void *symbol = library ? dlsym(library, name) : NULL;
  if (!symbol)
    errx(1, "%s", dlerror());
  return symbol;
}

static struct side load(const char *path, const char *kernel) {
  if (*(const size_t *)find(path, "DATA_SIZE") != sizeof data)
    errx(1, "%s lays out the data differently", path);
  char name[128];
  snprintf(name, sizeof name, "run_%s", kernel);
  return (struct side){.run = find(path, name), .calls = 1, .least = INFINITY};
}

int main(int argc, char **argv) {
  int count = argc - 1 - SIDES;
  if (count < 1)
    errx(1, "usage: driver LIBRARY LIBRARY KERNEL...");
  char **libraries = argv + 1, **names = libraries + SIDES;
  struct side kernels[count][SIDES];
  generate();

  int wrong = 0;
  for (int k = 0; k < count; k++) {
    for (int side = 0; side < SIDES; side++)
      kernels[k][side] = load(libraries[side], names[k]);
    if (checksum(&kernels[k][0]) != checksum(&kernels[k][1])) {
      warnx("%s: the checksums differ between %s and %s", names[k], libraries[0], libraries[1]);
      wrong++;
    }
  }
  if (wrong)
    return 1;

  // Each kernel's samples are spread over the whole run, so that some fall in quiet moments.
  for (int round = 0; round < ROUNDS; round++)
    for (int k = 0; k < count; k++)
      for (int turn = 0; turn < SIDES; turn++)
        sample(&kernels[k][(round + turn) % SIDES]);
  for (int k = 0; k < count; k++)
    printf("%.2f %.2f\n", kernels[k][0].least, kernels[k][1].least);
}
