/* hone, an optimizer for LLVM IR: parse, link, optimize and write modules.
 *
 * A call that can fail returns NULL, or an error that the caller frees. Modules are independent, so threads may each
 * work on their own; two must not use one at once. Strings are UTF-8 and end with a zero. */
#ifndef HONE_H
#define HONE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct HoneModule HoneModule;
typedef struct HoneError HoneError;

/* Is followed by a zero that `size` does not count, so text is a C string. */
typedef struct HoneBytes {
  char *data;
  size_t size;
} HoneBytes;

/* Later releases may add kinds. */
enum HoneErrorKind {
  HONE_ERROR_USAGE = 1,   /* A wrong argument, such as NULL. */
  HONE_ERROR_PARSE = 2,   /* The input or the pipeline cannot be read. */
  HONE_ERROR_VERIFY = 3,  /* The IR breaks a rule of the verifier. */
  HONE_ERROR_LINK = 4,    /* Two modules conflict. */
  HONE_ERROR_PASS = 5,    /* A pass cannot do its job. */
  HONE_ERROR_SYSTEM = 6,  /* The back end is missing or failed, or threads cannot start. */
  HONE_ERROR_INTERNAL = 7 /* A fault in hone. The modules of the call can only be freed. */
};

enum HoneFormat {
  HONE_TEXT = 0,
  HONE_BITCODE = 1,
  /* These two are position-independent, and need LLVM 22's llc or clang on the PATH. */
  HONE_ASSEMBLY = 2,
  HONE_OBJECT = 3
};

enum HoneLinkFlags {
  HONE_LINK_ONLY_NEEDED = 1, /* Takes only the definitions that the module lacks and needs. */
  HONE_LINK_INTERNALIZE = 2  /* What it takes becomes local. */
};

/* Such as "0.1.0". */
const char *hone_version(void);

/* Reads and verifies text or bitcode from LLVM 14 to 22, and keeps no pointer to it. `name` stands in messages.
 * `threads` is the most that work on the module, or 0 for all cores. On an error `*module` is NULL. */
HoneError *hone_parse(const void *source, size_t size, const char *name, unsigned threads, HoneModule **module);

/* Links a copy of `other` into `module`, as llvm-link does. On an error `module` is as it was. */
HoneError *hone_link(HoneModule *module, HoneModule *other, unsigned flags);

/* Names the processor of each function that names none, and adds features such as "+avx2,-bmi". Either may be "". */
HoneError *hone_set_processor(HoneModule *module, const char *cpu, const char *features);

/* Runs passes, written as for `opt -passes=`, such as "default<O2>". */
HoneError *hone_optimize(HoneModule *module, const char *pipeline);

/* `format` is a HoneFormat. On an error `*bytes` is all zero. */
HoneError *hone_write(HoneModule *module, unsigned format, HoneBytes *bytes);

/* The warnings since the last such call, each ended by a newline. */
HoneError *hone_take_warnings(HoneModule *module, HoneBytes *text);

/* A HoneErrorKind, or 0 for NULL. */
unsigned hone_error_kind(const HoneError *error);

/* For people, with the place in the input if there is one. It lives as long as the error, and is "" for NULL. */
const char *hone_error_message(const HoneError *error);

/* These do nothing for NULL, or for bytes that are all zero. */
void hone_free_module(HoneModule *module);
void hone_free_error(HoneError *error);
void hone_free_bytes(HoneBytes bytes);

#ifdef __cplusplus
}
#endif
#endif
