/* inserts: insertions into a hash table with chains. The argument is the number of keys. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 10000, MAX_N = 1000000 };
enum { BUCKETS = 4096, NONE = -1 };

/* A chain links the numbers of its keys, the newest first. */
static int key[MAX_N], next[MAX_N], first[BUCKETS];

void insert_keys(int n) {
    for (int i = 0; i < n; i++) {
        int bucket = key[i] & (BUCKETS - 1);
        next[i] = first[bucket];
        first[bucket] = i;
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
        fprintf(stderr, "usage: inserts [keys, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        first[bucket] = NONE;
    for (int i = 0; i < n; i++)
        key[i] = draw();
    insert_keys(n);
    int found = 0, right = 1;
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        for (int i = first[bucket]; i != NONE && right; i = next[i]) {
            right = key[i] % BUCKETS == bucket && next[i] < i;
            found++;
        }
    printf("%d keys in %d chains\n", found, BUCKETS);
    right &= found == n;
    puts(right ? "ok: every key is in its chain, once" : "WRONG: a key is lost or misplaced");
    return !right;
}
