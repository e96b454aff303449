// Nests whose outer loops repeat, with short loops, registers and sums inside.
enum { N = 150 };
double values[3 * N], x[N + 2], y[N], total;
int starts[N + 1], columns[3 * N], weights[2][3];
unsigned char image[3][N + 3];

int main(void) {
  for (int i = 0; i <= N; i++) starts[i] = 3 * i;
  for (int k = 0; k < 3 * N; k++) columns[k] = k / 3 + k % 3, values[k] = k;
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < N; i++) {
      double sum = 0;
      for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * x[columns[k]];
      y[i] = sum;
    }
    for (int i = 0; i < N; i++) {
      int sum = round;
      for (int a = 0; a < 2; a++)
        for (int b = 0; b < 3; b++) sum += weights[a][b] * image[a][i + b];
      image[2][i] = sum;
    }
    for (int i = 0; i < N; i++) {
      for (int k = 0; k < 3; k++) y[i] += values[3 * i + k];
      for (int k = 1; k < 3; k++) values[3 * i + k] = values[3 * i + k - 1] / 2;
      total = total + y[i] * x[i];
    }
    for (int i = 1; i < N; i++) x[i] = x[i - 1] / 3 + y[i], image[round % 2][i] = i;
    weights[1][round % 3] = round;
  }
}
