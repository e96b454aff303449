// Fills and sums an array. The argument is its size in MiB.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long count = (argc > 1 ? atol(argv[1]) : 1) << 17;
  double *data = malloc(count * sizeof *data), sum = 0;
  for (long i = 0; i < count; i++) data[i] = i;
  for (long i = 0; i < count; i++) sum += data[i];
  printf("%g\n", sum);
}
