// Ways in which a write can reach what a loop reads, and reads that none reaches.
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOOP for (int i = 0; i < 3; i++)
#define NEW ((int *)calloc(40, sizeof(int)))
// TRAP finds another name for a by some statements, and writes through it. Until then that has an innocent origin.
#define TRAP(...) { int *a = NEW, *p = NEW; __VA_ARGS__; LOOP { sum += a[1]; p[1] = i; } }

long sum;
struct pair { int *first, *second; };
struct big { long pad[9]; int *p; };
struct __attribute__((packed)) odd { char c; int *p; };
struct edge { struct node *to; struct edge *next; };
struct node { struct edge *edges; int visit; } nodes[4];
typedef long two __attribute__((vector_size(16)));

int common[4], named[4], listed[4], counted[4], byAlias[4] = {0};
extern int alias[4] __attribute__((alias("byAlias")));
struct pair initial = {0, listed + 1};
_Thread_local int *perThread;
char *optarg;
int *otherCommon(void), *same(int *), *unprototyped();
__attribute__((weak)) int *replaced(int *p) { return NEW; }

static void *xmalloc(size_t n) { void *p = malloc(n); if (!p) perror("malloc"), exit(1); return p; }
static int **matrix(void) { int **m = xmalloc(3 * sizeof *m); LOOP m[i] = xmalloc(12); return m; }
static void fill(int **m) { LOOP for (int j = 0; j < 3; j++) m[i][j] = i + j; }
static void *cached(void) { static void *p; return p ? p : (p = calloc(4, 4)); }
static int *last(int n, ...) { va_list l, m; va_start(l, n); va_copy(m, l); int *p; while (n--) p = va_arg(m, int *); return p; }
static int *inBig(struct big b) { return b.p; }
static int *inListed(int n, ...) { va_list l; va_start(l, n); return va_arg(l, struct big).p; }
static struct pair paired(int *p) { return (struct pair){0, p}; }
static int *deep(int *p, int n) { return n ? deep(p, n - 1) : p; }
static void copyBytes(void *to, void *from, int n) { while (n--) ((char *)to)[n] = ((char *)from)[n]; }
static void bump(int *p) { p[1]++; }
static int peek(int *p) { return p[1]; } // trap
static int peekBelow(int *p, int n) { return n ? peekBelow(p, n - 1) : p[1]; } // trap
static int compare(const void *a, const void *b) { return counted[0]++, *(int *)a - *(int *)b; }
static int compareWith(const void *a, const void *b) { return named[0]; } // trap
static jmp_buf back;
static void jump(int *p) { LOOP p[1] = i, longjmp(back, 1); }

static int reach(struct node *from) {
  from->visit = 1;
  for (struct edge *e = from->edges; e; e = e->next) // settled
    if (!e->to->visit) reach(e->to);
  return 0;
}

static void innocent(void) {
  int **a = matrix(), **b = matrix(), **c = matrix();
  fill(a), fill(b), fill(c);
  LOOP for (int j = 0; j < 3; j++) {
    int x = a[i][j] * b[j][i]; // settled
    c[i][j] += x; // trap
  }
  int outside = c[1][1]; // settled
  LOOP {
    struct edge *e = xmalloc(sizeof *e);
    *e = (struct edge){&nodes[i + 1], nodes[i].edges};
    nodes[i].edges = e;
  }
  reach(nodes);
}

