// Each marked loop gives its verdict, then what it needs. "flow:N" is the least distance of its flows.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <errno.h>
#include <wchar.h>

#define N 40
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ABS(a) ((a) < 0 ? -(a) : (a))
int a[4 * N], b[4 * N], c[N][N], stride = 2, best, where, flag, total, counts[8], table[N];
double x[N], y[N], scale, scratch[N];
struct point { double u, v; } points[N], sum;
struct bits { unsigned low : 4, high : 4; } nibbles[N];
jmp_buf escape;

static int larger(int p, int q) { return p > q ? p : q; }
static int add(int p, int q) { return p + q; }
static int mix(int p, int q) { return 2 * p + q; }
static void accumulate(int *into, int v) { *into += v; }
static int next(void) { static int n; return n++; }
static double norm(const struct point *p) { return p->u * p->u + p->v * p->v; }
static double by_value(struct point p, struct point q[]) { q[0].u = p.u; return p.v; }
static int first_of(int n, ...) { va_list ap; va_start(ap, n); n = va_arg(ap, int); va_end(ap); return n; }
static int local(int k) { int big[128]; for (int j = 0; j < 128; j++) big[j] = j; return big[k]; }
static int vla(int n) { int v[n]; for (int j = 0; j < n; j++) v[j] = j; return v[n / 2]; }
static void jump(int i) { int mine[4] = {i}; longjmp(escape, mine[i & 3] + 1); }
static void record(int *most, int *at, int v) { if (v > *most) *most = v, *at = 1; }
static void search(int row) {
  if (row == 3) return;
  for (int i = 0; i < 2; i++) table[row] = i + (row ? table[row - 1] : 0), search(row + 1); // rename firstprivate(table)
}
static int order(const void *p, const void *q) { return *(const int *)p - *(const int *)q; }

static void inductions(int step) {
  int i, j, k = 0, *p = b;
  for (i = 0; i < N; i++) a[i] = i * 7 % 11, x[i] = i % 5 - 2.5;     // doall
  for (i = 0; i < N; i++) b[k] = 1, k += step;                       // doall linear(k)
  for (i = 0; i < N; i++) *p++ = i;                                  // doall linear(p)
  for (i = N - 1; i >= 0; i -= stride) b[i] = 0;                     // doall
  for (unsigned char small = 0; small < N; small++) b[small] = 1;    // doall
  for (i = 0, k = 0; i < N; i++)                                     // doall linear(k) private(j)
    for (j = 0; j < 3; j++) b[k++] = i;                              // doall linear(k)
  for (i = 0, k = 0; i < 8; i++)                                     // doacross
    for (j = 0; j < i; j++) b[k++] = i;
  for (i = 0, k = 0; i < N; i++) if (a[i] & 1) b[k++] = i;           // doacross
  for (i = 0, k = 0; i < N; i++) stride = a[i] & 1, b[k] = 0, k += stride + 1; // doacross
  for (i = 1; i < N; i *= 2) b[i] = 0;                               // doacross flow:1
  for (double t = 0; t < 1; t += 0.1) y[(int)(t * 10 + 0.5)] = t;    // doacross flow:1
  i = 0;
  while (i < N) { int v = a[i]; if (v > 99) break; b[i] = v; i++; }  // doall
  i = 0;
  do b[i] = 1; while (++i < N);                                      // doall
  for (int own = 0; own < N; own++) b[own] = order(&own, a);         // doall
  for (int own = 0; own < N; own++) accumulate(&own, a[own] == 3);   // doacross flow:1
  for (i = 0; i < 1; i++) b[i] = 0;                                  // unknown
  for (i = 0; i < 0; i++) b[i] = 0;                                  // unknown
}

