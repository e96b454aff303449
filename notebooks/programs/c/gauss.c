/* gauss: solves dense linear systems by Gaussian elimination with partial pivoting.
 *
 * Each test matrix is factored into L and U, and the factors solve one system. The check
 * puts the solution back into the original matrix: the residual must be no larger than
 * rounding explains. One matrix is singular, and the factorization must say so.
 *
 * Matrices are stored by columns, as in LINPACK, so the inner loops walk down columns.
 * The argument is the order of the matrices. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_ORDER = 92, MIN_ORDER = 2, MAX_ORDER = 2000 };

/* In units of order * DBL_EPSILON * |A| * |x|. A stable solver stays near or below 1. */
static const double RESIDUAL_LIMIT = 10;

typedef struct {
    int order;
    double **column; /* column[j][i] is the entry in row i */
} Matrix;

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("gauss: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

/* ---- Test matrices ---- */

static uint32_t random_state = 1990;

/* Marsaglia's xorshift, scaled to lie between -1 and 1. */
static double random_signed(void) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return random_state / 2147483648.0 - 1;
}

static double uniform(int i, int j) {
    (void)i, (void)j;
    return random_signed();
}

/* So badly conditioned that the solution is lost, though the residual stays small. */
static double hilbert(int i, int j) { return 1.0 / (i + j + 1); }

static double lehmer(int i, int j) { return i < j ? (i + 1.0) / (j + 1) : (j + 1.0) / (i + 1); }

/* Its determinant is the order plus one. */
static double pei(int i, int j) { return i == j ? 2 : 1; }

/* The diagonal is zero, so elimination without pivoting fails at the first step. */
static double fiedler(int i, int j) { return abs(i - j); }

static double tridiagonal(int i, int j) { return i == j ? 2 : abs(i - j) == 1 ? -1 : 0; }

/* The first two columns are equal. */
static double repeated_column(int i, int j) { return j < 2 ? 1 : lehmer(i, j); }

typedef struct {
    const char *name;
    double (*entry)(int i, int j);
    bool singular;
} TestCase;

static const TestCase test_cases[] = {
    {"uniform", uniform, false},
    {"Hilbert", hilbert, false},
    {"Lehmer", lehmer, false},
    {"Pei", pei, false},
    {"Fiedler", fiedler, false},
    {"tridiagonal", tridiagonal, false},
    {"repeated column", repeated_column, true},
};

enum { TEST_CASES = sizeof test_cases / sizeof *test_cases };

static Matrix new_matrix(int order) {
    Matrix a = {order, allocate(order, sizeof(double *))};
    for (int j = 0; j < order; j++)
        a.column[j] = allocate(order, sizeof(double));
    return a;
}

static void free_matrix(Matrix *a) {
    for (int j = 0; j < a->order; j++)
        free(a->column[j]);
    free(a->column);
}

/* ---- Vectors ---- */

static int index_of_largest(int n, const double *x) {
    int largest = 0;
    for (int i = 1; i < n; i++)
        if (fabs(x[i]) > fabs(x[largest]))
            largest = i;
    return largest;
}

static double sum_of_magnitudes(int n, const double *x) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += fabs(x[i]);
    return sum;
}

static void scale(int n, double factor, double *x) {
    for (int i = 0; i < n; i++)
        x[i] *= factor;
}

/* y += factor * x */
static void add_multiple(int n, double factor, const double *x, double *y) {
    if (factor == 0)
        return;
    for (int i = 0; i < n; i++)
        y[i] += factor * x[i];
}

static void swap(double *x, int i, int j) {
    double saved = x[i];
    x[i] = x[j];
    x[j] = saved;
}

/* ---- Elimination ---- */

/* Overwrites a with U and, below the diagonal, the multipliers. Step k exchanged rows k and
 * pivot[k]. Returns false if a is singular. */
static bool factor(Matrix *a, int *pivot) {
    int n = a->order;
    for (int k = 0; k < n; k++) {
        double *pivot_column = a->column[k];
        int below = n - k - 1;
        pivot[k] = k + index_of_largest(n - k, pivot_column + k);
        swap(pivot_column, k, pivot[k]);
        if (pivot_column[k] == 0)
            return false;
        scale(below, 1 / pivot_column[k], pivot_column + k + 1);
        for (int j = k + 1; j < n; j++) {
            double *column = a->column[j];
            swap(column, k, pivot[k]);
            add_multiple(below, -column[k], pivot_column + k + 1, column + k + 1);
        }
    }
    return true;
}

/* Turns the right-hand side x into the solution. */
static void solve(const Matrix *lu, const int *pivot, double *x) {
    int n = lu->order;
    for (int k = 0; k < n; k++) {
        swap(x, k, pivot[k]);
        add_multiple(n - k - 1, -x[k], lu->column[k] + k + 1, x + k + 1);
    }
    for (int k = n - 1; k >= 0; k--) {
        x[k] /= lu->column[k][k];
        add_multiple(k, -x[k], lu->column[k], x);
    }
}

/* A logarithm, because the determinant itself soon overflows. */
static double log10_determinant(const Matrix *lu) {
    double sum = 0;
    for (int k = 0; k < lu->order; k++)
        sum += log10(fabs(lu->column[k][k]));
    return sum;
}

/* ---- The check ---- */

/* The size of b - A x in the units of RESIDUAL_LIMIT. Overwrites b. */
static double scaled_residual(const Matrix *a, const double *x, double *b) {
    int n = a->order;
    double norm = 0;
    for (int j = 0; j < n; j++) {
        add_multiple(n, -x[j], a->column[j], b);
        norm = fmax(norm, sum_of_magnitudes(n, a->column[j]));
    }
    return sum_of_magnitudes(n, b) / (n * DBL_EPSILON * norm * sum_of_magnitudes(n, x));
}

static bool run_test(const TestCase *test, int n) {
    Matrix a = new_matrix(n), lu = new_matrix(n);
    double *b = allocate(n, sizeof *b), *x = allocate(n, sizeof *x);
    int *pivot = allocate(n, sizeof *pivot);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            lu.column[j][i] = a.column[j][i] = test->entry(i, j);
    for (int i = 0; i < n; i++)
        x[i] = b[i] = i % 7 + 1;

    bool right;
    if (factor(&lu, pivot)) {
        solve(&lu, pivot, x);
        double residual = scaled_residual(&a, x, b);
        printf("%-16s log10 |det| %9.3f, residual %.3f\n", test->name, log10_determinant(&lu),
               residual);
        right = !test->singular && residual < RESIDUAL_LIMIT;
    } else {
        printf("%-16s singular\n", test->name);
        right = test->singular;
    }
    free(pivot);
    free(x);
    free(b);
    free_matrix(&lu);
    free_matrix(&a);
    return right;
}

int main(int argc, char **argv) {
    char *rest = "";
    long order = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_ORDER;
    if (argc > 2 || *rest || order < MIN_ORDER || order > MAX_ORDER) {
        fprintf(stderr, "usage: gauss [order of the matrices, %d to %d]\n", MIN_ORDER, MAX_ORDER);
        return 2;
    }
    int failures = 0;
    for (int t = 0; t < TEST_CASES; t++)
        failures += !run_test(&test_cases[t], order);
    if (failures > 0) {
        printf("WRONG: %d of %d matrices failed\n", failures, TEST_CASES);
        return 1;
    }
    printf("ok: %d matrices of order %ld\n", TEST_CASES, order);
    return 0;
}
