/* matmul: the product of two square matrices. The argument is the order of the matrices. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 32, MAX_N = 512 };

static double a[MAX_N][MAX_N], b[MAX_N][MAX_N], c[MAX_N][MAX_N];

void multiply(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: matmul [order, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[i][j] = i + j;
            b[i][j] = i - j;
        }
    multiply(n);
    printf("order %ld, first element %.0f\n", n, c[0][0]);
    long sum = n * (n - 1) / 2, squares = sum * (2 * n - 1) / 3;
    int right = 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            right &= c[i][j] == squares + (i - j) * sum - n * i * j;
    puts(right ? "ok: every element has its closed form" : "WRONG: an element is off");
    return !right;
}
