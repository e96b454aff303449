/* trcl: the transitive closure of a graph, by Warshall's method. The argument is the number of
 * nodes. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 56, MAX_N = 1024 };
enum { DEGREE = 2 };

static int reaches[MAX_N][MAX_N];
static int edge[MAX_N][DEGREE], seen_from[MAX_N];

void close_transitively(int n) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            if (reaches[i][k])
                for (int j = 0; j < n; j++)
                    reaches[i][j] |= reaches[k][j];
}

static void search(int node, int mark) {
    for (int e = 0; e < DEGREE; e++)
        if (seen_from[edge[node][e]] != mark) {
            seen_from[edge[node][e]] = mark;
            search(edge[node][e], mark);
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
        fprintf(stderr, "usage: trcl [nodes, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        for (int e = 0; e < DEGREE; e++) {
            edge[i][e] = draw() % n;
            reaches[i][edge[i][e]] = 1;
        }
    close_transitively(n);
    int pairs = 0, right = 1;
    for (int i = 0; i < n; i++) {
        search(i, i + 1);
        for (int j = 0; j < n; j++) {
            pairs += reaches[i][j];
            right &= reaches[i][j] == (seen_from[j] == i + 1);
        }
    }
    printf("%ld nodes, %d pairs with a path\n", n, pairs);
    puts(right ? "ok: a search from each node finds the same" : "WRONG: a search finds other nodes");
    return !right;
}
