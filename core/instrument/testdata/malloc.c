// A program with its own allocator, which the library calls too.
#include <string.h>
static char pool[1 << 16] __attribute__((aligned(16)));
static size_t used;
void *malloc(size_t n) { return pool + (used += n / 16 * 16 + 16) - (n / 16 * 16 + 16); }
void free(void *p) {}

int main(void) {
  size_t sum = 0;
  for (int i = 0; i < 3; i++) sum += used, strdup("x"); // trap
}
