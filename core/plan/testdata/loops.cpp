// The marks are what plan must answer.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <list>
#include <vector>

struct Tally {
	long total = 0;
	void add(const std::vector<long> &v, int n) {
		for (int i = 0; i < n; i++) total += v[i] / 3; //> schedule(static) + atomic
	}
};

long checked(int i) {
	if (i == 400) throw i;
	return i / 3;
}

void fill(long *v) {
	for (int i = 0; i < 500; i++) v[i] = checked(i); //> no: early exit
}

int main() {
	std::vector<long> v(500);
	for (int i = 0; i < 500; i++) v[i] = i * 7 % 31; //> schedule(static)
	for (long &x : v) x = x * x / 3; //> schedule(static)
	long sum = 0;
	for (std::size_t i = 0; i < v.size(); i++) sum += v[i] / 3; //> schedule(static) reduction(+:sum)
	try {
		fill(v.data());
	} catch (int) {
	}
	Tally tally;
	tally.add(v, 500);
	std::vector<long> bins(4);
	for (int i = 0; i < 500; i++) bins[v[i] % 4] += i; //> schedule(static) + atomic
	sum += bins[1];
	std::atomic<long> hits{0};
	for (auto at = v.begin(); at != v.end(); ++at) hits += *at / 3; //> schedule(static)
	std::chrono::seconds waited{0};
	for (int i = 0; i < 500; i++) waited += std::chrono::seconds(v[i] / 3); //> no: update out of reach
	long third, &alias = third;
	for (int i = 0; i < 500; i++) { third = v[i] / 3; v[i] += alias; } //> no: shared variable
	sum += hits + waited.count();
	std::list<long> list(v.begin(), v.end());
	for (long &x : list) x /= 3; //> no: recurrence
	std::printf("%ld %ld %ld\n", sum, tally.total, list.back());
}
