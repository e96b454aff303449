/* shortestpaths: the shortest paths between all pairs of nodes, by Floyd's method. The argument
 * is the number of nodes. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 32, MAX_N = 512 };

static int length[MAX_N][MAX_N], distance[MAX_N][MAX_N];

void shortest_paths(int n) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                int through = distance[i][k] + distance[k][j];
                if (through < distance[i][j])
                    distance[i][j] = through;
            }
}

/* Bellman's equation: a shortest path is the best of all first edges. */
static int best_first_edge(int n, int from, int to) {
    int best = length[from][to];
    for (int k = 0; k < n; k++)
        if (k != from && length[from][k] + distance[k][to] < best)
            best = length[from][k] + distance[k][to];
    return best;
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
        fprintf(stderr, "usage: shortestpaths [nodes, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            distance[i][j] = length[i][j] = i == j ? 0 : 1 + draw() % 100;
    shortest_paths(n);
    printf("%ld nodes, %d from the first to the last\n", n, distance[0][n - 1]);
    int right = 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            right &= distance[i][j] == best_first_edge(n, i, j);
    puts(right ? "ok: the distances obey Bellman's equation" : "WRONG: a distance is off");
    return !right;
}
