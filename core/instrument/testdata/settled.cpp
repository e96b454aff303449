// Containers, virtual calls and exceptions.
#include <vector>

#define LOOP for (int i = 0; i < 3; i++)

struct Shape { virtual void change(int *) {} };
struct Changer : Shape { void change(int *p) override { ++*p; } };
struct Guard { int *p; ~Guard() { ++*p; } };
static void fail(int *p) { Guard g{p}; throw 1; }
std::vector<int> global(3);

int main() {
  std::vector<int> a(3, 1), b, c(3);
  LOOP b.push_back(i);
  LOOP c[i] = a[i] * b[i] + global[i]; // settled
  std::vector<int> d(3), e(3);
  int *old = d.data(), sum = 0;
  d.swap(e);
  LOOP e[0] = *old; // trap
  LOOP sum += b[0], b.resize(100 << i); // trap

  int x = 0, y = 0, z = 0, *p = new int;
  Shape *shape = new Changer;
  LOOP sum += x, shape->change(&x); // trap
  try { throw &y; } catch (int *thrown) { p = thrown; }
  LOOP *p = y; // trap
  LOOP try { sum += z, fail(&z); } catch (int) {} // trap
}