static void reductions(void) {
  int s = 0, m = 0, at = 0, n = 0, t = 0;
  short narrow = 0;
  float f = 0;
  double d = 1;
  bool all = true, any = false;
  for (int i = 0; i < N; i++) s -= a[i];                             // reduction reduction(+:s)
  for (int i = 0; i < N; i++) s = a[i] + s + b[i];                   // reduction reduction(+:s)
  for (int i = 0; i < N; i++) if (a[i] > 3) n++;                     // reduction reduction(+:n)
  for (int i = 0; i < N; i++) narrow += a[i], f += x[i], d *= x[i];  // reduction reduction(*:d) reduction(+:f) reduction(+:narrow)
  for (int i = 0; i < N; i++) s = add(s, a[i]);                      // reduction reduction(+:s)
  for (int i = 0; i < N; i++) s ^= a[i], n |= a[i], t &= a[i];       // reduction reduction(&:t) reduction(^:s) reduction(|:n)
  for (int i = 0; i < N; i++) all = all && a[i] < 99;                // reduction reduction(&&:all)
  for (int i = 0; i < N; i++) any = a[i] > 99 || any;                // reduction reduction(||:any)
  for (int i = 0; i < N; i++) any |= a[i] > 5;                       // reduction reduction(|:any)
  for (int i = 0; i < N; i++) if (a[i] > m) m = a[i];                // reduction reduction(max:m)
  for (int i = 0; i < N; i++) m = m < a[i] ? m : a[i];               // reduction reduction(min:m)
  for (int i = 0; i < N; i++) m = MAX(m, ABS(a[i] - 5));             // reduction reduction(max:m)
  for (int i = 0; i < N; i++) m = larger(a[i] + i, m);               // reduction reduction(max:m)
  for (int i = 0; i < N; i++) d = fmax(d, fabs(x[i]));               // reduction reduction(max:d)
  for (int i = 0; i < N; i++) if (i - a[i] > t) t = i - a[i], at = i; // reduction reduction(max:t@at)
  for (int i = 0; i < N; i++) if (a[i] > best) where = i, best = a[i]; // reduction reduction(max:best@where)
  for (int i = 0; i < N; i++) best = MAX(best, a[i] + i);            // reduction reduction(max:best)
  for (int i = 0; i < N; i++) counts[a[i] & 7] = counts[a[i] & 7] + 1; // reduction reduction(+:counts)
  for (int i = 0; i < N; i++) sum.u += x[i], sum.v -= x[i];          // reduction reduction(+:sum.u) reduction(+:sum.v)
  for (int i = 0; i < N; i++) counts[0] += 1, counts[1] ^= i;        // reduction reduction(+:counts) reduction(^:counts)
  for (int i = 0; i < N; i++) accumulate(&total, a[i]);              // reduction reduction(+:*into)
  for (int i = 0; i < N; i++)                                        // reduction reduction(+:n)
    for (int j = 0; j < i; j++) n += c[i][j];                        // reduction reduction(+:n)
  for (int i = 0; i < N; i++) __atomic_fetch_add(&total, i, 0);      // reduction reduction(+:total)
  printf("%d %d %d %d %d %d %g %g %d %d\n", s, m, at, n, t, narrow, f, d, all, any);
}

static int bump(int v) { total += v; return v; }
static int note(int v) { flag += v; return v; }
static unsigned larger_unsigned(unsigned p, unsigned q) { return p > q ? p : q; }

