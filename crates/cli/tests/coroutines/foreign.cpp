// The other side of handles that cross files.
#include "types.h"

Task<int> foreign_task(Task<int> inner) { co_return 1000 + co_await inner; }

Generator<long> foreign_squares(long count) {
    for (long i = 0; i < count; i++) co_yield i * i;
}

long foreign_sum(Generator<long> numbers) {
    long sum = 0;
    for (long number : numbers) sum += number;
    return sum;
}
