// A 3 by 3 filter over an image of bytes: many short loops.
#include <stdio.h>
#include <stdlib.h>
#define N 512
unsigned char images[2][N][N];
int weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

int main(int argc, char **argv) {
  int passes = argc > 1 ? atoi(argv[1]) : 30;
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++) images[0][y][x] = x * y;
  for (int pass = 0; pass < passes; pass++)
    for (int y = 1; y < N - 1; y++)
      for (int x = 1; x < N - 1; x++) {
        int sum = 0;
        for (int dy = 0; dy < 3; dy++)
          for (int dx = 0; dx < 3; dx++) sum += weights[dy][dx] * images[pass % 2][y + dy - 1][x + dx - 1];
        images[1 - pass % 2][y][x] = sum / 16;
      }
  printf("%d\n", images[0][99][99]);
}