// Updates that are associative one by one need not be so together.
static void mixed_updates(void) {
  static union { int word; char byte; float real; } u;
  static _Atomic int shared;
  static _Complex double z;
  int m = 0, wide = 5;
  bool odd = 0;
  for (int i = 0; i < N; i++) { if (i > m) m = i; if ((unsigned)-i > m) m = -i; } // doacross
  for (int i = 0; i < N; i++) m = larger(m, i), m = larger_unsigned(m, -i); // doacross
  for (int i = 0; i < N; i++) best = larger(best, i), best = larger_unsigned(best, -i); // doacross
  for (int i = 0; i < N; i++) { int t = counts[i & 1], v = counts[i & 1]; counts[i & 1] = t + 1; counts[i & 1] = v + 1; } // doacross
  for (int i = 0; i < N; i++) { int t = counts[i & 1]; counts[i % 3] += 2; counts[i & 1] = t + 1; } // doacross
  for (int i = 0; i < N; i++) total = total + bump(i);               // doacross
  for (int i = 0; i < N; i++) total = total + note(i);               // reduction reduction(+:flag) reduction(+:total)
  for (int i = 0; i < N; i++) z += x[i] * 1i;                        // reduction reduction(+:z)
  for (int i = 0; i < N; i++) u.word += 99, u.byte += 99;            // doacross
  for (int i = 0; i < N; i++) u.word += 99, u.real += 99;            // doacross
  for (int i = 0; i < N; i++) odd ^= i % 3 > 0;                      // reduction reduction(^:odd)
  for (int i = 0; i < N; i++) odd ^= i;                              // doacross
  for (int i = 0; i < N; i++) wide = (wide ^ (i % 3 > 0)) != 0;      // doacross
  for (int i = 0; i < N; i++) shared += i;                           // reduction reduction(+:shared)
  for (int i = 0; i < N; i++) b[i] = shared += i;                    // doacross
  printf("%d %d %d\n", m, odd, wide);
}

static void not_reductions(void) {
  int s = 1, m = -1, n = 0, previous = 0;
  for (int i = 0; i < N; i++) b[i] = s += a[i];                      // doacross flow:1
  for (int i = 0; i < N; i++) total += a[i], b[i] = total;           // doacross flow:1
  for (int i = 0; i < N; i++) { total += a[i]; if (i == N - 1) b[0] = total; } // doacross
  for (int i = 0; i < N; i++) { if (i == 0) total = 0; total += a[i]; } // doacross
  for (int i = 0; i < N; i++) s = a[i] - s;                          // doacross
  for (int i = 0; i < N; i++) s = (s + a[i]) % 7;                    // doacross
  for (int i = 0; i < N; i++) s = mix(s & 1, a[i]);                  // doacross
  for (int i = 0; i < N; i++) total = total + total;                 // doacross
  for (int i = 0; i < N; i++) if (i & 1) s += a[i]; else s ^= 3;     // doacross
  for (int i = 0; i < N; i++) if (i & 1) flag += a[i]; else flag ^= 3; // doacross
  for (int i = 0; i < N; i++) if (a[i] == 3) s = 0; else s += a[i];  // doacross
  for (int i = 0; i < N; i++) s += x[i];                             // doacross
  for (int i = 0; i < N; i++) if (s < 99) s += a[i];                 // doacross
  for (int i = 0; i < N; i++) if (a[i] > m) m = a[i], n++;           // doacross
  m = -1;
  for (int i = 0; i < N; i++) if (a[i] > m) m = a[i], b[i] = 1;      // doacross
  m = -1;
  for (int i = 0; i < N; i++) { int up = 0; if (a[i] > m) m = a[i], up = 1; b[i] = up; } // doacross
  m = -1;
  for (int i = 0; i < N; i++) if (a[i] > m) m = a[i] - 2;            // doacross
  m = -1;
  for (int i = 0; i < N; i++) if (a[i] > m) m = a[i], total++;       // doacross
  m = -1;
  for (int i = 0; i < N; i++) { flag = 0; if (a[i] > m) m = a[i], flag = 1; b[i] = flag; } // doacross
  m = -1;
  for (int i = 0; i < N; i++) if (a[i] > m) m = a[i]; else n = i;    // doacross
  m = -1;
  for (int i = 0; i < N; i++) { if (a[i] > m) m = a[i], n = i; if (i == 9) n = -1; } // doacross
  m = -1;
  for (int i = 0; i < N; i++) if (a[i] > m) { m = a[i]; if (i & 1) n = i; } // doacross
  for (int i = 0; i < N; i++) if (a[i] * 30 > (char)m) m = a[i] * 30; // doacross
  best = -1;
  for (int i = 0; i < N; i++) record(&best, &b[i], a[i]);            // doacross
  for (int i = 0; i < N; i++) s = (s != 0) | a[i];                   // doacross
  for (int i = 0; i < N; i++) previous = s, s += a[i];               // doacross
  for (int i = 0; i < N; i++) b[i] = next();                         // doacross flow:1
  for (int i = 1; i < N; i++) a[i] += a[i - 1] & 1;                  // doacross flow:1
  printf("%d %d %d %d\n", s, m, n, previous);
}

