/* livermore: the first fourteen of McMahon's twenty-four Livermore loops. The argument is the
 * length of the loops. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 1000, MAX_N = 10000 };
enum { ROOM = 2 * MAX_N + 16, ORDER = 64, GRID = 64, CELLS = 2048 };

static const double q = 0.3, r = 0.7, t = 0.45;

static double u[ROOM], v[ROOM], w[ROOM], x[ROOM], y[ROOM], z[ROOM];
static double b[GRID][GRID], c[GRID][GRID], h[GRID + 1][GRID + 1];
static double u1[2][MAX_N + 1][4], u2[2][MAX_N + 1][4], u3[2][MAX_N + 1][4], du1[MAX_N], du2[MAX_N], du3[MAX_N];
static double px[MAX_N][14], cx[MAX_N][14], p[MAX_N][4];
static double grd[MAX_N], ex[CELLS], dex[CELLS], rh[CELLS + 1];
static double vx[MAX_N], xx[MAX_N], xi[MAX_N], ex1[MAX_N], dex1[MAX_N], rx[MAX_N];
static long e[GRID + 32], f[GRID + 32], ix[MAX_N], ir[MAX_N];

/* A fragment of hydrodynamics. */
void ll1(long n) {
    for (long k = 0; k < n; k++)
        x[k] = q + y[k] * (r * z[k + 10] + t * z[k + 11]);
}

/* From incomplete Cholesky conjugate gradients: each level halves the one before. */
void ll2(long n) {
    for (long start = 0, size = n; size > 0; start += size, size /= 2) {
        long end = start + size, i = end;
        for (long k = start + 1; k < end; k += 2)
            x[++i] = x[k] - v[k] * x[k - 1] - v[k + 1] * x[k + 1];
    }
}

/* An inner product. */
double ll3(long n) {
    double sum = 0;
    for (long k = 0; k < n; k++)
        sum += z[k] * x[k];
    return sum;
}

/* Banded linear equations. */
void ll4(long n) {
    for (long k = 6; k < 1001; k += 497) {
        double rest = x[k - 1];
        for (long j = 4, i = k - 6; j < n; j += 5, i++)
            rest -= x[i] * y[j];
        x[k - 1] = y[4] * rest;
    }
}

/* Tridiagonal elimination, below the diagonal. */
void ll5(long n) {
    for (long i = 1; i < n; i++)
        x[i] = z[i] * (y[i] - x[i - 1]);
}

/* A general linear recurrence, of at most ORDER terms. */
void ll6(long n) {
    for (long i = 1; i < n; i++) {
        w[i] = 0.01;
        for (long k = 0; k < i; k++)
            w[i] += b[k][i] * w[i - k - 1];
    }
}

/* A fragment of an equation of state. */
void ll7(long n) {
    for (long k = 0; k < n; k++)
        x[k] = u[k] + r * (z[k] + r * y[k]) +
               t * (u[k + 3] + r * (u[k + 2] + r * u[k + 1]) + t * (u[k + 6] + q * (u[k + 5] + q * u[k + 4])));
}

static const double coupling[3][3] = {{0.11, 0.12, 0.13}, {0.21, 0.22, 0.23}, {0.31, 0.32, 0.33}}, sigma = 0.15;

/* Integration by alternating directions, from plane 0 to plane 1. */
void ll8(long n) {
    for (long kx = 1; kx < 3; kx++)
        for (long ky = 1; ky < n; ky++) {
            du1[ky] = u1[0][ky + 1][kx] - u1[0][ky - 1][kx];
            du2[ky] = u2[0][ky + 1][kx] - u2[0][ky - 1][kx];
            du3[ky] = u3[0][ky + 1][kx] - u3[0][ky - 1][kx];
            u1[1][ky][kx] = u1[0][ky][kx] + 0.11 * du1[ky] + 0.12 * du2[ky] + 0.13 * du3[ky] +
                            sigma * (u1[0][ky][kx + 1] - 2 * u1[0][ky][kx] + u1[0][ky][kx - 1]);
            u2[1][ky][kx] = u2[0][ky][kx] + 0.21 * du1[ky] + 0.22 * du2[ky] + 0.23 * du3[ky] +
                            sigma * (u2[0][ky][kx + 1] - 2 * u2[0][ky][kx] + u2[0][ky][kx - 1]);
            u3[1][ky][kx] = u3[0][ky][kx] + 0.31 * du1[ky] + 0.32 * du2[ky] + 0.33 * du3[ky] +
                            sigma * (u3[0][ky][kx + 1] - 2 * u3[0][ky][kx] + u3[0][ky][kx - 1]);
        }
}

