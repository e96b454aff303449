/* radixsort: sorting by one byte at a time, the lowest first. The argument is the number of
 * keys. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 4000, MAX_N = 1000000 };
enum { BITS = 16, RANGE = 1 << BITS, RADIX = 256 };

static int key[MAX_N], moved[MAX_N], next[RADIX];

void radix_sort(int n) {
    for (int shift = 0; shift < BITS; shift += 8) {
        for (int digit = 0; digit < RADIX; digit++)
            next[digit] = 0;
        for (int i = 0; i < n; i++)
            next[key[i] >> shift & (RADIX - 1)]++;
        for (int digit = 1; digit < RADIX; digit++)
            next[digit] += next[digit - 1];
        for (int i = n - 1; i >= 0; i--)
            moved[--next[key[i] >> shift & (RADIX - 1)]] = key[i];
        for (int i = 0; i < n; i++)
            key[i] = moved[i];
    }
}

static unsigned draw(void) {
    static unsigned seed = 1989;
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: radixsort [keys, 1 to %d]\n", MAX_N);
        return 2;
    }
    long balance = 0;
    for (int i = 0; i < n; i++) {
        key[i] = draw() % RANGE;
        balance += key[i] * (key[i] + 1L);
    }
    radix_sort(n);
    printf("%ld keys, from %d to %d\n", n, key[0], key[n - 1]);
    int right = 1;
    for (int i = 0; i < n; i++) {
        balance -= key[i] * (key[i] + 1L);
        right &= i == 0 || key[i - 1] <= key[i];
    }
    right &= balance == 0;
    puts(right ? "ok: the keys are in order, with the same checksum"
               : "WRONG: keys are out of order, or lost");
    return !right;
}
