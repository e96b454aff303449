// Marks as in verdicts.c.
#include <algorithm>
#include <array>
#include <complex>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

constexpr int n = 40;
struct Shape { virtual double area() const = 0; virtual ~Shape() = default; };
struct Square : Shape { double side; explicit Square(double s) : side(s) {} double area() const override { return side * side; } };
struct Tally { long total = 0; void add(int v) { total += v; } };
struct Table { int entry[n]; Table(); } table;
Table::Table() { for (int i = 0; i < n; i++) entry[i] = i; }          // doall

template <class T> void scale(std::vector<T> &v, T by) {
  for (T &x : v) x *= by;                                             // doall
}

static int checked(int i) { for (int k = 0; k < 3; k++) if (i % 7 == k + 4) throw std::runtime_error("odd"); return i; }

int main() {
  std::vector<double> a(n, 1.0), b(n), grown;
  std::vector<std::vector<int>> rows(n, std::vector<int>(n, 2));
  std::vector<std::unique_ptr<Shape>> shapes;
  std::map<int, int> ordered;
  std::unordered_map<int, int> hashed;
  std::list<int> chain;
  std::array<int, 8> counts{};
  std::string text;
  Tally tally;
  double sum = 0, best = 0;
  scale(a, 2.0);
  for (size_t i = 0; i < a.size(); i++) b[i] = a.at(i) + i;            // doall
  for (auto it = b.begin(); it != b.end(); ++it) *it += 1;             // doall
  for (double x : b) sum += x;                                         // reduction reduction(+:sum)
  for (double x : b) best = std::max(best, x);                         // reduction reduction(max:best)
  for (int i = 2; i < n; i++) a[i] = a[i - 2] + 1;                     // doacross flow:2
  for (int i = 0; i < n; i++) counts[i & 7]++;                         // reduction reduction(+:counts)
  for (int i = 0; i < n; i++) tally.add(i);                            // reduction reduction(+:this->total)
  for (auto &row : rows) std::sort(row.begin(), row.end());            // doall
  for (int i = 0; i < n; i++) b[i] = std::accumulate(rows[i].begin(), rows[i].end(), 0); // doall
  for (int i = 1; i < n; i++) rows[i] = rows[i - 1];                   // doacross flow:1
  for (int i = 0; i < n; i++) { std::vector<int> own(i + 1, i); b[i] = own.back(); } // doall
  for (int i = 0; i < n; i++) { std::string own(30, 'x'); own += std::to_string(i); b[i] = own.size(); } // doall
  for (int i = 0; i < n; i++) grown.push_back(i);                      // doacross flow:1
  for (int i = 0; i < n; i++) text += "ab";                            // doacross flow:1
  for (int i = 0; i < n; i++) ordered[i] = i;                          // doacross flow:1
  for (int i = 0; i < n; i++) hashed[i] = i;                           // doacross flow:1
  for (int i = 0; i < n; i++) chain.push_back(i);                      // doacross flow:1
  for (int i = 0; i < n; i++) b[i] = ordered.at(i) + hashed.at(i);     // doall
  for (auto &pair : ordered) pair.second++;                            // doacross flow:1
  for (int i = 0; i < n; i++) shapes.push_back(std::make_unique<Square>(i)); // doacross flow:1
  for (int i = 0; i < n; i++) b[i] = shapes[i]->area();                // doall
  for (int i = 0; i < n; i++) [&](int k) { b[k] = a[k]; }(i);          // doall
  for (int i = 0; i < n; i++) try { b[i] = checked(i); } catch (const std::exception &) { b[i] = 0; } // doall
  for (int i = 0; i < n; i++) try { b[i] = checked(i); } catch (...) { b[i] = b[i - 1]; } // doacross flow:1
  static double highest;
  static std::complex<float> phase;
  std::complex<double> z;
  auto count = [&] { tally.total++; };
  for (int i = 0; i < n; i++) highest = std::max(highest, b[i]);       // reduction reduction(max:highest)
  for (int i = 0; i < n; i++) b[i] = highest = std::min(highest, b[i]); // doacross flow:1
  for (int i = 0; i < n; i++) z = z + std::complex<double>(a[i], 1);   // reduction reduction(+:z)
  for (int i = 0; i < n; i++) phase = phase + std::complex<float>(i, 1); // reduction reduction(+:phase)
  for (int i = 0; i < n; i++) phase = std::conj(phase) + 1.0f;         // doacross flow:1
  for (int i = 0; i < n; i++) hashed[i % 3] += z.real() > 0;           // reduction reduction(+:hashed)
  for (int i = 0; i < n; i++) count();                                 // reduction reduction(+:tally.total)
  std::stringstream pipes[4];
  for (int i = 1; i < 4; i++) pipes[i] << pipes[i - 1].str().size();   // doacross flow:1
  for (int i = 1; i < 4; i++) pipes[i] << pipes[i - 1].get();          // doacross flow:1
  for (int i = 0; i < n; i++) b[i] = (std::ostringstream() << i).str().size(); // doall
  for (int i = 0; i < 3; i++) std::cout << i << ' ';                   // doacross flow:1
  std::cout << sum << ' ' << best << ' ' << tally.total << ' ' << text.size() << ' ' << b[6] << std::endl;
}
