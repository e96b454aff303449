// Formatting and copying strings: time spent in the C library and the allocator.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  int count = argc > 1 ? atoi(argv[1]) : 1000000;
  long total = 0;
  for (int i = 0; i < count; i++) {
    char text[64];
    sprintf(text, "key%d", i);
    char *copy = strdup(text);
    total += strlen(copy) + !strcmp(copy, "key77");
    free(copy);
  }
  printf("%ld\n", total);
}
