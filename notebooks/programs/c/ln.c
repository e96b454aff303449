/* ln: natural logarithms, by the series for artanh. The argument is the number of logarithms. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 1000, MAX_N = 1000000 };
enum { TERMS = 20 };

static double x[MAX_N], y[MAX_N];

/* ln x = 2 (z + z^3/3 + z^5/5 + ...), where z = (x - 1) / (x + 1). */
void logarithms(int n) {
    for (int i = 0; i < n; i++) {
        double z = (x[i] - 1) / (x[i] + 1), square = z * z, power = z, sum = 0;
        for (int k = 0; k < TERMS; k++) {
            sum += power / (2 * k + 1);
            power *= square;
        }
        y[i] = 2 * sum;
    }
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: ln [logarithms, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        x[i] = 1 + (i + 1.0) / n;
    logarithms(n);
    printf("%ld logarithms, up to ln 2 = %.12f\n", n, y[n - 1]);
    int right = 1;
    for (int i = 0; i < n; i++)
        right &= fabs(y[i] - log(x[i])) < 1e-14;
    puts(right ? "ok: they agree with the library's" : "WRONG: they differ from the library's");
    return !right;
}
