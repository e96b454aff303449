/* Loops that try the edges of preparing and pipelining. main calls each with every trip count from below 0 up. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

enum { N = 400 };
double x[N], y[N], total;
long w[N], grid[20][20];
struct cell { struct cell *next; long value; } cells[N];

long up(long n) { for (long i = 0; i < n; i++) x[i] = y[i + 1] - y[i]; return 0; }
long inclusive(long n) { for (int i = 2; i <= (int)n; i++) w[i] += w[i - 2] ^ w[i + 3]; return 0; }
long down(long n) { for (int i = n; i >= 0; i--) x[i] = x[i + 2] * 0.5 + x[i + 1]; return 0; }
long mirrored(long n) { for (long i = 90; n < i; --i) w[i + 3] = w[i + 4] + 1; return 0; }
long unequal(long n) { for (long i = -3; i != n; i++) w[i + 3] *= 3; return 0; }
long wraps(long n) { long s = 0, *p = w; for (unsigned char c = 250; c != (unsigned char)n; c++) s += *p++; return s; }
long narrow(long n) { long s = 0; for (signed char c = 120; n-- > 0; c++) s += w[c + 128]; return s; }
long unsigned_counter(long n) { long s = 0, *p = w; for (unsigned u = INT_MAX - 2u; u < INT_MAX + (unsigned)n; u++) s ^= *p++; return s; }
long unsigned_index(long n) { for (unsigned k = 1; k < (unsigned)(n + 2); k++) w[k + 1] = w[k - 1] + w[k]; return 0; }
long unsigned_down(long n) { for (unsigned k = 50; k > 0; k--) w[k - 1] = w[k] + w[2 * k + 60] + n; return 0; }
long short_index(long n) { for (short k = 40; k >= 1; k--) w[k] = w[k + 1] + n; return 0; }
long passes_top(long n) { long s = 0; for (signed char c = 100; c <= 127; c++) { if (n-- < 0) break; s += w[c + 128]; } return s; }
long passes_bottom(long n) { long s = 0; for (signed char c = -100; c > -129; c--) { if (n-- < 0) break; s += w[c + 128]; } return s; }
/* Each index wraps, at one end or the other. */
long byte_index(long n) { long s = 0; for (unsigned char c = 0; c < (unsigned char)(n + 160); c++) s += w[(unsigned char)(c - 1)] - 2 * w[(unsigned char)(c + 100)]; return s; }
long guarded_index(long n) { for (unsigned k = 0; k < (unsigned)(n + 2); k++) if (k) w[k] = w[k - 1] + 1; return 0; }
/* Eight times the bound wraps to a small number. */
long huge(long n) { long s = 0, end = (1L << 61) + 2 + (n & 1); for (long i = 0; i < end; i++) { if (cells[i].value > n) break; s += i[w]; } return s; }
long bottom(long n) { long i = 0; do x[i + 1] += x[i]; while (++i < n); return i; }
long strided(long n) { long step = n % 3 + 1; for (long i = 0, k = 1; i < n; i++, k += step) w[k] += i; return 0; }
long column(long n) { int width = 20, at = n & 7; long s = 0; for (int i = 0; i < n % 20; i++) s += ((long *)grid)[i * width + at]++; return s; }
long rotate(long n) { long a = 1, b = 2, c = 3, d = 4; for (long i = 0; i < n; i++) { long t = a; w[i] += a - d; a = b, b = c, c = t, d = 9; } return a + 10 * b + 100 * c + d; }
long twins(long n) { long a = 1, b = 2; for (long i = 0; i < n; i++) a = b = a * 3 + b + w[i]; return a - 2 * b; }
long global(long n) { for (long i = 0; i < n; i++) if (y[i] > 3) total += y[i]; return total; }
long sometimes(long n) { for (long i = 1; i < n; i++) { if (w[i] & 1) x[i] = i; y[i] = x[i - 1] + x[i]; } return 0; }
long overlapping(long n) { for (long i = 0; i < n; i++) { ((int *)w)[2 * i + 3] = i; w[i + 2] = w[i + 1] + 1; } return 0; }
long divides(long n) { long s = 0; for (long i = 0; i < n; i++) if (i % 4) s += 1000 / (i % 4) + 1000 / (n - i); return s; }
long logs(long n) { for (long i = 0; i < n; i++) if (i % 3) x[i] = log(i % 3) + pow(i % 3, -2.0) + ldexp(1, i); return 0; }
long chase(long n) { long s = 0; for (struct cell *c = n < 0 ? 0 : cells + n; c; c = c->next) s += c->value++ & 1; for (int i = 0; i < N; i++) cells[i].value = i; return s; }
long leaves(long n) {
    for (long i = 0; i < n; i++)
        switch ((w[i] + n) & 63) {
        case 1: return i;
        case 2: case 3: w[i]++; continue;
        case 40: return -i;
        case 50: return 7;
        case 60: return 8;
        case 9: x[i] = 0; /* and on */
        default: y[i] += 1;
        }
    return -1;
}
long nest(long n) { for (long i = 1; i < n % 20; i++) for (long j = 1; j < i; j++) grid[i][j] += grid[i - 1][j] + grid[i][j - 1]; return 0; }
long stencil(double *to, double *from, long n) { for (long i = 0; i < n; i++) to[i] = from[i] * 0.5 + from[i + 1]; return n; }
long backwards(long *to, long *from, long n) { long last = 0; while (n-- > 0) last = to[n] = from[n] + 1; return last; }

int main(void) {
    long (*loops[])(long) = {up, inclusive, down, mirrored, unequal, wraps, narrow, unsigned_counter, huge, bottom, strided, column,
                             rotate, twins, global, sometimes, overlapping, divides, logs, chase, leaves, nest,
                             unsigned_index, unsigned_down, byte_index, guarded_index, short_index, passes_top, passes_bottom};
    for (int i = 0; i < N; i++)
        x[i] = i % 5, y[i] = i % 7, w[i] = i * i, cells[i] = (struct cell){i ? cells + i - 1 : 0, i};
    for (unsigned loop = 0; loop < sizeof loops / sizeof *loops; loop++)
        for (long n = -2; n < 90; n++) {
            errno = 0;
            long result = loops[loop](n);
            printf("%ld %d\n", result, errno);
        }
    for (long apart = -70; apart <= 70; apart++)
        printf("%ld %ld\n", stencil(x + 100 + apart, x + 100, 80), backwards(w + 100 + apart, w + 100, 80));
    return 0;
}
