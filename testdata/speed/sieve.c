// The sieve of Eratosthenes: each write is to a byte that is in no cache.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long n = 4000000, primes = 0;
  for (int rounds = argc > 1 ? atoi(argv[1]) : 5; rounds > 0; rounds--) {
    char *composite = calloc(n, 1);
    for (long i = 2; i < n; i++) {
      if (composite[i]) continue;
      primes++;
      for (long j = i * i; j < n; j += i) composite[j] = 1;
    }
    free(composite);
  }
  printf("%ld\n", primes);
}
