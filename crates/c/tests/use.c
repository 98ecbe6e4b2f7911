/* Uses the library as a front end would. The argument is the number of modules to make and drop. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "hone.h"

static const char USER[] = "declare i32 @multiply(i32, i32)\n"
                           "define i32 @square(i32 %x) {\n"
                           "  %y = call i32 @multiply(i32 %x, i32 %x)\n"
                           "  ret i32 %y\n"
                           "}";
static const char RUNTIME[] = "@unused = global i8 0\n"
                              "define i32 @multiply(i32 %a, i32 %b) {\n"
                              "  %c = mul i32 %a, %b\n"
                              "  ret i32 %c\n"
                              "}";

static void succeeds(HoneError *error) {
  if (error) {
    fprintf(stderr, "%s\n", hone_error_message(error));
    exit(1);
  }
}

static void fails(HoneError *error, unsigned kind, const char *words) {
  if (hone_error_kind(error) != kind || !strstr(hone_error_message(error), words)) {
    fprintf(stderr, "expected `%s`, got kind %u: %s\n", words, hone_error_kind(error), hone_error_message(error));
    exit(1);
  }
  hone_free_error(error);
}

static HoneModule *parse(const char *text, const char *name) {
  HoneModule *module;
  succeeds(hone_parse(text, strlen(text), name, 0, &module));
  return module;
}

static void compile(void) {
  HoneModule *user = parse(USER, "user"), *runtime = parse(RUNTIME, "runtime"), *again;
  HoneBytes bitcode, object, text;
  succeeds(hone_link(user, runtime, HONE_LINK_ONLY_NEEDED | HONE_LINK_INTERNALIZE));
  succeeds(hone_set_processor(user, "generic", ""));
  succeeds(hone_optimize(user, "default<O2>"));
  succeeds(hone_write(user, HONE_BITCODE, &bitcode));
  succeeds(hone_parse(bitcode.data, bitcode.size, "again", 1, &again));
  succeeds(hone_write(again, HONE_TEXT, &text));
  assert(strlen(text.data) == text.size && strstr(text.data, "mul i32 %x, %x") && strstr(text.data, "generic"));
  assert(!strstr(text.data, "@multiply") && !strstr(text.data, "@unused"));
  succeeds(hone_write(again, HONE_OBJECT, &object));
  assert(memcmp(object.data, "\177ELF", 4) == 0);

  hone_free_bytes(bitcode);
  hone_free_bytes(object);
  hone_free_bytes(text);
  hone_free_module(user);
  hone_free_module(runtime);
  hone_free_module(again);
}

static void make_mistakes(void) {
  HoneModule *module = parse(RUNTIME, "runtime"), *none = module;
  HoneBytes bytes;
  const char *invalid = "define i8 @f() {\n %x = add i8 %x, 1\n ret i8 %x\n}";
  fails(hone_parse("\ndefine \0", 9, "bad.ll", 0, &none), HONE_ERROR_PARSE, "bad.ll:2:");
  assert(!none);
  fails(hone_parse(invalid, strlen(invalid), "bad.ll", 0, &none), HONE_ERROR_VERIFY, "in @f");
  fails(hone_parse(NULL, 1, "bad.ll", 0, &none), HONE_ERROR_USAGE, "`source` is NULL");
  fails(hone_parse("", 0, "bad.ll", 0, NULL), HONE_ERROR_USAGE, "`module` is NULL");
  fails(hone_optimize(NULL, "sroa"), HONE_ERROR_USAGE, "`module` is NULL");
  fails(hone_optimize(module, "\xff"), HONE_ERROR_USAGE, "not UTF-8");
  fails(hone_optimize(module, "polish"), HONE_ERROR_PARSE, "polish");
  fails(hone_link(module, module, 0), HONE_ERROR_LINK, "is defined in both");
  fails(hone_link(module, module, 64), HONE_ERROR_USAGE, "unknown flag");
  fails(hone_write(module, 9, &bytes), HONE_ERROR_USAGE, "no format 9");
  assert(!bytes.data && !bytes.size);
  hone_free_bytes(bytes);

  HoneModule *gnu = parse("target triple = \"x86_64-linux-gnu\"", "gnu");
  HoneModule *bsd = parse("target triple = \"x86_64-unknown-freebsd\"", "bsd");
  succeeds(hone_link(gnu, bsd, 0));
  succeeds(hone_take_warnings(gnu, &bytes));
  assert(strstr(bytes.data, "warning: ") && bytes.data[bytes.size - 1] == '\n');
  hone_free_bytes(bytes);
  hone_free_module(gnu);
  hone_free_module(bsd);
  hone_free_module(module);
  hone_free_module(NULL);
  hone_free_error(NULL);
}

/* The peak of memory in KiB, after modules that all have names and constants of their own. */
static long churn(long first, long count) {
  for (long n = first; n < first + count; n++) {
    char text[200];
    snprintf(text, sizeof text, "define i64 @f%ld(i64 %%x) {\n %%y = mul i64 %%x, %ld000000000\n ret i64 %%y\n}", n, n);
    HoneModule *module = parse(text, "churn");
    succeeds(hone_optimize(module, "instcombine"));
    hone_free_module(module);
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char **argv) {
  long modules = argc > 1 ? atol(argv[1]) : 10000;
  assert(strchr(hone_version(), '.'));
  compile();
  make_mistakes();
  long before = churn(0, 500), after = churn(500, modules);
  printf("the peak of memory went from %ld to %ld KiB in %ld modules\n", before, after, modules);
  return after - before > 1024;
}
