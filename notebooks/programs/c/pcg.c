/* pcg: solves sparse linear systems by preconditioned conjugate gradients.
 *
 * Each test matrix describes heat flowing through a network of conductors, which makes it
 * symmetric and positive definite. Each is solved with each preconditioner. The right-hand
 * side is made from a chosen solution, and the check is that the solver finds it again.
 *
 * The argument is the side of the grid; every system has its square of unknowns. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_SIDE = 12, MIN_SIDE = 2, MAX_SIDE = 500 };

static const double RESIDUAL_TOLERANCE = 1e-10; /* relative to the right-hand side */
static const double ERROR_LIMIT = 1e-4;         /* in any unknown; they lie between 0 and 1 */
static const double RELAXATION = 1.3;

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("pcg: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

static uint32_t random_state = 1990;

/* Marsaglia's xorshift. */
static uint32_t next_random(void) {
    random_state ^= random_state << 13;
    random_state ^= random_state >> 17;
    random_state ^= random_state << 5;
    return random_state;
}

static double random_fraction(void) { return next_random() / 4294967296.0; }

/* ---- Sparse matrices ---- */

/* Compressed rows: row i is entries start[i] to start[i + 1] - 1, in order of column. */
typedef struct {
    int order;
    int *start, *column;
    int *diagonal; /* where each row's diagonal entry is */
    double *value;
} Matrix;

/* While a matrix is assembled, each row is a list in order of column. */
typedef struct Entry {
    int column;
    double value;
    struct Entry *next;
} Entry;

static void add_entry(Entry **rows, int row, int column, double value) {
    Entry **link = &rows[row];
    while (*link && (*link)->column < column)
        link = &(*link)->next;
    if (!*link || (*link)->column != column) {
        Entry *entry = allocate(1, sizeof *entry);
        *entry = (Entry){column, 0, *link};
        *link = entry;
    }
    (*link)->value += value;
}

/* Consumes the lists. */
static Matrix compress(Entry **rows, int order) {
    int entries = 0;
    for (int i = 0; i < order; i++)
        for (Entry *entry = rows[i]; entry; entry = entry->next)
            entries++;
    Matrix a = {
        .order = order,
        .start = allocate(order + 1, sizeof(int)),
        .column = allocate(entries, sizeof(int)),
        .diagonal = allocate(order, sizeof(int)),
        .value = allocate(entries, sizeof(double)),
    };
    int k = 0;
    for (int i = 0; i < order; i++) {
        for (Entry *entry = rows[i], *next; entry; entry = next, k++) {
            if (entry->column == i)
                a.diagonal[i] = k;
            a.column[k] = entry->column;
            a.value[k] = entry->value;
            next = entry->next;
            free(entry);
        }
        a.start[i + 1] = k;
    }
    return a;
}

static void free_matrix(Matrix *a) {
    free(a->start);
    free(a->column);
    free(a->diagonal);
    free(a->value);
}

/* y = A x */
static void multiply(const Matrix *a, const double *x, double *y) {
    for (int i = 0; i < a->order; i++) {
        double sum = 0;
        for (int k = a->start[i]; k < a->start[i + 1]; k++)
            sum += a->value[k] * x[a->column[k]];
        y[i] = sum;
    }
}

static double dot(int n, const double *x, const double *y) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* ---- Test matrices ---- */

static void add_conductor(Entry **rows, int i, int j, double conductance) {
    add_entry(rows, i, i, conductance);
    add_entry(rows, j, j, conductance);
    add_entry(rows, i, j, -conductance);
    add_entry(rows, j, i, -conductance);
}

/* A square plate whose edge leaks heat, with a core of another material in its middle. */
static void add_plate(Entry **rows, int side, double across, double down, double core) {
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            int i = y * side + x;
            bool in_core = abs(2 * x - side) < side / 2 && abs(2 * y - side) < side / 2;
            double material = in_core ? core : 1;
            if (x + 1 < side)
                add_conductor(rows, i, i + 1, across * material);
            if (y + 1 < side)
                add_conductor(rows, i, i + side, down * material);
            if (x == 0 || x == side - 1)
                add_entry(rows, i, i, across);
            if (y == 0 || y == side - 1)
                add_entry(rows, i, i, down);
        }
}

