// Each "want" gives the status of the pragma on the next line, by the OpenMP
// standard, and then the cause and the variable of each race.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define N 8
#define WIDTH 4
#define ME omp_get_thread_num()
int a[N + 8], b[N][N], scratch, total, mine, hits[2], *global = a;
#pragma omp threadprivate(mine)

void use_scratch(int i) { scratch = i; a[i] = scratch; }
void use_mine(int i) { mine = i; a[i] = mine; }
void fill(int *to, int i) { to[0] = i; }
void count(void) {
#pragma omp atomic
  total++;
}
void count_bare(void) { total++; }
int peek(void) { return total; }

void dependences(void) {
  int i, j;
  // want race: carried dependence a
#pragma omp parallel for
  for (i = 0; i < N; i++) a[i] = a[i + 1];
  // want race: shared temporary j
#pragma omp parallel for /* private(j) */ // private(j)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++) b[i][j] = i;
  // want clean
#  pragma omp parallel for /* a comment
   that goes on */ \
    default(shared), private(j)
  for (i = 0; i < N; i++)
    for (j = 1; j < N; j++) b[i][j] = b[i][j - 1];
  // want race: carried dependence b
#pragma omp parallel for collapse(2)
  for (i = 0; i < N; i++)
    for (j = 1; j < N; j++) b[i][j] = b[i][j - 1];
  // want clean
#pragma omp parallel for collapse(2)
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++) b[i][j]++;
  // want race: shared temporary j
#pragma omp parallel for
  for (i = 0; i < N; i++) {
    for (int j = 0; j < N; j++)
      b[i][j] = 0;
    for (j = 0; j < N; j++) b[i][j]++;
  }
  // want clean
#pragma omp simd safelen(WIDTH)
  for (i = 0; i < N; i++) a[i + 4] = a[i];
  // want race: carried dependence a
#pragma omp simd safelen(WIDTH)
  for (i = 0; i < N; i++) a[i + 3] = a[i];
  j = 0;
  // want clean
#pragma omp parallel for linear(j : 1)
  for (i = 0; i < N; i++) a[j++] = i;
  j = 0;
  // want race: carried dependence j
#pragma omp parallel for
  for (i = 0; i < N; i++) a[j++] = i;
}

void scopes(void) {
  int pair[2], *p = a;
  // want clean
#pragma omp parallel
  {
    int t, row[2];
    // want clean
#pragma omp for
    for (int i = 0; i < N; i++) { t = a[i]; row[i % 2] = t; a[i] = row[i % 2] + t; }
  }
  // want clean
#pragma omp parallel
  {
    static int t;
    // want race: shared temporary t
#pragma omp for
    for (int i = 0; i < N; i++) { t = a[i]; a[i] = t + 1; }
  }
  // want not audited
#pragma omp parallel
  {
    int *own = malloc(8);
    // want clean
#pragma omp for
    for (int i = 0; i < N; i++) { own[0] = i; a[i] = own[0]; }
    free(own);
  }
  // want race: out of the clause's reach scratch
#pragma omp parallel for private(scratch)
  for (int i = 0; i < N; i++) use_scratch(i);
  // want clean
#pragma omp parallel for
  for (int i = 0; i < N; i++) use_mine(i);
  // want race: carried dependence p
#pragma omp parallel for firstprivate(p)
  for (int i = 0; i < N; i++) p[i % 2] = i;
  // want race: carried dependence global
#pragma omp parallel for firstprivate(global)
  for (int i = 0; i < N; i++) global[i] = global[i + 1];
  // want not audited
#pragma omp parallel for private(pair)
  for (int i = 0; i < N; i++) fill(pair, i);
}

int reductions(void) {
  int sum = 0, best = 0, where = 0;
  // want not audited
#pragma omp parallel for private(best)
  for (int i = 0; i < N; i++) a[i] += best;
  // want clean
#pragma omp parallel for reduction(+ : sum, hits[0 : 2])
  for (int i = 0; i < N; i++) { sum += a[i]; hits[i % 2]++; }
  // want race: wrong operator sum
#pragma omp parallel for reduction(* : sum)
  for (int i = 0; i < N; i++) sum += a[i];
  // want race: flow on a private variable sum
#pragma omp parallel for private(sum)
  for (int i = 0; i < N; i++) sum += a[i];
  // want race: out of the clause's reach total
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < N; i++) count_bare();
  // want not audited
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++) { sum += a[i]; a[i] = sum; }
  for (int i = 0; i < N; i++) a[i] = i;
  // want not audited
#pragma omp parallel for reduction(max : best)
  for (int i = 0; i < N; i++) if (a[i] > best) { best = a[i]; where = i; }
  return sum + best + where;
}

int exclusion(void) {
  int sum = 0;
  // want clean
#pragma omp parallel for
  for (int i = 0; i < N; i++) count();
  // want race: carried dependence total
#pragma omp parallel for
  for (int i = 0; i < N; i++) { count(); a[i] = peek(); }
  // want clean
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical(one)
    { sum = sum / 2 + i; }
  }
  // want race: carried dependence total
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical(one)
    total++;
#pragma omp critical(other)
    total++;
  }
  // want race: carried dependence a
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    a[i] += a[i + 1];
  }
  // want clean
#pragma omp parallel for ordered
  for (int i = 0; i < N; i++) {
#pragma omp ordered
    a[i + 1] = a[i];
  }
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    count_bare();
  }
  return sum;
}

void beyond_a_sequential_run(int one) {
  omp_lock_t lock;
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < N; i++) hits[ME]++;
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < N; i++) { omp_set_lock(&lock); total++; omp_unset_lock(&lock); }
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < one; i++) total++;
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    if (!one)
      total++;
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < N; i++) fprintf(stdout, "#pragma omp task {\n");
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    // want not audited
#ifdef _OPENMP
    total++;
#endif
  }
#ifdef FAST
  // want not audited
#pragma omp parallel for
#endif
  for (int i = 0; i < N; i++) total++;
#ifdef _OPENMP
  // want clean
#pragma omp parallel for
#endif
  for (int i = 0; i < N; i++) a[i] = 0;
#if 0
#pragma omp parallel for
#endif
  for (int i = 0; i < N; i++) total++;
  // want clean
#pragma omp parallel
  // want not audited
#pragma omp for nowait
  for (int i = 0; i < N; i++) a[i] = 0;
  // want not audited
#pragma omp task
  total++;
}

void last_writer(void) {
  int table[4] = {0};
  // want not audited
#pragma omp parallel for lastprivate(table)
  for (int i = 0; i < N; i++) table[i % 4] = i;
  total += table[1];
}

void hidden_in_types(void) {
  static _Atomic double sum;
  static _Atomic int ticket;
  int t, *alias = &t;
  // want clean
#pragma omp parallel for
  for (int i = 0; i < N; i++) sum += i;
  // want not audited
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = ticket++;
  // want not audited
#pragma omp parallel for private(t)
  for (int i = 0; i < N; i++) { t = i; a[i] = *alias; }
  int *unset = a, last = 0;
  // want not audited
#pragma omp parallel for private(unset)
  for (int i = 0; i < N; i++) unset[i] = i;
  // want not audited
#pragma omp parallel for lastprivate(last)
  for (int i = 0; i < N; i++) if (i % 7 == 3) last = i;
  total += last;
}

int main(int argc, char **argv) {
  hidden_in_types();
  last_writer();
  dependences();
  scopes();
  reductions();
  exclusion();
  beyond_a_sequential_run(argc);
}
