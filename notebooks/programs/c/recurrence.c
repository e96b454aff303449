/* recurrence: five small loops for learning software pipelining. The argument is the number of
 * iterations. */
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 4000, MAX_N = 100000 };

struct node {
    struct node *next;
    double value;
};

static double x[MAX_N + 2], y[MAX_N + 2];
static struct node nodes[MAX_N];

/* Three operations in a cycle of distance two: at one cycle each, an iteration takes 1.5. */
void fractional(long n) {
    for (long i = 0; i < n; i++)
        x[i + 2] = (x[i] + y[i]) * 0.5 + 3;
}

/* No recurrence: only the number of processors limits it. */
void saxpy(long n, double a) {
    for (long i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

/* An if: the recurrence through excess is longer on one path than on the other. */
double clip(long n, double limit) {
    double excess = 0;
    for (long i = 0; i < n; i++)
        if (y[i] > limit) {
            excess += y[i] - limit;
            y[i] = limit;
        }
    return excess;
}

/* An early exit: later iterations start before it is known that they should. */
long search(long n, double wanted) {
    for (long i = 0; i < n; i++)
        if (x[i] * x[i] >= wanted)
            return i;
    return n;
}

/* Pointer chasing: each load gives the address of the next. */
double chase(const struct node *node) {
    double squares = 0;
    for (; node; node = node->next)
        squares += node->value * node->value;
    return squares;
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: recurrence [iterations, 1 to %d]\n", MAX_N);
        return 2;
    }
    x[1] = 1;
    for (long i = 0; i < n; i++) {
        y[i] = i - 2;
        nodes[i] = (struct node){i > 0 ? &nodes[i - 1] : NULL, i % 10};
    }
    int right = 1;
    fractional(n);
    saxpy(n, 2);
    for (long i = 0; i < n; i++)
        right &= x[i + 2] == i + 2 && y[i] == 3 * i - 2;

    /* Now y[i] is 3i - 2, and passes its middle element by 3, 6, 9, ... */
    long middle = n / 2, above = n - 1 - middle;
    double excess = clip(n, y[middle]);
    right &= excess == 3 * above * (above + 1) / 2 && y[n - 1] == y[middle];
    right &= search(n, middle * middle) == middle && search(n, n * n) == n;
    long last = n % 10;
    double squares = chase(&nodes[n - 1]);
    right &= squares == n / 10 * 285 + last * (last - 1) * (2 * last - 1) / 6;
    printf("%ld iterations: %.0f clipped, %.0f in squares\n", n, excess, squares);
    puts(right ? "ok: every result has its closed form" : "WRONG: a result is off");
    return !right;
}