static void scalars(void) {
  int t, last = 0, found = -1, first = 1, old = 0, older = 0, *p = a, *q = b;
  struct point here = {0, 1}, there = {2, 3};
  for (int i = 0; i < N; i++) t = a[i], b[i] = t * t;                // doall private(t)
  for (int i = 0; i < N; i++) last = a[i];                           // doall lastprivate(last)
  for (int i = 0; i < N; i++) if (a[i] == 3) found = i;              // doall lastprivate conditional(found)
  for (int i = 0; i < N; i++) b[i] = first, first = 0;               // doacross flow:1
  for (int i = 0; i < N; i++) b[i] = older, older = old, old = a[i]; // doacross flow:1
  for (int i = 0; i < N; i++) { int *r = p; p = q; q = r; table[i] = p[i]; } // doacross flow:1
  for (int i = 0; i < N; i++) { struct point r = here; here = there; there = r; y[i] = here.u; } // doacross flow:1
  for (int i = 0; i < N; i++) scale = x[i], y[i] = scale;            // rename private(scale)
  for (int i = 0; i < N; i++) flag = a[i];                           // rename lastprivate(flag)
  last += flag;
  for (int i = 0; i < N; i++) if (a[i] > 4) where = i;               // rename lastprivate conditional(where)
  t = 5;
  for (int i = 0; i < N; i++) { if (i > 10) t = i; b[i] = t; }       // doall firstprivate(t)
  for (int i = 0; i < N; i++) counts[0] = i, b[i] = counts[0] + counts[1]; // rename firstprivate(counts)
  for (int i = 0; i < N; i++) table[i % 4] = i;                      // rename last writer(table)
  last += table[1];
  int split[2] = {1, 2};
  for (int i = 0; i < N; i++) split[0] = i, b[i] = split[0] + split[1]; // doall private(split[0])
  printf("%d %d %d\n", last, found, where);
}

static void memory(void) {
  char line[32], text[] = "a b c d";
  for (int i = 0; i < N; i++) b[i] = b[i + 1];                       // rename copy(b)
  for (int i = 0; i < N; i++) b[2 * i + 1] = b[2 * i];               // doall
  for (int i = 0; i < N; i++) ((char *)b)[i + 1] = i;                // doall
  for (int i = 0; i < N; i++) ((char *)b)[4 * i + 5] = b[i];         // doacross flow:1
  for (int i = 0; i < N; i++) nibbles[i].low = i;                    // doall
  for (int i = 0; i < N; i++) {                                      // rename private(scratch)
    for (int j = 0; j < 4; j++) scratch[j] = x[i] * j;
    y[i] = scratch[i & 3];
  }
  for (int i = 0; i < N; i++) { double own[4]; own[i & 3] = x[i]; y[i] = own[i & 3]; } // doall
  for (int i = 0; i < N; i++) { int own[i + 1]; own[0] = i; b[i] = own[0]; } // doall
  for (int i = 0; i < N; i++) y[i] = norm(&(struct point){i, 1});    // doall
  for (int i = 0; i < N; i++) y[i] = by_value(points[i], points + i); // doall
  for (int i = 0; i < N; i++) b[i] = local(i) + first_of(1, i) + vla(i + 1); // doall
  for (int i = 0; i < N; i++) { int *v = calloc(2, 4); v = realloc(v, 4000); b[i] = v[1]; free(v); } // doall
  for (int i = 0; i < N; i++) { void (*drop)(void *) = free; int *v = malloc(4); *v = i; drop(v); } // doall
  for (int i = 0; i < N; i++) { char own[16]; sprintf(own, "%d", i); errno = 0; b[i] = strtol(own, 0, 10); } // doall
  errno = 0;
  for (int i = 0; i < N; i++) y[i] = log(i - 1);                     // doall lastprivate conditional(errno)
  flag = errno;
  for (int i = 0; i < N; i++) y[i] = log(i + 1);                     // doall
  if (strtol("1", 0, 10) == 0) flag = errno;
  for (int i = 0; i < N; i++) snprintf(line, sizeof line, "%d", i), b[i] = strlen(line); // rename private(line)
  for (int i = 0; i < N; i++) sscanf("7", "%d", &b[i + 1]), table[i] = b[i]; // doacross flow:1
  line[0] = 0;
  for (int i = 0; i < 9; i++) strcat(line, "x");                     // doacross flow:1
  for (char *word = strtok(text, " "); word; word = strtok(0, " ")) flag = *word; // doacross
  for (int i = 0; i < N; i++) memset(c[i], i, sizeof c[i]);          // doall
  for (int i = 0; i < N; i++) qsort(c[i], N, sizeof(int), order);    // doall
  for (int i = 0; i < 4; i++) qsort(c[i], N + 1, sizeof(int), order); // doacross flow:1
  for (int i = 1; i < N; i++) snprintf((char *)c[i], 9, "%3$.*1$s%2$g", 2, 1.5, (char *)c[i - 1]); // doacross flow:1
  wchar_t wide[16] = L"";
  for (int i = 0; i < 9; i++) wcscat(wide, L"x");                    // doacross flow:1
  for (int i = 0; i < N; i++) b[i] = wcslen(wide);                   // doall
  for (int i = 0; i < 3; i++) putchar('a' + i);                      // doacross flow:1
}

