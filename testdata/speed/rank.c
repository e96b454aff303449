// Ranking the nodes of a random graph: short gather loops whose lengths vary.
#include <stdio.h>
#include <stdlib.h>
#define N 100000
int first[N + 1], sources[16 * N];
double rank[N], next[N];

int main(int argc, char **argv) {
  for (int i = 0, edges = 0; i < N; i++) {
    for (int k = rand() % 16; k >= 0; k--) sources[edges++] = rand() % N;
    first[i + 1] = edges, rank[i] = 1;
  }
  for (int steps = argc > 1 ? atoi(argv[1]) : 40; steps > 0; steps--) {
    for (int i = 0; i < N; i++) {
      double sum = 0;
      for (int k = first[i]; k < first[i + 1]; k++) sum += rank[sources[k]];
      next[i] = 0.15 + 0.1 * sum;
    }
    for (int i = 0; i < N; i++) rank[i] = next[i];
  }
  printf("%f\n", rank[4]);
}
