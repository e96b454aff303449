/* svd: singular values, by Jacobi's rotations of pairs of rows. The argument is the order of the
 * matrix. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 16, MAX_N = 256 };
enum { MAX_SWEEPS = 60 };

static double a[MAX_N][MAX_N], singular[MAX_N];

/* Rotates until all rows are orthogonal. Their lengths are then the singular values. */
void singular_values(int n) {
    for (int sweep = 0, rotated = 1; rotated && sweep < MAX_SWEEPS; sweep++) {
        rotated = 0;
        for (int p = 0; p < n; p++)
            for (int q = p + 1; q < n; q++) {
                double pp = 0, qq = 0, pq = 0;
                for (int k = 0; k < n; k++) {
                    pp += a[p][k] * a[p][k];
                    qq += a[q][k] * a[q][k];
                    pq += a[p][k] * a[q][k];
                }
                if (pq * pq <= 1e-26 * pp * qq)
                    continue;
                double z = (qq - pp) / (2 * pq), root = sqrt(1 + z * z);
                double t = 1 / (z < 0 ? z - root : z + root), c = 1 / sqrt(1 + t * t), s = c * t;
                for (int k = 0; k < n; k++) {
                    double x = a[p][k], y = a[q][k];
                    a[p][k] = c * x - s * y;
                    a[q][k] = s * x + c * y;
                }
                rotated = 1;
            }
    }
    for (int p = 0; p < n; p++) {
        double squares = 0;
        for (int k = 0; k < n; k++)
            squares += a[p][k] * a[p][k];
        singular[p] = sqrt(squares);
    }
}

static int descending(const void *left, const void *right) {
    double x = *(const double *)left, y = *(const double *)right;
    return (x < y) - (x > y);
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: svd [order, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            a[i][j] = 1;
    singular_values(n);
    qsort(singular, n, sizeof *singular, descending);
    printf("a triangle of ones of order %ld has norm %.6f\n", n, singular[0]);
    int right = 1;
    for (int k = 0; k < n; k++)
        right &= fabs(2 * singular[k] * sin((2 * k + 1) * 2 * atan(1) / (2 * n + 1)) - 1) < 1e-9;
    puts(right ? "ok: the singular values have their closed form" : "WRONG: a singular value is off");
    return !right;
}
