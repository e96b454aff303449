// The corners of C that instrumentation has to get past.
#include <alloca.h>
#include <complex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef int four __attribute__((vector_size(16)));
struct __attribute__((packed)) odd { char tag; long value; unsigned bits : 3; };
struct big { long part[9]; };
static _Thread_local int own;
static jmp_buf out;
const char *text = "a \"quoted\" @free, label %x, !dbg !1";
void (*never)(void) = 0;

inline int squared(int x) { return x * x; }
extern int squared(int x);
old_style(a, b) char a; double b; { return a + b; }
static struct big shifted(struct big b) { for (int i = 0; i < 8; i++) b.part[i] = b.part[i + 1]; return b; }
static void say(int *p) { printf("cleanup %d\n", *p); }
static void farewell(void) { for (int i = 0; i < 2; i++) puts("bye"); }
__attribute__((constructor)) static void greet(void) { for (own = 0; own < 2;) own++; }
static void dive(int n) { for (int i = 0; i < 3; i++) n ? dive(n - 1) : longjmp(out, 7); }

static double total(int n, ...) {
  va_list all, again;
  double sum = 0;
  va_start(all, n);
  va_copy(again, all);
  while (n--) sum += va_arg(all, double) + va_arg(again, double);
  sum += va_arg(all, struct big).part[0];
  va_end(all);
  va_end(again);
  return sum;
}

static void duff(char *to, int count) {
  int n = (count + 3) / 4;
  switch (count % 4) {
  case 0: do { *to++ = 'a';
  case 3: *to++ = 'b';
  case 2: *to++ = 'c';
  case 1: *to++ = 'd'; } while (--n > 0);
  }
  *to = 0;
}

static int threaded(const char *code) {
  static void *labels[] = {&&increment, &&twice, &&stop};
  int value = 1;
  goto *labels[*code++ - '0'];
increment: value++; goto *labels[*code++ - '0'];
twice: value *= 2; goto *labels[*code++ - '0'];
stop: return value;
}

int main(int argc, char **argv) {
  struct odd odds[3] = {0};
  struct big b = {{1, 2, 3}};
  four v = {1, 2, 3, 4};
  long double precise = 1;
  __int128 wide = 1;
  double complex z = 1 + I;
  char letters[20];
  int größe = 0;
  atexit(farewell);
  for (int i = 0; i < 3; i++) {
    __attribute__((cleanup(say))) int scoped = i;
    int *extra = alloca(i + 4), rows[i + 1][2];
    odds[i].value = rows[i][1] = *extra = squared(i), odds[i].bits += i;
    b = shifted(b), v = v * v + 1, precise /= 3, wide <<= 30, z *= z, größe += old_style(i, 1.5);
    if (i == 1) continue;
    __asm__ volatile("" ::: "memory");
    printf("%d ", rows[i][1]);
  }
  if (argc > 9) ((void (*)(void))0)();
  duff(letters, 11);
  printf("%ld %u %d %Lg %ld %g %d %d\n", odds[2].value, odds[2].bits, v[2], precise, (long)(wide >> 64), creal(z), größe, own);
  printf("%s %s %d %g\n", text, letters, threaded("0110102"), total(2, 1.5, 2.5, b));
  volatile int tries = 0;
  for (int round = 0; round < 2; round++)
    if (setjmp(out) == 0) tries++, dive(4);
  printf("%d\n", tries);
  exit(0);
}
