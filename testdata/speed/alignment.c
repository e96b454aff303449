// Edit distance: a table in which each entry needs the one before.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 7000;
  char *a = malloc(n), *b = malloc(n);
  int *above = calloc(n + 1, sizeof *above), *row = calloc(n + 1, sizeof *row);
  for (int i = 0; i < n; i++) a[i] = rand() % 4, b[i] = rand() % 4, above[i + 1] = i + 1;
  for (int i = 1; i <= n; i++) {
    row[0] = i;
    for (int j = 1; j <= n; j++) {
      int change = above[j - 1] + (a[i - 1] != b[j - 1]), drop = above[j] + 1, add = row[j - 1] + 1;
      int least = change < drop ? change : drop;
      row[j] = least < add ? least : add;
    }
    int *older = above;
    above = row, row = older;
  }
  printf("%d\n", above[n]);
}
