// Exceptions, destructors, virtual calls and containers.
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

struct Tally {
  int &count;
  ~Tally() { count++; }
};

struct Shape {
  virtual ~Shape() = default;
  virtual int area(int k) const { return k; }
};

struct Square : Shape {
  int area(int k) const override {
    if (k % 5 == 4) throw std::runtime_error(std::to_string(k));
    return k * k;
  }
};

int catching(const Shape &s, int n) {
  int sum = 0, ended = 0;
  for (int k = 0; k < n; k++) try {
      Tally t{ended};
      sum += s.area(k);
    } catch (const std::exception &e) {
      sum -= e.what()[0];
    }
  return sum + ended;
}

int passing(const Shape &s, int &ended) {
  Tally t{ended};
  std::vector<int> areas;
  for (int k = 0; k < 9; k++) areas.push_back(s.area(k));
  return areas.back();
}

template <class T> T total(const std::vector<T> &values) {
  T sum = 0;
  for (T value : values) sum += value;
  return sum;
}

static int early = total(std::vector<int>{1, 2, 3});

int main() {
  int ended = 0;
  std::map<std::string, int> counts;
  for (int i = 0; i < 50; i++) counts[std::to_string(i % 7)] += i;
  try {
    passing(Square(), ended);
  } catch (...) {
    ended += 10;
  }
  std::printf("%d %d %d %d %g %d\n", catching(Square(), 30), passing(Shape(), ended), ended, early, total(std::vector<double>(9, 0.5)), counts["3"]);
}