/* Integrating predictors. */
void ll9(long n) {
    for (long i = 0; i < n; i++)
        px[i][0] = 0.12 * px[i][12] + 0.11 * px[i][11] + 0.10 * px[i][10] + 0.09 * px[i][9] + 0.08 * px[i][8] +
                   0.07 * px[i][7] + 0.06 * px[i][6] + q * (px[i][4] + px[i][5]) + px[i][2];
}

/* Differencing predictors. */
void ll10(long n) {
    for (long i = 0; i < n; i++) {
        double d0 = cx[i][4], d1 = d0 - px[i][4], d2 = d1 - px[i][5], d3 = d2 - px[i][6], d4 = d3 - px[i][7];
        double d5 = d4 - px[i][8], d6 = d5 - px[i][9], d7 = d6 - px[i][10], d8 = d7 - px[i][11], d9 = d8 - px[i][12];
        px[i][4] = d0, px[i][5] = d1, px[i][6] = d2, px[i][7] = d3, px[i][8] = d4;
        px[i][9] = d5, px[i][10] = d6, px[i][11] = d7, px[i][12] = d8, px[i][13] = d9;
    }
}

/* The first sum. */
void ll11(long n) {
    x[0] = y[0];
    for (long k = 1; k < n; k++)
        x[k] = x[k - 1] + y[k];
}

/* The first difference. */
void ll12(long n) {
    for (long k = 0; k < n; k++)
        x[k] = y[k + 1] - y[k];
}

/* Particles in the cells of a plane. A particle is two coordinates and two speeds. */
void ll13(long n) {
    for (long k = 0; k < n; k++) {
        long i = (long)p[k][0] & (GRID - 1), j = (long)p[k][1] & (GRID - 1);
        p[k][2] += b[j][i];
        p[k][3] += c[j][i];
        p[k][0] += p[k][2];
        p[k][1] += p[k][3];
        i = (long)p[k][0] & (GRID - 1), j = (long)p[k][1] & (GRID - 1);
        p[k][0] += y[i + 32];
        p[k][1] += z[j + 32];
        h[j + f[j + 32]][i + e[i + 32]] += 1;
    }
}

/* Particles in the cells of a line: gather the field, move, and scatter the charge. */
void ll14(long n) {
    for (long k = 0; k < n; k++) {
        vx[k] = 0;
        xx[k] = 0;
        ix[k] = (long)grd[k];
        xi[k] = ix[k];
        ex1[k] = ex[ix[k] - 1];
        dex1[k] = dex[ix[k] - 1];
    }
    for (long k = 0; k < n; k++) {
        vx[k] = vx[k] + ex1[k] + (xx[k] - xi[k]) * dex1[k];
        xx[k] = xx[k] + vx[k] + q;
        ir[k] = (long)xx[k];
        rx[k] = xx[k] - ir[k];
        ir[k] = (ir[k] & (CELLS - 1)) + 1;
        xx[k] = rx[k] + ir[k];
    }
    for (long k = 0; k < n; k++) {
        rh[ir[k] - 1] += 1 - rx[k];
        rh[ir[k]] += rx[k];
    }
}

