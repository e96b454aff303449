/* ambiguity: the ambiguous references of the 1989 paper's Figures 1 to 3, and a function
 * for its Figure 5. The argument is the number of iterations. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 4000, MAX_N = 100000 };

/* input stands for the paper's read(). B is an array, so that every value read can be checked. */
static int input[MAX_N], A[2 * MAX_N], B[MAX_N];

/* An odd subscript never equals an even one. */
void figure1(int n) {
    for (int i = 0; i < n; i++) {
        int j = 2 * input[i];
        A[2 * i + 1] = 3 * i + 1;
        B[i] = A[j];
    }
}

/* Only the run can tell whether j is 2i + 1. */
void figure2(int n) {
    for (int i = 0; i < n; i++) {
        int j = input[i];
        A[2 * i + 1] = 5 * i + 2;
        B[i] = A[j];
    }
}

/* The load can pass the store unless i is j. */
int figure3(int i, int j) {
    A[i] = 7 * A[i] % 1000 + 1;
    return 2 * A[j] + 1;
}

/* Each of the four core transformations has a place here. */
int figure5(int a, int b) {
    int sum = a + b, twice = 2 * sum;
    if (a < b)
        return (a ^ b) + twice;
    return (a ^ b) - twice;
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
        fprintf(stderr, "usage: ambiguity [iterations, 1 to %d]\n", MAX_N);
        return 2;
    }
    for (int i = 0; i < n; i++) {
        input[i] = draw() % n;
        A[2 * i] = -i;
    }
    int right = 1, conflicts = 0;
    figure1(n);
    for (int i = 0; i < n; i++)
        right &= B[i] == -input[i];

    /* One read in a hundred is of the element just stored. */
    for (int i = 0; i < n; i++)
        input[i] = i % 100 == 99 ? 2 * i + 1 : (int)(draw() % (2 * n));
    figure2(n);
    for (int i = 0; i < n; i++) {
        int k = input[i] / 2;
        right &= B[i] == (input[i] % 2 == 0 ? -k : k <= i ? 5 * k + 2 : 3 * k + 1);
        conflicts += input[i] == 2 * i + 1;
    }

    for (int i = 0; i < n; i++) {
        int got = figure3(2 * i + 1, input[i]);
        right &= got == 2 * A[input[i]] + 1;
        right &= abs(figure5(i, input[i]) - (i ^ input[i])) == 2 * (i + input[i]);
    }
    printf("%ld iterations, %d with a conflict\n", n, conflicts);
    puts(right ? "ok: every read saw the last store before it" : "WRONG: a read saw the wrong store");
    return !right;
}
