#include <array>
#include <vector>

struct Grid {
    double cells[64][64];
    void shift();
};

void Grid::shift() {
    // this->cells[i][j] | this->cells[i-1][j] | 1
    for (int i = 1; i < 64; i++) for (int j = 0; j < 64; j++) cells[i][j] = cells[i-1][j];
}

void containers(std::array<int, 100> &a, std::vector<double> &v, double &sum) {
    // a[i] | a[i-1] | 1
    for (int i = 1; i < 100; i++) a[i] = a[i-1];
    // x | x | never
    for (double &x : v) x = 0;
    // v[i] | sum | maybe
    for (int i = 0; i < 9; i++) sum = v[i];
}
