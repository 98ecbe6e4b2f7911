#include <stdio.h>

static int is_prime(unsigned n) {
    for (unsigned divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return 0;
    return n > 1;
}

int main(void) {
    unsigned count = 0;
    for (unsigned n = 0; n < 1000000; n++)
        count += is_prime(n);
    printf("%u primes below a million\n", count);
}
