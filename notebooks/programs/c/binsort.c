/* binsort: sorting small keys into bins, by counting. The argument is the number of keys. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 10000, MAX_N = 1000000 };
enum { RANGE = 1000 };

static int key[MAX_N], sorted[MAX_N], bin[RANGE];

/* A bin holds first how many keys it has, then where its next key goes. */
void bin_sort(int n) {
    for (int i = 0; i < n; i++)
        bin[key[i]]++;
    for (int b = 0, start = 0; b < RANGE; b++) {
        int size = bin[b];
        bin[b] = start;
        start += size;
    }
    for (int i = 0; i < n; i++)
        sorted[bin[key[i]]++] = key[i];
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
        fprintf(stderr, "usage: binsort [keys, 1 to %d]\n", MAX_N);
        return 2;
    }
    long balance = 0;
    for (int i = 0; i < n; i++) {
        key[i] = draw() % RANGE;
        balance += key[i] * (key[i] + 1L);
    }
    bin_sort(n);
    printf("%ld keys, from %d to %d\n", n, sorted[0], sorted[n - 1]);
    int right = 1;
    for (int i = 0; i < n; i++) {
        balance -= sorted[i] * (sorted[i] + 1L);
        right &= i == 0 || sorted[i - 1] <= sorted[i];
    }
    right &= balance == 0;
    puts(right ? "ok: the keys are in order, with the same checksum"
               : "WRONG: keys are out of order, or lost");
    return !right;
}
