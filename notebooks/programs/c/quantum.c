/* quantum: two nests to quantize: the 1989 paper's Figure 7, and a wavefront. The argument is
 * the side of the nests. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 100, MAX_N = 1000 };

static double X[MAX_N + 3][MAX_N + 1], W[MAX_N + 1][MAX_N + 1];

/* An element is read two rows before it is overwritten: an anti-dependence of distance (2, -1). */
void figure7(int rows, int columns) {
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= columns; j++)
            X[i][j] = 0.5 * X[i + 2][j - 1] + 1;
}

/* Both loops carry a flow dependence, but the elements of an antidiagonal are independent. */
void wavefront(int rows, int columns) {
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= columns; j++)
            W[i][j] = 0.5 * (W[i - 1][j] + W[i][j - 1]) + 1;
}

static double initial(int i, int j) { return 1024 * i + j; }

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: quantum [side, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i <= n + 2; i++)
        for (int j = 0; j <= n; j++)
            X[i][j] = initial(i, j);
    for (int k = 0; k <= n; k++)
        W[k][0] = W[0][k] = k;
    figure7(n, n);
    wavefront(n, n);
    printf("the nests end with %.1f and %.1f\n", X[n][n], W[n][n]);
    int right = 1;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            right &= X[i][j] == 0.5 * initial(i + 2, j - 1) + 1 && W[i][j] == i + j;
    puts(right ? "ok: every element has its closed form" : "WRONG: an element is off");
    return !right;
}
