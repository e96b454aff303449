// Counting bytes: scattered updates at scattered distances.
#include <stdio.h>
#include <stdlib.h>
#define N (1 << 20)
unsigned char bytes[N];
int counts[256];

int main(int argc, char **argv) {
  int rounds = argc > 1 ? atoi(argv[1]) : 60;
  unsigned state = 1;
  for (int i = 0; i < N; i++) bytes[i] = (state = state * 1664525 + 1013904223) >> 24;
  for (int round = 0; round < rounds; round++)
    for (int i = 0; i < N; i++) counts[bytes[i]]++;
  printf("%d\n", counts[3]);
}
