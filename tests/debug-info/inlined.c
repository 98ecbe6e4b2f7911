// A debugger that stops in `observe` must show the two inlined calls that lead there, with their arguments.

struct range {
  int low, high;
};

volatile int seen, limit = 40;

__attribute__((noinline)) void observe(int value) { seen = value; }

static int clamp(int value, int high) {
  if (value > high)
    observe(value - high);
  return value > high ? high : value;
}

static int total(int count, int high) {
  struct range range = {0, high};
  for (int i = 0; i < count; i++)
    range.low += clamp(i * 7, range.high);
  return range.low + count + high;
}

int main(void) {
  int high = limit;
  return total(high / 4, high) != 315;
}
