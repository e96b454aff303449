/* unions: unions of disjoint sets, by size and with halving of paths. The argument is the number
 * of elements, and of unions. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 5000, MAX_N = 1000000 };

static int left[MAX_N], other[MAX_N], parent[MAX_N], size[MAX_N], lowest[MAX_N];

/* Returns how many sets are left. */
int unite(int n) {
    int sets = n;
    for (int i = 0; i < n; i++) {
        int a = left[i], b = other[i];
        while (parent[a] != a) {
            parent[a] = parent[parent[a]];
            a = parent[a];
        }
        while (parent[b] != b) {
            parent[b] = parent[parent[b]];
            b = parent[b];
        }
        if (a == b)
            continue;
        int larger = size[a] < size[b] ? b : a, smaller = a + b - larger;
        parent[smaller] = larger;
        size[larger] += size[smaller];
        sets--;
    }
    return sets;
}

/* Counts the sets another way: each takes the name of its lowest element. */
static int spread_names(int n) {
    for (int changed = 1; changed;) {
        changed = 0;
        for (int i = 0; i < n; i++) {
            int *a = &lowest[left[i]], *b = &lowest[other[i]];
            changed |= *a != *b;
            *a = *b = *a < *b ? *a : *b;
        }
    }
    int sets = 0;
    for (int i = 0; i < n; i++)
        sets += lowest[i] == i;
    return sets;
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
        fprintf(stderr, "usage: unions [elements, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++) {
        parent[i] = lowest[i] = i, size[i] = 1;
        left[i] = draw() % n, other[i] = draw() % n;
    }
    int sets = unite(n);
    printf("%ld elements in %d sets\n", n, sets);
    int right = sets == spread_names(n);
    for (int i = 0; i < n; i++)
        right &= lowest[parent[i]] == lowest[i];
    puts(right ? "ok: spreading names finds the same sets" : "WRONG: spreading names finds other sets");
    return !right;
}
