/* trid: tridiagonalization of a symmetric matrix, by Householder's reflections. The argument is
 * the order of the matrix. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 36, MAX_N = 512 };

static double a[MAX_N][MAX_N], v[MAX_N], w[MAX_N];

/* Step k reflects in v, which clears column k below its subdiagonal: A -= v w' + w v'. */
void tridiagonalize(int n) {
    for (int k = 0; k < n - 2; k++) {
        double squares = 0;
        for (int i = k + 1; i < n; i++) {
            v[i] = a[i][k];
            squares += v[i] * v[i];
            a[i][k] = a[k][i] = 0;
        }
        if (squares == 0)
            continue;
        double length = v[k + 1] > 0 ? -sqrt(squares) : sqrt(squares);
        double scale = 1 / (squares - length * v[k + 1]), along = 0;
        v[k + 1] -= length;
        a[k + 1][k] = a[k][k + 1] = length;
        for (int i = k + 1; i < n; i++) {
            double sum = 0;
            for (int j = k + 1; j < n; j++)
                sum += a[i][j] * v[j];
            w[i] = scale * sum;
            along += w[i] * v[i];
        }
        along *= scale / 2;
        for (int i = k + 1; i < n; i++)
            w[i] -= along * v[i];
        for (int i = k + 1; i < n; i++)
            for (int j = k + 1; j < n; j++)
                a[i][j] -= v[i] * w[j] + w[i] * v[j];
    }
}

static unsigned draw(void) {
    static unsigned seed = 1989;
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

static double fraction(void) { return draw() / 16777216.0; }

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: trid [order, 1 to %d]\n", MAX_N);
        return 2;
    }
    double trace = 0, squares = 0;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            a[i][j] = a[j][i] = fraction();
            squares += (i == j ? 1 : 2) * a[i][j] * a[i][j];
        }
        trace += a[i][i];
    }
    tridiagonalize(n);
    printf("order %ld, last element %.6f\n", n, a[n - 1][n - 1]);
    for (int i = 0; i < n; i++) {
        trace -= a[i][i];
        squares -= a[i][i] * a[i][i] + (i > 0 ? 2 * a[i][i - 1] * a[i][i - 1] : 0);
    }
    int right = fabs(trace) + fabs(squares) < 1e-11 * n * n;
    puts(right ? "ok: three diagonals hold the matrix's trace and norm"
               : "WRONG: the trace or the norm changed");
    return !right;
}
