/* The functions that every program has. Strings are never freed. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *allocate(size_t size) {
  char *text = malloc(size);
  if (!text)
    abort();
  return text;
}

int64_t print(const char *text) { return puts(text); }

const char *join(const char *left, const char *right) {
  return strcat(strcpy(allocate(strlen(left) + strlen(right) + 1), left), right);
}

const char *show(int64_t number) {
  char digits[24];
  snprintf(digits, sizeof digits, "%lld", (long long)number);
  return join(digits, "");
}
