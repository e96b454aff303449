// Merge sort: recursion, short loops, and branches that cannot be predicted.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 1000000
int keys[N], spare[N];

static void sort(int *a, int *merged, int n) {
  if (n < 2) return;
  int half = n / 2, i = 0, j = half, k = 0;
  sort(a, merged, half);
  sort(a + half, merged + half, n - half);
  while (i < half && j < n) merged[k++] = a[i] < a[j] ? a[i++] : a[j++];
  while (i < half) merged[k++] = a[i++];
  memcpy(a, merged, k * sizeof *a);
}

int main(int argc, char **argv) {
  for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; rounds--) {
    for (int i = 0; i < N; i++) keys[i] = rand();
    sort(keys, spare, N);
  }
  printf("%d\n", keys[5]);
}
