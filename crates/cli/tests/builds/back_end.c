/* Something for each option of the back end to change. */

extern int outside(int, const char *, void *);
extern _Thread_local int theirs;
_Thread_local int ours = 1;
int zeros[64];
static const char *const names[] = {"one", "two", "three"};

__attribute__((constructor)) static void start(void) { ours = theirs; }

__attribute__((cold, noinline)) static int rare(int x) { return outside(x, "rare", rare); }

int choose(int x, int n) {
  char buffer[8192], sized[n];
  switch (x) {
  case 0: return outside(n, names[n], buffer) + 1;
  case 1: return rare(n * 3) - 2;
  case 2: return zeros[n]++;
  case 3: return outside(7, sized, &ours);
  case 4: return theirs / n;
  default: return 0;
  }
}

void scale(float *restrict out, const float *in, int n) {
  for (int i = 0; i < n; i++) {
    float product = in[i] * 1.5f;
    out[i] += product + in[i] * out[i];
  }
}

void barrier(int *counter) {
  __asm__ volatile("nop" ::: "memory");
  __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST);
}