static unsigned draw(void) {
    static unsigned seed = 1989;
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

static double fraction(void) { return draw() / 16777216.0; }

static void fill(long n) {
    for (long k = 0; k < 2 * n + 16 || k < n + 1001; k++)
        u[k] = fraction(), v[k] = fraction() / 2, w[k] = x[k] = fraction(), y[k] = fraction(), z[k] = fraction();
    for (long j = 0; j < GRID; j++) {
        for (long i = 0; i < GRID; i++)
            b[j][i] = fraction() / GRID, c[j][i] = fraction() / GRID;
        e[j + 32] = draw() % 2, f[j + 32] = draw() % 2;
    }
    for (long k = 0; k <= n; k++)
        for (long i = 0; i < 4; i++)
            u1[0][k][i] = fraction(), u2[0][k][i] = fraction(), u3[0][k][i] = fraction();
    for (long k = 0; k < n; k++) {
        for (long i = 0; i < 14; i++)
            px[k][i] = fraction();
        cx[k][4] = fraction();
        p[k][0] = GRID * fraction(), p[k][1] = GRID * fraction(), p[k][2] = fraction(), p[k][3] = fraction();
        grd[k] = 1 + 512 * fraction();
    }
    for (long k = 0; k < 512; k++)
        ex[k] = 512 + 1024 * fraction(), dex[k] = fraction();
}

static int wrong;

static void expect(int loop, double got, double want) {
    if (!(fabs(got - want) <= 1e-9 * (1 + fabs(want))) && !wrong)
        wrong = loop;
}

/* Each loop's result is held to its equation, written another way. */
static void check_vectors(long n) {
    ll1(n);
    for (long k = 0; k < n; k++)
        expect(1, x[k] - q, r * y[k] * z[k + 10] + t * y[k] * z[k + 11]);
    ll2(n);
    for (long start = 0, size = n; size > 0; start += size, size /= 2)
        for (long i = 1, k = start + 1; i <= size / 2; i++, k += 2)
            expect(2, x[start + size + i] + v[k] * x[k - 1] + v[k + 1] * x[k + 1], x[k]);
    double squares = 0;
    for (long k = 0; k < n; k++)
        squares += (z[k] + x[k]) * (z[k] + x[k]) - (z[k] - x[k]) * (z[k] - x[k]);
    expect(3, 4 * ll3(n), squares);
    double first = x[5];
    for (long i = 0; i < n / 5; i++)
        first -= x[i] * y[5 * i + 4];
    ll4(n);
    expect(4, x[5], y[4] * first);
    ll5(n);
    for (long i = 1; i < n; i++)
        expect(5, x[i] + z[i] * x[i - 1], z[i] * y[i]);
    long order = n < ORDER ? n : ORDER;
    ll6(order);
    for (long i = 1; i < order; i++) {
        double rest = w[i];
        for (long j = 0; j < i; j++)
            rest -= b[i - j - 1][i] * w[j];
        expect(6, rest, 0.01);
    }
    ll7(n);
    double weights[7] = {1, t * r * r, t * r, t, t * t * q * q, t * t * q, t * t};
    for (long k = 0; k < n; k++) {
        double rest = x[k];
        for (long i = 0; i < 7; i++)
            rest -= weights[i] * u[k + i];
        expect(7, rest, r * z[k] + r * r * y[k]);
    }
    ll11(n);
    for (long k = 0; k < n; k++)
        expect(11, x[k] - (k ? x[k - 1] : 0), y[k]);
    ll12(n);
    for (long k = 0; k < n; k++)
        expect(12, y[k] + x[k], y[k + 1]);
}

static void check_planes(long n) {
    ll8(n);
    double(*field[3])[MAX_N + 1][4] = {u1, u2, u3};
    for (long ky = 1; ky < n; ky++)
        for (long kx = 1; kx < 3; kx++)
            for (long i = 0; i < 3; i++) {
                double *row = field[i][0][ky], want = (1 - 2 * sigma) * row[kx] + sigma * (row[kx - 1] + row[kx + 1]);
                for (long j = 0; j < 3; j++)
                    want += coupling[i][j] * (field[j][0][ky + 1][kx] - field[j][0][ky - 1][kx]);
                expect(8, field[i][1][ky][kx], want);
            }
    ll9(n);
    for (long i = 0; i < n; i++) {
        double rest = px[i][0] - px[i][2];
        w[i] = cx[i][4];
        for (long j = 4; j <= 12; j++) {
            rest -= (j < 6 ? q : j / 100.0) * px[i][j];
            w[i] -= px[i][j];
        }
        expect(9, rest, 0);
    }
    ll10(n);
    for (long i = 0; i < n; i++)
        expect(10, px[i][13], w[i]);
}

/* No particle is lost. Returns their charge. */
static double check_particles(long n) {
    double particles = 0, charge = 0;
    ll13(n);
    for (long j = 0; j <= GRID; j++)
        for (long i = 0; i <= GRID; i++)
            particles += h[j][i];
    expect(13, particles, n);
    ll14(n);
    for (long k = 0; k <= CELLS; k++)
        charge += rh[k];
    expect(14, charge, n);
    return charge;
}
int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: livermore [length, 1 to %d]\n", MAX_N);
        return 2;
    }
    fill(n);
    check_vectors(n);
    check_planes(n);
    printf("14 loops of length %ld, and a charge of %.6f\n", n, check_particles(n));
    int right = !wrong;
    if (wrong)
        printf("loop %d is off\n", wrong);
    puts(right ? "ok: each loop meets its equation" : "WRONG: a loop does not meet its equation");
    return !right;
}