static void poisson(Entry **rows, int side) { add_plate(rows, side, 1, 1, 1); }
static void anisotropic(Entry **rows, int side) { add_plate(rows, side, 1, 0.05, 1); }
static void metal_core(Entry **rows, int side) { add_plate(rows, side, 1, 1, 20); }

/* No geometry: every node leaks a little and touches two others chosen at random. */
static void random_network(Entry **rows, int side) {
    int order = side * side;
    for (int i = 0; i < order; i++) {
        add_entry(rows, i, i, 0.1);
        for (int link = 0; link < 2; link++) {
            int j = next_random() % order;
            if (j != i)
                add_conductor(rows, i, j, 0.1 + random_fraction());
        }
    }
}

typedef struct {
    const char *name;
    void (*assemble)(Entry **rows, int side);
} TestCase;

static const TestCase test_cases[] = {
    {"Poisson", poisson},
    {"anisotropic", anisotropic},
    {"metal core", metal_core},
    {"random network", random_network},
};

enum { TEST_CASES = sizeof test_cases / sizeof *test_cases };

/* ---- Preconditioners ---- */

/* A preconditioner solves M z = r for some M that is close to A but easy to invert. Each
 * here is described by a diagonal matrix D, which `prepare` stores as its inverse. */
typedef struct {
    const char *name;
    void (*prepare)(const Matrix *a, double *inverse);
    void (*apply)(const Matrix *a, const double *inverse, const double *r, double *z);
} Preconditioner;

static void prepare_identity(const Matrix *a, double *inverse) {
    for (int i = 0; i < a->order; i++)
        inverse[i] = 1;
}

static void prepare_jacobi(const Matrix *a, double *inverse) {
    for (int i = 0; i < a->order; i++)
        inverse[i] = 1 / a->value[a->diagonal[i]];
}

/* Symmetric over-relaxation, less a constant factor that conjugate gradients cannot see. */
static void prepare_ssor(const Matrix *a, double *inverse) {
    for (int i = 0; i < a->order; i++)
        inverse[i] = RELAXATION / a->value[a->diagonal[i]];
}

/* Incomplete Cholesky factorization that updates only the diagonal, so M's equals A's. */
static void prepare_cholesky(const Matrix *a, double *inverse) {
    for (int i = 0; i < a->order; i++) {
        double pivot = a->value[a->diagonal[i]];
        for (int k = a->start[i]; k < a->diagonal[i]; k++)
            pivot -= a->value[k] * a->value[k] * inverse[a->column[k]];
        inverse[i] = 1 / pivot;
    }
}

/* M = D */
static void apply_diagonal(const Matrix *a, const double *inverse, const double *r, double *z) {
    for (int i = 0; i < a->order; i++)
        z[i] = inverse[i] * r[i];
}

/* M = (D + L) D^-1 (D + U), where L and U are the parts of A below and above its diagonal. */
static void apply_sweeps(const Matrix *a, const double *inverse, const double *r, double *z) {
    for (int i = 0; i < a->order; i++) {
        double sum = r[i];
        for (int k = a->start[i]; k < a->diagonal[i]; k++)
            sum -= a->value[k] * z[a->column[k]];
        z[i] = inverse[i] * sum;
    }
    for (int i = a->order - 1; i >= 0; i--) {
        double sum = 0;
        for (int k = a->diagonal[i] + 1; k < a->start[i + 1]; k++)
            sum += a->value[k] * z[a->column[k]];
        z[i] -= inverse[i] * sum;
    }
}

