// Nests of the kinds that the random ones lack. Each function holds one.
#include <stdio.h>
#include <stdlib.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { N = 24 };
double A[N][N], B[N][N], C[N][N], V[N], W[N];
int starts[N], side = 19;

void figure7(int n, int m) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) A[i][j] = 0.5 * A[i + 2][j - 1] + 1;
}
void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[k][j];
      C[i][j] = sum;
    }
}
double total(int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sum += A[i][j];
  return sum;
}
double by_rows(int n) {
  double sum = 0, scale = 1, previous = 0, older = 0;
  for (int i = 0; i < n; i++) {
    double row = 0;
    scale *= 0.9;
    for (int j = 0; j < n; j++) row += scale * A[i][j];
    sum += row + older, older = previous, previous = row;
  }
  return sum;
}
double last(int n) {
  double found = -1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (A[i][j] > 0.9) found = A[i][j];
  return found;
}
int counters_after(int n) {
  int i, j = -1;
  for (i = 0; i < n; i++)
    for (j = i; j < n; j += 2) B[i][j] += 1;
  return 100 * i + j;
}
void flat(double *a, int n) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++) a[i * n + j] += a[(i - 1) * n + j + 1] / 3;
}
void variable(int n, int length, double a[][length]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] += a[i - 1][j + 2] / 3;
}
void pointers(int n) {
  for (double(*row)[N] = A + 1; row < A + n; row++) {
    int j = n;
    while (j--) row[0][j] += row[-1][j] / 3;
  }
}
void walking(void) {
  for (int i = 0; i < N; i++)
    for (double *p = B[i]; p < B[i] + N; p++) *p = *p / 3 + i;
}
void strided(int n, int step) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j += step) C[i][j] += j;
}
void banded(int n) {
  for (int i = 1; i < side; i++)
    for (int j = i; j < MIN(n, i + 9); j++) B[i][j] += B[i - 1][j] / 3;
}
void sparse(int n) {
  for (int i = 0; i < n; i++) {
    W[i] = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++) W[i] += A[0][k] * V[k % N];
  }
}
void siblings(int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 3; j++) V[i] += B[i][j];
    for (int j = 0; j < n; j++) C[i][j] = V[i] * A[i][j];
  }
}
void substitute(int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) V[i] -= A[i][j] * V[j] / n;
    V[i] /= 3;
  }
}
void eliminate(int n) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = B[i][k] / (B[k][k] + 9);
      for (int j = k + 1; j < n; j++) B[i][j] -= factor * B[k][j];
    }
}
int jordan(int n, int k) {
  int done = 0;
  for (int i = 0; i < n; i++) {
    if (i == k) {
      W[i] += 1;
      continue;
    }
    for (int j = 0; j < n; j++) C[i][j] -= V[i] * A[k][j];
    done = 3 * done % 1000 + i;
  }
  return done;
}
void printing(int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) C[i][j] += 1;
    printf("%g\n", C[i][0]);
  }
}
void aliased(double (*a)[N], double (*b)[N], int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i][j] / 2;
}

void breaking(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (A[i][j] < 0) break;
      A[i][j] += 1;
    }
}
void skipping(int n) {
  for (int i = 0; i < n; i++)
    if ((W[i] += V[i]) > 0)
      for (int j = 0; j < n; j++) A[i][j] += 1;
}
void doubling(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j *= 2) A[i][j] += 1;
}
void shrinking(int *a, int *n) {
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < *n; j++) a[4 * i + j] = 1;
}
void testing_last(int n) {
  for (int i = 0; i < n; i++) {
    int j = 0;
    do A[i][j] += 1;
    while (++j < n);
  }
}
void wrapping(void) {
  for (int i = 0; i < N; i++)
    for (unsigned char j = 250; j != 4; j++) A[i][j % N] += 1;
}

int main(void) {
  for (int i = 0; i < N; i++) {
    V[i] = rand() / (double)RAND_MAX, starts[i] = i ? starts[i - 1] + i % 7 + 3 : 0;
    for (int j = 0; j < N; j++) A[i][j] = rand() / (double)RAND_MAX, B[i][j] = rand() / (double)RAND_MAX;
  }
  for (int n = 0; n < N - 2; n += 3) {
    printf("%a %a %a %d %d\n", total(n), by_rows(n), last(n), counters_after(n), jordan(n, 5));
    figure7(n, N - 1 - n), product(n), flat(*C, n), variable(n, N, B), pointers(n), walking(), strided(n, 1 + n % 2), banded(n);
    sparse(n), siblings(n), substitute(n), eliminate(n), printing(n), aliased(C, C + 1, n);
    for (int i = 0; i < N * N; i++) printf("%a %a %a %a %a\n", A[i / N][i % N], B[i / N][i % N], C[i / N][i % N], V[i % N], W[i % N]);
  }
}