static void jumps(void) {
  int i = 0;
again:
  b[i + 3] = b[i];                                                   // doacross flow:3
  if (++i < N) goto again;
  for (int k = 0; k < N; k++) if (!setjmp(escape)) jump(k); else b[k] = k; // doall
  for (int k = 0; k < N; k++)                                        // doall
    switch (k % 3) { case 0: continue; case 1: b[k] = 1; default: table[k] = 2; }
}

static struct point moved(struct point p, struct point by) { return (struct point){p.u + by.u, p.v + by.v}; }
static struct point turned(struct point p, double by) { return (struct point){p.v + by, p.u}; }
int tentative;
extern int other_name __attribute__((alias("tentative")));

static void unusual_accumulators(void) {
  static _Atomic double shared;
  static _Atomic long product;
  struct point p = {0, 0};
  short narrow = 0;
  unsigned char gap = 0, *bytes = (unsigned char *)a;
  for (int i = 0; i < N; i++) shared += x[i];                        // reduction reduction(+:shared)
  for (int i = 0; i < N; i++) product *= 3;                          // reduction reduction(*:product)
  for (int i = 0; i < N; i++) y[i] = shared -= x[i];                 // doacross
  for (int i = 0; i < N; i++) shared = 2 * shared + x[i];            // doacross
  for (int i = 0; i < N; i++) __sync_bool_compare_and_swap(&total, i, total + 1); // doacross
  for (int i = 0; i < N; i++) p = moved(p, points[i]);               // reduction reduction(+:p.u) reduction(+:p.v)
  for (int i = 0; i < N; i++) p = turned(p, x[i]);                   // doacross
  for (int i = 0; i < N; i++) narrow = MAX(narrow, i * 10000);       // doacross
  for (int i = 0; i < N; i++) narrow = larger(narrow, i * 10000);    // doacross
  for (int i = 0; i < N; i++) best = MAX(best, i * 3000000000L);     // doacross
  for (int i = 0; i < N; i++) gap = MAX(gap, abs(bytes[i] - bytes[i + 1])); // reduction reduction(max:gap)
  for (int i = 0; i < N; i++) b[i] = other_name, tentative = i;      // doacross
  total = p.u + narrow + gap;
}

int main(void) {
  mixed_updates();
  inductions(3);
  reductions();
  not_reductions();
  scalars();
  memory();
  jumps();
  unusual_accumulators();
  search(0);
}
