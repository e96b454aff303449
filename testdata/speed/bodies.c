// All-pairs forces: an array of structures, and sums in registers.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 1000
struct body { double x, y, vx, vy; } bodies[N];

int main(int argc, char **argv) {
  int steps = argc > 1 ? atoi(argv[1]) : 20;
  for (int i = 0; i < N; i++) bodies[i].x = i, bodies[i].y = i % 7;
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < N; i++) {
      double ax = 0, ay = 0;
      for (int j = 0; j < N; j++) {
        double dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y, pull = 1 / sqrt(dx * dx + dy * dy + 1);
        ax += dx * pull, ay += dy * pull;
      }
      bodies[i].vx += ax, bodies[i].vy += ay;
    }
    for (int i = 0; i < N; i++) bodies[i].x += bodies[i].vx / 100, bodies[i].y += bodies[i].vy / 100;
  }
  printf("%g\n", bodies[3].x);
}
