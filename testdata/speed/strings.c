// Formatting and copying strings: time spent in the C library and the allocator.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  long total = 0;
  for (int i = 0; i < 1000000; i++) {
    char text[64];
    sprintf(text, "key%d", i);
    char *copy = strdup(text);
    total += strlen(copy) + !strcmp(copy, "key77");
    free(copy);
  }
  printf("%ld\n", total);
}
