// C++ containers: a hash map, an ordered map, and sorting a vector.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <unordered_map>
#include <vector>

int main(int argc, char **argv) {
  int rounds = argc > 1 ? atoi(argv[1]) : 10;
  unsigned state = 1;
  long total = 0;
  for (int round = 0; round < rounds; round++) {
    std::unordered_map<unsigned, int> counts;
    for (int i = 0; i < 200000; i++) counts[(state = state * 1664525 + 1013904223) >> 16]++;
    std::vector<unsigned> keys;
    for (auto &entry : counts) keys.push_back(entry.first * entry.second);
    std::sort(keys.begin(), keys.end());
    std::map<unsigned, int> ranks;
    for (size_t i = 0; i < keys.size(); i += 4) ranks[keys[i] % 9973] += i;
    total += ranks.begin()->second;
  }
  printf("%ld\n", total);
}
