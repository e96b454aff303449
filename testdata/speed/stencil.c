// Jacobi relaxation on a grid: long inner loops over arrays.
#include <stdio.h>
#include <stdlib.h>
#define N 500
double old[N][N], new[N][N];

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 160;
  old[9][9] = 1;
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) new[i][j] = 0.25 * (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]);
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) old[i][j] = new[i][j];
  }
  printf("%g\n", old[9][9]);
}
