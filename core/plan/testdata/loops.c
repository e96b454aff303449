// One loop for each clause, and for each reason to give none. The marks are what plan must answer.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define N 400
#define EACH(i) for (int i = 0; i < N; i++)
#define SKIP i++
long a[N], b[2 * N], m[20][20], wide[2][N], total, shared, errors, huge[1000000];
struct node { struct node *next; long value; } nodes[N];

void add(long x) { total += x; }
extern long also_total __attribute__((alias("total")));
long peak, twice, latest, pair[2] = {0, 9};
#define AGAIN twice++
void raise_peak(long x) { if (x > peak) peak = x; }
void add_twice(long x) { twice += x; AGAIN; }
void remember(long x) { latest = x; }
long paired(long x) {
	pair[0] = x / 3;
	return pair[0] + pair[1];
}
long mirrored(long x) {
	static char digits[2];
	digits[0] = x % 10, digits[1] = x / 10 % 10;
	return digits[0] * 10 + digits[1];
}
long peek(void) { return shared; }
void show(void) {
	unsigned long hash = 0;
	EACH(i) hash = hash * 31 + a[i] + b[i] + b[N + i] + wide[0][i] + wide[1][i];
	printf("%lu\n", hash);
}

void clauses(void) {
	int i, j, k = 0;
	long t, last = -1, found = -1, sum = 0, most = 0, bins[8] = {0}, work[4], table[4] = {0, 0, 5, 7};
	for (i = 0; i < N; i++) { //> schedule(static) private(t)
		t = i * 7 % 31;
		if (t < 0) abort();
		a[i] = t * t;
	}
	for (i = 0; i < N; i++) { //> schedule(static) reduction(+:sum) reduction(max:most)
		sum += a[i];
		if (a[i] > most) most = a[i];
	}
	for (i = 0; i < N; i++) //> schedule(static) reduction(+:bins)
		bins[a[i] % 8]++;
	for (i = 0; i < N; i++) { //> schedule(static) lastprivate(i, last)
		last = a[i] / 3;
		b[i] = last;
	}
	printf("%d %ld %ld %ld %ld\n", i, last, sum, most, bins[1]);
	show();
	for (i = 0; i < N; i++) //> schedule(static) firstprivate(found) lastprivate(conditional:found)
		if (a[i] % 97 == 49) found = i;
	for (i = 0; i < N; i++) { //> schedule(static) linear(k:2)
		b[k] = a[i] / 5;
		k += 2;
	}
	printf("%ld %d\n", found, k);
	show();
	for (i = 0; i < N; i++) { //> schedule(static) private(j, work)
		for (j = 0; j < 4; j++) work[j] = a[i] + j;
		b[i] = work[i % 4];
	}
	show();
	for (i = 0; i < N; i++) { //> schedule(static) firstprivate(table)
		table[i % 2] = a[i];
		b[i] = table[i % 2] + table[2 + i % 2];
	}
	show();
	for (int r = 0; r < 40; r++) //> schedule(dynamic)
		for (int c = 0; c < r * 2; c++) b[r] = b[r] / 2 + c;
	for (int r = 0; r < 2; r++) //> collapse(2) schedule(static)
		for (int c = 0; c < N; c++) wide[r][c] = r + c / 3;
	show();
}

void aliases(void) {
	long kept[4] = {0}, seen[4], *alias = seen, both[9] = {[8] = 3}, carried = 3, hit;
	for (int i = 0; i < N; i++) //> no: reused buffer
		kept[i % 4] = a[i];
	for (int i = 0; i < N; i++) { //> no: reused buffer
		seen[i % 1] = a[i];
		if (i == N - 1) b[i] = alias[0];
	}
	for (int i = 0; i < N; i++) { //> schedule(static) + threadprivate(shared)
		shared = a[i] + 1;
		b[i] = i == N - 1 ? peek() : 0;
	}
	for (int i = 0; i < N; i++) { //> no: reused buffer
		huge[i % 2] = a[i];
		b[i] += huge[i % 2];
	}
	for (int i = 0; i < N; i++) //> schedule(static) + atomic
		add(a[i]);
	for (int i = 0; i < N; i++) //> no: update out of reach
		raise_peak(a[i]);
	for (int i = 0; i < N; i++) //> no: update out of reach
		add_twice(a[i]);
	for (int i = 0; i < N; i++) //> schedule(static) + threadprivate(digits)
		b[i] += mirrored(a[i]);
	for (int i = 0; i < N; i++) //> schedule(static) copyin(pair) + threadprivate(pair)
		b[i] += paired(a[i]);
	for (int i = 0; i < N; i++) //> no: reused buffer
		remember(a[i] / 3);
	printf("%ld %ld\n", latest, peak);
	int signed_most = 0;
	for (int i = 0; i < N; i++) //> no: shared variable
		if ((unsigned)(a[i] - 50) > signed_most) signed_most = (unsigned)(a[i] - 50);
	printf("%d\n", signed_most);
	show();
	for (int i = 0; i < N; i++) //> no: update out of reach
		both[i % 8] += both[8];
	for (int i = 0; i < N; i++) { //> no: shared variable
		if (a[i] < 0) carried = i;
		b[i] += carried / 2;
	}
	for (int i = 0; i < N; i++) //> no: shared variable
		if (a[i] % 7 < 0) errors++;
	for (int i = 0; i < N; i++) //> no: shared variable
		if (a[i] % 7 < 0) hit = i;
	sscanf("1", "%ld", &hit);
	printf("%ld %ld %ld\n", kept[0], total, both[1]);
}

