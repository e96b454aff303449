// Everything in C that is more than arithmetic, loads, stores and jumps.
#include <complex.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

typedef int four __attribute__((vector_size(16)));
struct big { long a[9]; };
struct bits { unsigned low : 3, high : 9; };
static jmp_buf escape;
static _Thread_local int mine;
int seen[40];

long variadic(int n, ...) {
  va_list list;
  long sum = 0;
  va_start(list, n);
  while (n--) sum = 3 * sum + va_arg(list, int) + (long)va_arg(list, double);
  va_end(list);
  return sum;
}

int variable_length(int n) {
  int total = 0;
  for (int k = 1; k < n; k++) {
    int a[k];
    for (int i = 0; i < k; i++) a[i] = i * k;
    total += a[k / 2];
  }
  return total;
}

int threaded_code(const char *code) {
  static void *labels[] = {&&add, &&twice, &&stop};
  int x = 1;
  goto *labels[*code++];
add: x += 3; goto *labels[*code++];
twice: x *= 2; goto *labels[*code++];
stop: return x;
}

void leap(int k) { if (k % 3) longjmp(escape, k); }

int landing(int n) {
  for (int k = 0; k < n; k++)
    if (!setjmp(escape)) leap(k); else seen[k] = k;
  return seen[n - 1];
}

struct big by_value(struct big b, int n) {
  for (int i = 1; i < n; i++) b.a[i] += b.a[i - 1];
  return b;
}

int vectors(four a, four b) {
  four c = a > b, d = (a + b) / b;
  return c[0] + d[1] + __builtin_shufflevector(c, d, 5, 0)[0];
}

int unset_bits(int x) {
  struct bits b;
  b.low = x;
  b.high = x * 9;
  return b.low + b.high;
}

long wide(__int128 x, long double y, double complex z) {
  for (int i = 0; i < 5; i++) x = x * 1000003 / (i + 1) + 7, y = y * 1.5L, z = z * z;
  return (long)(x >> 64) + (long)y + (long)creal(z);
}

int special(volatile int *v, _Atomic int *a) {
  for (int i = 0; i < 6; i++) {
    int expected = i;
    *v += atomic_fetch_add(a, 2) + atomic_compare_exchange_strong(a, &expected, 9) + mine++;
  }
  __asm__ volatile("" ::: "memory");
  return *v;
}

int domain(double x) {
  errno = 0;
  double root = sqrt(x);
  return errno == EDOM ? -1 : (int)root;
}

int many_cases(int x) {
  switch (x) {
  case -70: return 1; case -2: x++; case 0: case 3: return x; case 8: return 5;
  case 9: case 10: x *= 2; break; case 1000: return 7; default: x = -x;
  }
  return x;
}

int deep(int n) { return n ? deep(n - 1) + (n & 3) : 0; }

// Its loads run ahead into a page that cannot be read.
int to_the_edge(const char *s) {
  int n = 0;
  while (s[n]) n++;
  return n;
}

void stamp(long *when) { *when = clock(); }

void caught(int number) { printf("signal %d\n", number); exit(3); }

void finish(int *p, int n) {
  for (int i = 0;; i++) {
    if (i == n) exit(0);
    p[i] = 100 / (n - i);
  }
}

int main(int argc, char **argv) {
  signal(SIGSEGV, caught);
  char *pages = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *edge = pages + (1 << 16);
  mprotect(edge, 1 << 16, PROT_NONE);
  memset(edge - 30, 'x', 29);
  volatile int v = 0;
  _Atomic int a = 0;
  long when;
  printf("%s %ld %d %d %d\n", argv[0], variadic(3, 1, 2.0, 3, 4.0, 5, 6.0), variable_length(12), threaded_code("\0\1\1\0\2"), landing(20));
  printf("%ld %d\n", by_value((struct big){{1, 2, 3, 4, 5, 6, 7, 8, 9}}, 9).a[8], vectors((four){9, 8, 7, 6}, (four){1, 2, 9, 9}));
  printf("%d %ld %d %d %d\n", unset_bits(5), wide(1L << 60, 3, 1 + 0.5 * I), special(&v, &a), domain(-1), domain(50));
  for (int x = -71; x < 12; x++) printf("%d ", many_cases(x));
  printf("%d %d\n", deep(50000), to_the_edge(edge - 30));
  stamp(&when);
  printf("it took %ld\n", when);
  finish(seen, 11);
}
