/* bubblesort: sorting by exchanges of neighbours. The argument is the number of keys. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 200, MAX_N = 20000 };
enum { RANGE = 65536 };

static int key[MAX_N];

void bubble_sort(int n) {
    for (int last = n - 1; last > 0; last--)
        for (int i = 0; i < last; i++)
            if (key[i] > key[i + 1]) {
                int held = key[i];
                key[i] = key[i + 1];
                key[i + 1] = held;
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
        fprintf(stderr, "usage: bubblesort [keys, 1 to %d]\n", MAX_N);
        return 2;
    }
    long balance = 0;
    for (int i = 0; i < n; i++) {
        key[i] = draw() % RANGE;
        balance += key[i] * (key[i] + 1L);
    }
    bubble_sort(n);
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