void forms(void) {
	int n = N;
	EACH(i) b[i] += a[i] / 3; //> no: form
	for (int i = 0; i * i < N * N; i++) b[i] += i / 3; //> no: form
	for (int i = 0; i < 2 * N; i++) { b[i] += i / 3; SKIP; } //> no: form
	for (int i = 0; i < n; i++) { b[i] += i / 3; n--; } //> no: form
	for (int i = 0; i < N - 0.5; i++) b[i] += i / 3; //> no: form
	for (int i = 0; i < N; i++) { //> no: early exit
		if (a[i] < 0) break;
		b[i] += i / 3;
	}
	for (long *p = b; p < b + N; p += 2) *p += *p / 3; //> schedule(static)
	for (int i = 0; i < N; i++) b[i] += getppid() % 3 < 0; //> no: unknown call
}

void patterns(void) {
	long run = 0, least = 1000;
	int at = 0, count = 0;
	for (int i = 0; i < N; i++) a[i] = rand() % 100; //> no: random stream
	for (int i = 0; i < 20; i++) printf("%ld\n", a[i]); //> no: ordered input or output
	for (int i = 0; i < N; i++) { run += a[i]; b[i] = run; } //> no: scan
	for (int i = 0; i < N; i++) if (a[i] % 2) b[count++] = i; //> no: arena or queue
	for (int i = 0; i < N - 1; i++) a[i] = a[i + 1]; //> no: reads old values
	for (int i = 0; i < N; i++) //> no: position of an extremum
		if (a[i] < least) { least = a[i]; at = i; }
	for (int i = 0; i < N; i++) //> no: position of an extremum
		if (a[i] > a[at]) at = i;
	for (int i = 0; i < N - 1; i++) nodes[i].next = &nodes[i + 1];
	for (struct node *p = nodes; p; p = p->next) p->value = at; //> no: list walk
	for (int i = 1; i < 20; i++) //> ordered(2) schedule(static, 1) + ordered
		for (int j = 1; j < 20; j++) m[i][j] = m[i - 1][j] + m[i][j - 1] + 1;
	printf("%d %ld\n", at, m[19][19]);
}

void wavefronts(void) {
	for (int i = 1; i < 20; i++) //> ordered(2) schedule(static, 1) + ordered
		for (int j = 1; j <= 17; j++) {
			long above = m[i - 1][j + 2] % 1009;
			m[i][j] = above + m[i][j - 1] % 1013;
		}
	printf("%ld\n", m[19][17]);
	for (int i = 1; i < 20; i++) //> no: wavefront
		for (int j = 1; j < 20; j++) m[i][j] = m[i - 1][20 - j] % 7 + m[i][j - 1];
	for (int i = 1; i < 20; i++) //> no: wavefront
		for (int j = 1; j < 20; j++) {
			if (j == 7) continue;
			m[i][j] = m[i - 1][j] % 7 + m[i][j - 1];
		}
	printf("%ld\n", m[19][19]);
}

void sections(long *bins, long *sum, long *columns, int k, int width) {
	for (int i = 0; i < N; i++) //> schedule(static) reduction(+:bins[0:8])
		bins[a[i] % 8]++;
	for (int i = 0; i < N; i++) //> schedule(static) reduction(+:sum[0:1])
		*sum += a[i] / 3;
	for (int i = 0; i < N; i++) //> schedule(static) reduction(max:bins[k + 1:1])
		if (a[i] * 9 > bins[k + 1]) bins[k + 1] = a[i] * 9;
	for (int i = 0; i < N; i++) //> schedule(static) reduction(+:columns[1:width - 1])
		for (int j = 1; j < width; j++) columns[j] += a[i] / j;
	for (int i = 0; i < N; i++) //> schedule(static) + atomic
		for (int j = 0; j < 9; j++)
			if (j < 2) columns[j] += a[i] / 3;
	for (int i = 0; i < N; i++) { long *bin = &bins[i % 4]; *bin += a[i] / 3; } //> schedule(static) + atomic
	static _Complex double z;
	for (int i = 0; i < N; i++) z += a[i] * 2.0 * 1i; //> schedule(static) reduction(+:z)
	printf("%g\n", __imag__ z);
	long *middle = bins + 4;
	for (int i = 0; i < N; i++) //> schedule(static) + atomic
		middle[(a[i] - 50) % 4]++;
	for (int i = 0; i < N; i++) { //> schedule(static) + atomic + atomic
		*sum += a[i] / 3;
		bins[a[i] % 8] += 2;
	}
}

int main(void) {
	clauses();
	aliases();
	forms();
	patterns();
	wavefronts();
	long bins[8] = {0}, columns[5] = {0};
	sections(bins, &bins[3], columns, 4, 5);
	for (int i = 0; i < 8; i++) printf("%ld %ld\n", bins[i], columns[i % 5]);
	show();
}
