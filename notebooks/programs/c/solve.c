/* solve: a system of linear equations, by elimination with partial pivoting. The argument is the
 * number of equations. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 44, MAX_N = 512 };

static double a[MAX_N][MAX_N], b[MAX_N];

/* Leaves the solution in b. */
void solve(int n) {
    for (int k = 0; k < n; k++) {
        int pivot = k;
        double largest = 0;
        for (int i = k; i < n; i++) {
            double size = a[i][k] < 0 ? -a[i][k] : a[i][k];
            if (size > largest)
                largest = size, pivot = i;
        }
        for (int j = k; j < n; j++) {
            double held = a[k][j];
            a[k][j] = a[pivot][j], a[pivot][j] = held;
        }
        double held = b[k];
        b[k] = b[pivot], b[pivot] = held;
        for (int i = k + 1; i < n; i++) {
            double factor = a[i][k] / a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= factor * a[k][j];
            b[i] -= factor * b[k];
        }
    }
    for (int i = n - 1; i >= 0; i--) {
        double sum = b[i];
        for (int j = i + 1; j < n; j++)
            sum -= a[i][j] * b[j];
        b[i] = sum / a[i][i];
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
        fprintf(stderr, "usage: solve [equations, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[i][j] = fraction() - 0.5;
            b[i] += a[i][j] * (j + 1);
        }
    solve(n);
    printf("%ld equations, the last unknown %.6f\n", n, b[n - 1]);
    int right = 1;
    for (int i = 0; i < n; i++)
        right &= fabs(b[i] - (i + 1)) < 1e-6;
    puts(right ? "ok: the unknowns are those that made the equations" : "WRONG: an unknown is off");
    return !right;
}
