/* prime: prime numbers, by Eratosthenes' sieve. The argument is the largest number to try. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 10000, MAX_N = 10000000 };

static char composite[MAX_N + 1];
static int primes[MAX_N / 2 + 1];

/* Returns how many primes it listed. */
int sieve(int n) {
    for (int p = 2; p * p <= n; p++)
        if (!composite[p])
            for (int multiple = p * p; multiple <= n; multiple += p)
                composite[multiple] = 1;
    int count = 0;
    for (int p = 2; p <= n; p++)
        if (!composite[p])
            primes[count++] = p;
    return count;
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: prime [limit, 1 to %d]\n", MAX_N);
        return 2;
    }
    int count = sieve(n);
    printf("%d primes up to %ld\n", count, n);
    /* Legendre: the exponent of p in n! is n/p + n/p^2 + ... */
    double from_primes = 0, from_factors = 0;
    for (int k = 0; k < count; k++)
        for (long share = n / primes[k]; share > 0; share /= primes[k])
            from_primes += share * log(primes[k]);
    for (int k = 2; k <= n; k++)
        from_factors += log(k);
    int right = fabs(from_primes - from_factors) < 0.1;
    puts(right ? "ok: they multiply to the factorial" : "WRONG: they do not multiply to the factorial");
    return !right;
}
