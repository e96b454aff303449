// Nests in C++: containers, iterators and references.
#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

using Grid = std::array<std::array<double, 13>, 11>;

void arrays(Grid &g) {
  for (std::size_t i = 1; i < g.size(); ++i)
    for (std::size_t j = 0; j + 1 < g[i].size(); ++j) g[i][j] += g[i - 1][j + 1] / 3;
}
void ranges(double (&a)[11][13]) {
  for (auto &row : a)
    for (auto &x : row) x = x / 3 + 1;
}
void vectors(std::vector<double> &v, int n) {
  for (int i = 1; i < n; ++i)
    for (int j = 0; j < std::min(n, i + 5); ++j) v[i * n + j] += v[(i - 1) * n + j] / 3 + 1;
}

int main() {
  Grid g{};
  double a[11][13] = {{1, 2, 3}};
  std::vector<double> v(11 * 11, 0.7);
  for (int i = 0; i < 143; i++) g[i / 13][i % 13] = i;
  arrays(g), ranges(a), vectors(v, 11);
  for (int i = 0; i < 143; i++) std::printf("%a %a %a\n", g[i / 13][i % 13], a[i / 13][i % 13], v[i % 121]);
}
