// Writes to objects of many shapes. `fortified SHAPE EXCESS` fills that object and writes EXCESS bytes more.
#include <alloca.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static const char source[256] = "0123456789abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz";
static volatile size_t hidden_one = 1;
static char pool[4096], small[8], large[40];
void *volatile kept;
size_t excess;

APART __attribute__((alloc_size(1))) void *take(size_t size) { return pool + 64 * hidden_one; }
APART __attribute__((alloc_size(2, 3))) void *take_array(int tag, size_t count, size_t size) { return pool + tag * hidden_one; }
static __attribute__((alloc_size(1))) void *take_inline(size_t size) { return pool + 64 * hidden_one; }

#define FILL(p, room) (memcpy(p, source, (room) + excess), kept = (p))
#define SHAPE(name) APART static void name(size_t n)

SHAPE(from_malloc) { char *p = malloc(n); FILL(p, n); }
SHAPE(from_calloc) { char *p = calloc(n, 3); FILL(p, 3 * n); }
SHAPE(from_realloc) { char *p = realloc(malloc(100), n); FILL(p, n); }
SHAPE(from_reallocarray) { char *p = reallocarray(NULL, n, 2); FILL(p, 2 * n); }
SHAPE(from_aligned_alloc) { char *p = aligned_alloc(16, n); FILL(p, n); }
SHAPE(from_memalign) { char *p = memalign(16, n); FILL(p, n); }
SHAPE(from_posix_memalign) { void *p; if (posix_memalign(&p, 16, 16)) return; FILL(p, n); }
SHAPE(from_strdup) { char *p = strdup("fifteen letters"); FILL(p, n); }
SHAPE(from_own_allocator) { char *p = take(n); FILL(p, n); }
SHAPE(from_own_array) { char *p = take_array(0, n, 2); FILL(p, 2 * n); }
SHAPE(from_inlined_allocator) {
  char *p = take_inline(n);
  kept = __builtin___memcpy_chk(p, source, n + excess, __builtin_dynamic_object_size(p, 0));
}
SHAPE(variable_array) { int array[n]; FILL(array, 4 * n); }
SHAPE(from_alloca) { char *p = alloca(n); FILL(p, n); }
SHAPE(constant_offset) { char *p = malloc(n); FILL(p + 5, n - 5); }
SHAPE(variable_offset) { int *p = malloc(4 * n); size_t i = n / 2; FILL(p + i, 4 * (n - i)); }
SHAPE(offset_in_global) { FILL(large + n, 40 - n); }
SHAPE(offset_in_local) { char local[40]; FILL(local + n, 40 - n); }
SHAPE(back_from_the_end) { char *p = malloc(n); FILL(p + n - 3 * hidden_one, 3); }
SHAPE(before_the_start) { char *p = malloc(n); memcpy(p - excess, source, n - 4); kept = p; }
SHAPE(smaller_of_two) { char *p = n > 100 ? large : small; FILL(p, n / 2); }
SHAPE(larger_of_two) { char *p = n < 100 ? large : small; FILL(p, n + 24); }
SHAPE(stack_or_heap) { char local[8]; char *p = n > 8 ? malloc(n) : local; FILL(p, n); }
SHAPE(advancing_in_a_loop) {
  char *p = malloc(n);
  kept = p;
  for (size_t done = 0; done < n + excess; done += n / 4, p += n / 4) memcpy(p, source, n / 4);
}
SHAPE(growing_in_a_loop) {
  size_t size = 2;
  char *p = malloc(size);
  while (size < n) p = realloc(p, size *= 2);
  FILL(p, n);
}
SHAPE(by_memset) { char *p = malloc(n); memset(p, 1, n + excess); kept = p; }
SHAPE(by_memmove) { char *p = malloc(n); memmove(p, source, n + excess); kept = p; }
SHAPE(by_strcpy) { char *p = malloc(n); strcpy(p, source + 73 - n - excess); kept = p; }
SHAPE(by_constant_strcpy) { char *p = malloc(n - excess); strcpy(p, "fifteen letters"); kept = p; }
SHAPE(by_strncpy) { char *p = malloc(n); strncpy(p, "ab", n + excess); kept = p; }
SHAPE(by_strcat) { char *p = calloc(n - excess, 1); strcat(p, "fifteen letters"); kept = p; }
SHAPE(by_sprintf) { char *p = malloc(n - excess); sprintf(p, "%s", "fifteen letters"); kept = p; }
SHAPE(by_snprintf) { char *p = malloc(n); snprintf(p, n + excess, "%zu", n); kept = p; }
SHAPE(never_read) { char *p = malloc(n); memcpy(p, source, n + excess); free(p); }
SHAPE(local_never_read) { char local[16]; memcpy(local, source, n + excess); }

static void (*const shapes[])(size_t) = {
  from_malloc, from_calloc, from_realloc, from_reallocarray, from_aligned_alloc, from_memalign, from_posix_memalign,
  from_strdup, from_own_allocator, from_own_array, from_inlined_allocator, variable_array, from_alloca,
  constant_offset, variable_offset, offset_in_global, offset_in_local, back_from_the_end, before_the_start,
  smaller_of_two, larger_of_two, stack_or_heap, advancing_in_a_loop, growing_in_a_loop, by_memset, by_memmove,
  by_strcpy, by_constant_strcpy, by_strncpy, by_strcat, by_sprintf, by_snprintf, never_read, local_never_read,
};

int main(int count, char **arguments) {
  if (count == 1) return printf("%zu\n", sizeof shapes / sizeof *shapes) < 0;
  excess = atoi(arguments[2]);
  shapes[atoi(arguments[1])](16 * hidden_one);
}
