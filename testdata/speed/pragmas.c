// A loop with a pragma, for audit and compare.
#include <stdio.h>
#include <stdlib.h>
double table[1000];

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  double sum = 0;
  for (int i = 0; i < 1000; i++) table[i] = i;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += table[i % 1000];
  printf("%g\n", sum);
}
