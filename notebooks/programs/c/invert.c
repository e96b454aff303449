/* invert: the inverse of a permutation. The argument is the length of the permutation. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 20000, MAX_N = 1000000 };

/* The arrays are arguments, as in a library's routine. */
void invert(int n, const int *permutation, int *inverse) {
    for (int i = 0; i < n; i++)
        inverse[permutation[i]] = i;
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
        fprintf(stderr, "usage: invert [length, 1 to %d]\n", MAX_N);
        return 2;
    }
    static int permutation[MAX_N], inverse[MAX_N];
    for (int i = 0; i < n; i++) {
        int j = draw() % (i + 1);
        permutation[i] = permutation[j];
        permutation[j] = i;
    }
    invert(n, permutation, inverse);
    printf("%ld elements, of which 0 comes from %d\n", n, inverse[0]);
    int right = 1;
    for (int i = 0; i < n; i++)
        right &= permutation[inverse[i]] == i;
    puts(right ? "ok: the permutation undoes its inverse" : "WRONG: the inverse is off");
    return !right;
}
