/* conduc: heat conduction in a plate, by alternating implicit sweeps. The argument is the side
 * of the plate. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 32, MAX_N = 512 };
enum { STEPS = 4 };

/* Cells 1 to n; the conductances across the plate's edges are 0. */
static double heat[MAX_N + 2][MAX_N + 2], east[MAX_N + 2][MAX_N + 2], south[MAX_N + 2][MAX_N + 2];
static double slope[MAX_N + 2], offset[MAX_N + 2];

/* Each row, then each column, is a tridiagonal system: eliminate forward, substitute back. */
void conduct(int n) {
    for (int step = 0; step < STEPS; step++) {
        for (int i = 1; i <= n; i++) {
            for (int j = 1; j <= n; j++) {
                double pivot = 1 + east[i][j] + east[i][j - 1] * (1 - slope[j - 1]);
                slope[j] = east[i][j] / pivot;
                offset[j] = (heat[i][j] + east[i][j - 1] * offset[j - 1]) / pivot;
            }
            for (int j = n; j >= 1; j--)
                heat[i][j] = slope[j] * heat[i][j + 1] + offset[j];
        }
        for (int j = 1; j <= n; j++) {
            for (int i = 1; i <= n; i++) {
                double pivot = 1 + south[i][j] + south[i - 1][j] * (1 - slope[i - 1]);
                slope[i] = south[i][j] / pivot;
                offset[i] = (heat[i][j] + south[i - 1][j] * offset[i - 1]) / pivot;
            }
            for (int i = n; i >= 1; i--)
                heat[i][j] = slope[i] * heat[i + 1][j] + offset[i];
        }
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
        fprintf(stderr, "usage: conduc [side, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            east[i][j] = j < n ? 1 + 4 * fraction() : 0;
            south[i][j] = i < n ? 1 + 4 * fraction() : 0;
        }
    heat[1][1] = 1000;
    conduct(n);
    double total = 0;
    int right = n == 1 || heat[1][1] < 500;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            total += heat[i][j];
            right &= heat[i][j] >= 0;
        }
    printf("%ld x %ld cells hold %.6f, the hot corner %.6f\n", n, n, total, heat[1][1]);
    right &= fabs(total - 1000) < 1e-8;
    puts(right ? "ok: the heat spread, and none was lost" : "WRONG: heat was lost or did not spread");
    return !right;
}