static const Preconditioner preconditioners[] = {
    {"none", prepare_identity, apply_diagonal},
    {"Jacobi", prepare_jacobi, apply_diagonal},
    {"SSOR", prepare_ssor, apply_sweeps},
    {"Cholesky", prepare_cholesky, apply_sweeps},
};

enum { PRECONDITIONERS = sizeof preconditioners / sizeof *preconditioners };

/* ---- The solver ---- */

/* Solves A x = b and returns the number of iterations. */
static int conjugate_gradients(const Matrix *a, const Preconditioner *m, const double *b,
                               double *x) {
    int n = a->order;
    double *inverse = allocate(n, sizeof(double));
    double *residual = allocate(n, sizeof(double));
    double *preconditioned = allocate(n, sizeof(double));
    double *direction = allocate(n, sizeof(double));
    double *product = allocate(n, sizeof(double));
    m->prepare(a, inverse);
    for (int i = 0; i < n; i++) {
        x[i] = 0;
        residual[i] = b[i];
    }
    double goal = RESIDUAL_TOLERANCE * RESIDUAL_TOLERANCE * dot(n, b, b);
    double previous_rho = 1;
    int iterations = 0;
    /* Exact arithmetic would need at most n iterations; rounding can cost more. */
    for (; iterations < 10 * n && dot(n, residual, residual) > goal; iterations++) {
        m->apply(a, inverse, residual, preconditioned);
        double rho = dot(n, residual, preconditioned);
        double beta = rho / previous_rho;
        for (int i = 0; i < n; i++)
            direction[i] = preconditioned[i] + beta * direction[i];
        multiply(a, direction, product);
        double step = rho / dot(n, direction, product);
        for (int i = 0; i < n; i++) {
            x[i] += step * direction[i];
            residual[i] -= step * product[i];
        }
        previous_rho = rho;
    }
    free(product);
    free(direction);
    free(preconditioned);
    free(residual);
    free(inverse);
    return iterations;
}

/* ---- The check ---- */

static bool agree(int n, const double *x, const double *y) {
    int close = 0;
    for (int i = 0; i < n; i++)
        close += fabs(x[i] - y[i]) < ERROR_LIMIT;
    return close == n;
}

/* Returns the number of preconditioners that missed the solution. */
static int run_test(const TestCase *test, int side) {
    int n = side * side;
    Entry **rows = allocate(n, sizeof *rows);
    test->assemble(rows, side);
    Matrix a = compress(rows, n);
    free(rows);

    double *chosen = allocate(n, sizeof(double));
    double *b = allocate(n, sizeof(double));
    double *x = allocate(n, sizeof(double));
    for (int i = 0; i < n; i++)
        chosen[i] = random_fraction();
    multiply(&a, chosen, b);

    int failures = 0;
    printf("%-15s iterations:", test->name);
    for (int p = 0; p < PRECONDITIONERS; p++) {
        int iterations = conjugate_gradients(&a, &preconditioners[p], b, x);
        printf("  %s %3d", preconditioners[p].name, iterations);
        failures += !agree(n, x, chosen);
    }
    printf("\n");
    free(x);
    free(b);
    free(chosen);
    free_matrix(&a);
    return failures;
}

int main(int argc, char **argv) {
    char *rest = "";
    long side = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_SIDE;
    if (argc > 2 || *rest || side < MIN_SIDE || side > MAX_SIDE) {
        fprintf(stderr, "usage: pcg [side of the grid, %d to %d]\n", MIN_SIDE, MAX_SIDE);
        return 2;
    }
    int failures = 0, solves = TEST_CASES * PRECONDITIONERS;
    for (int t = 0; t < TEST_CASES; t++)
        failures += run_test(&test_cases[t], side);
    if (failures > 0) {
        printf("WRONG: %d of %d solves missed the solution\n", failures, solves);
        return 1;
    }
    printf("ok: %d solves for %ld unknowns found the solution\n", solves, side * side);
    return 0;
}
