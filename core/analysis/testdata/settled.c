// A loop's needs can depend on reads that are settled. Each marked loop gives its verdict, then its needs.
enum { N = 100 };
int a[N], b[N], read_later[4], refilled[4], half_used[4], twice[4];

static void use_twice(int count) {
  for (int i = 0; i < count; i++) twice[0] = a[i], b[i] = twice[0]; // rename lastprivate(twice)
}

int main(void) {
  int sum = 0;
  for (int i = 0; i < N; i++) sum += read_later[0] + refilled[0];
  for (int i = 0; i < N; i++) { // rename lastprivate(read_later) private(refilled)
    for (int k = 0; k < 4; k++) read_later[k] = refilled[k] = a[i];
    b[i] = read_later[i % 4] + refilled[i % 4];
  }
  for (int k = 0; k < 4; k++) refilled[k] = k;
  for (int i = 0; i < N; i++) sum += read_later[0] + refilled[0];

  half_used[1] = 5;
  for (int i = 0; i < N; i++) { // rename firstprivate(half_used)
    half_used[0] = a[i];
    b[i] = half_used[0];
    b[i] *= half_used[1];
  }

  for (int i = 0; i < N; i++) refilled[0] = i, b[i] = refilled[0]; // rename private(refilled)

  use_twice(1);
  for (int i = 0; i < N; i++) sum += twice[0];
  use_twice(N);
  return sum - sum;
}
