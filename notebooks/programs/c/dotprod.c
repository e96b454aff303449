/* dotprod: the inner product of two vectors. The argument is the length of the vectors. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 20000, MAX_N = 1000000 };

static double x[MAX_N], y[MAX_N];

double dot_product(int n) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: dotprod [length, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++) {
        x[i] = i + 1;
        y[i] = i % 2 ? -(i + 1) : i + 1;
    }
    double sum = dot_product(n);
    printf("%ld terms add up to %.0f\n", n, sum);
    int right = sum == (n % 2 ? 1 : -1) * n * (n + 1) / 2;
    puts(right ? "ok: alternating squares add up to a triangular number" : "WRONG: the sum is off");
    return !right;
}