static void values(void) {
  TRAP(p = (int *)((uintptr_t)a ^ 0)) // trap
  TRAP(p += a - p) // trap
  TRAP(struct { long d; } *s = malloc(8); s->d = (char *)p - (char *)a; p = (int *)((char *)p - s->d)) // trap
  TRAP(uintptr_t n = 0; for (int k = 0; k < 64; k++) if ((uintptr_t)a >> k & 1) n |= 1UL << k; p = (int *)n) // trap
  TRAP(union { int *p; double d; } u = {a}, v; volatile double d = u.d; v.d = d; p = v.p) // trap
  TRAP(union { int *p[2]; two v; } u = {{0, a}}, v; v.v = __builtin_shufflevector(u.v, u.v, 1, 0); p = v.p[0]) // trap
  TRAP(copyBytes(&p, &a, sizeof p)) // trap
  TRAP(struct odd *o = malloc(9); o->p = a; memcpy(&p, (char *)o + 1, 8)) // trap
  TRAP(struct big *b = calloc(3, sizeof *b); b[1].p = a; memmove(b, b + 1, 2 * sizeof *b); p = inBig(*b)) // trap
  TRAP(struct big b = {.p = a}; p = inListed(1, b)) // trap
  TRAP(struct pair s = {a, p}; int **q = &s.second; p = q[-1]) // trap
  TRAP(int **t = malloc(8); *t = a; t = realloc(t, 1 << 18); p = *t) // trap
  TRAP(int **t = malloc(16); t[0] = p; t[1] = a; __atomic_exchange_n((long *)t, ((long *)t)[1], 0); p = *t) // trap
  TRAP(posix_memalign((void **)&a, 64, 64); p = a) // trap
  TRAP(p = paired(a).second) // trap
  TRAP(p = last(2, p, a)) // trap
  TRAP(p = deep(a, 3)) // trap
  TRAP(a = cached(); p = cached()) // trap
  TRAP(int *(*volatile f)(int *) = same; p = f(a)) // trap
  TRAP(perThread = a; p = perThread) // trap
  TRAP(__asm__("" : "=r"(p) : "0"(a))) // trap
}

static void symbols(void) {
  TRAP(a = common; p = otherCommon()) // trap
  TRAP(a = byAlias; p = alias) // trap
  TRAP(a = listed + 1; p = initial.second) // trap
  TRAP(p = replaced(a)) // trap
  TRAP(p = unprototyped(1.0, a)) // trap
}

static void library(void) {
  TRAP(p = memchr(a, 0, 4)) // trap
  TRAP(p = memset(a, 0, 4)) // trap
  TRAP(strtol((char *)a, (char **)&p, 10)) // trap
  TRAP(strcpy((char *)a, "x"); p = (int *)strtok((char *)a, " ")) // trap
  TRAP(char text[32]; sprintf(text, "%p", a); sscanf(text, "%p", &p)) // trap
  TRAP(char text[32]; sprintf(text, "%p", a); *(long *)&p = strtol(text, 0, 16)) // trap
  TRAP(int ends[2]; pipe(ends); write(ends[1], &a, 8); read(ends[0], &p, 8)) // trap
  TRAP(FILE *f = tmpfile(); fwrite(&a, 8, 1, f); rewind(f); for (int k = 0; k < 8; k++) ((char *)&p)[k] = getc(f)) // trap
  TRAP(char *v[] = {"", "-x", (char *)a}; optarg = (char *)p; getopt(3, v, "x:"); p = (int *)optarg) // trap
  int *a = NEW, *b = NEW, *c = NEW, *d = NEW, *e = NEW, keys[] = {2, 1};
  LOOP sum += a[0], memset(a, i, 4); // trap
  LOOP sum += b[0], snprintf(0, 0, "%n", b); // trap
  LOOP if (sum += c[0], i == 2) free(c); // trap
  void (*volatile destroy)(void *) = free;
  LOOP if (sum += d[0], i == 2) destroy(d); // trap
  LOOP sum += e[0], e = realloc(e, 1 << (18 + i)); // trap
  LOOP sum += counted[0], qsort(keys, 2, 4, compare); // trap
  LOOP named[0] = i, bsearch(keys, keys, 2, 4, compareWith);
}

static void calls(void) {
  int *a = NEW, *b = NEW, *c = NEW, *d = NEW, *e = NEW, *f = NEW;
  void (*volatile change)(int *) = bump;
  LOOP sum += a[1], change(a); // trap
  LOOP peek(b), b[1] = i;
  LOOP peekBelow(c, 2), c[1] = i;
  LOOP if (sum += d[1], !setjmp(back)) jump(d); // trap
  LOOP e[0] = *(char *)(e + 1), *(long *)e = i; // trap
  LOOP f[16] = f[0], f[i * 16] = i; // trap
}

int main(void) { innocent(), values(), symbols(), library(), calls(); }
