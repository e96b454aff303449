/* shellsort: Shell's sort, with gaps of 1, 4, 13, .... The argument is the number of keys. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 1500, MAX_N = 1000000 };
enum { RANGE = 65536 };

static int key[MAX_N];

void shell_sort(int n) {
    int gap = 1;
    while (gap < n / 3)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (int i = gap; i < n; i++) {
            int held = key[i], j = i;
            for (; j >= gap && key[j - gap] > held; j -= gap)
                key[j] = key[j - gap];
            key[j] = held;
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
        fprintf(stderr, "usage: shellsort [keys, 1 to %d]\n", MAX_N);
        return 2;
    }
    long balance = 0;
    for (int i = 0; i < n; i++) {
        key[i] = draw() % RANGE;
        balance += key[i] * (key[i] + 1L);
    }
    shell_sort(n);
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
