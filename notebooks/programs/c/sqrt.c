/* sqrt: square roots, by Newton's method. The argument is the number of roots. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 2000, MAX_N = 1000000 };

static double x[MAX_N], root[MAX_N];

/* From above, the guesses fall until rounding stops them. */
void square_roots(int n) {
    for (int i = 0; i < n; i++) {
        double guess, better = (x[i] + 1) / 2;
        do {
            guess = better;
            better = (guess + x[i] / guess) * 0.5;
        } while (better < guess);
        root[i] = guess;
    }
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: sqrt [roots, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++)
        x[i] = i + 1;
    square_roots(n);
    printf("the root of %ld is %.9f\n", n, root[n - 1]);
    int right = 1;
    for (int i = 0; i < n; i++)
        right &= fabs(root[i] * root[i] / x[i] - 1) < 1e-14;
    puts(right ? "ok: the roots square to their numbers" : "WRONG: a root is off");
    return !right;
}
