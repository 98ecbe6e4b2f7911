// What NLopt's own build would find on Linux.
#define MAJOR_VERSION 2
#define MINOR_VERSION 9
#define BUGFIX_VERSION 1
#define THREADLOCAL _Thread_local
#define HAVE_COPYSIGN
#define HAVE_FPCLASSIFY
#define HAVE_GETTIMEOFDAY
#define HAVE_ISINF
#define HAVE_ISNAN
#define HAVE_STDINT_H
#define HAVE_SYS_TIME_H
#define HAVE_UINT32_T
#define HAVE_UNISTD_H
#define TIME_WITH_SYS_TIME
