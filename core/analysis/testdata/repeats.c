// Loops that take one path, in the shapes that have a fast way of their own.
enum { N = 300, FAR = 300000 };
int keys[N], counts[16], marks[N], grid[60][60];
struct { long count; short last; } bins[40];
double at[N], pull[N], far[4 * FAR];
unsigned char bytes[N + 8];
struct node { struct node *next; long value; } nodes[N];
unsigned state = 1;

static int pick(int limit) { return ((state = state * 1664525 + 1013904223) >> 8) % limit; }

static void scattered(int round) {
  for (int i = 0; i < N; i++) counts[keys[i] % 16]++;
  for (int i = 0; i < N; i++) bins[keys[i] % 40].count += at[i];
  for (int i = 0; i < N; i++) marks[keys[i]] = round;
  for (int i = 0; i < N; i++) pull[i] += marks[keys[i]];
  for (int i = 0; i < N; i++) bins[keys[i] % 40].last = marks[keys[N - 1 - i]], marks[keys[i]]++;
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 2; k++) counts[keys[i] % 8 + k] += k;
  for (int i = 0; i < N; i++) *(short *)&bytes[keys[i]] += 1;
}

static void crossing(void) {
  for (int i = 0; i < N; i += 37)
    for (int j = 0; j < N; j++) pull[i] += at[j] - at[i];
  for (int i = 0; i < N; i += 41)
    for (int j = N - 1; j >= 0; j--) at[j] = at[j] / 2 + at[i];
  for (int k = 0; k < 60; k += 13)
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 60; j++) {
        int direct = grid[i][j], round = grid[i][k] + grid[k][j];
        grid[i][j] = direct < round ? direct : round;
      }
}

static void chained(void) {
  long total = 0, a = 1, b = 2;
  for (int i = 3; i < N - 1; i++) at[i] = (at[i - 3] + at[i + 1]) / 2;
  for (int i = N - 2; i >= 0; i--) bytes[i] += bytes[i + 1];
  for (struct node *n = nodes; n; n = n->next) total += n->value, n->value ^= total;
  for (int i = 0; i < N; i++) {
    long older = a;
    a = b, b = older + keys[i];
  }
  marks[0] = total + a;
}

// A sum moves to a place that was read late, just where a Repeat can begin.
static void moved(void) {
  long sums[2] = {0}, late = 1;
  for (int i = 0; i < N; i++) marks[i] = i >= 2;
  for (int turn = 0; turn < 2; turn++)
    if (turn == 0) {
      for (int i = 0; i < N; i++) late = late / 2 + 3;
      far[0] = late + sums[1];
    } else
      for (int i = 0; i < N; i++) sums[marks[i]] += bytes[keys[i]];
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) keys[i] = pick(N), nodes[i].next = i + 1 < N ? &nodes[i + 1] : 0;
  moved();
  for (int round = 0; round < 3; round++) {
    scattered(round);
    crossing();
    chained();
    if (argc == 1) continue;
    // These cross chunks of history both ways, and make a footprint that is worth warming.
    for (int i = 0; i < FAR; i++) far[4 * i] += i;
    for (int i = FAR - 1; i > 0; i--) far[4 * i] = far[4 * i - 4];
    for (int i = 0; i < FAR / 8; i++) far[4 * pick(FAR)]++;
  }
}
