// Each comment gives a pair in the outermost loop on the line below, and what is to be proved of it.
#include <stddef.h>
#include <stdlib.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
int input(void);
double A[1000], G[100][100];
static double *hidden;
static int count;
struct node { int x, y; double v[4]; struct node *next; } nodes[100];

void figures(int lb, int ub, double *restrict b) {
    // A[2*i+1] | A[j] | never
    for (int i = lb; i <= ub; i++) { int j = 2 * input(); A[2*i+1] = i; *b = A[j]; }
    // A[2*i+1] | A[j] | maybe
    for (int i = lb; i <= ub; i++) { int j = input(); A[2*i+1] = i; *b = A[j]; }
}

void bounds(int n, int k, double *a) {
    // a[i+100] | a[i] | never
    for (int i = 0; i < 100; i++) a[i] = a[i+100];
    // a[i+100] | a[i] | 100
    for (int i = 0; i <= 100; i++) a[i] = a[i+100];
    // a[i+n] | a[i] | never
    for (int i = 0; i < n; i++) a[i] = a[i+n];
    // a[n-1-i] | a[i] | never
    for (int i = 0; i < n / 2; i++) a[i] = a[n-1-i];
    // a[k] | a[i] | never
    for (int i = 0; i < n; i++) if (i != k) a[i] = a[k];
    // a[k] | a[i] | never
    for (int i = 0; i < MIN(n, k); i++) a[i] = a[k];
    // a[i+k] | a[i] | maybe
    for (int i = 0; i < n; i++) a[i] = a[i+k];
    // a[i*k] | a[i*k] | maybe
    for (int i = 0; i < n; i++) a[i*k] = 0;
    // a[i*k] | a[i*k] | never
    if (k != 0) for (int i = 0; i < n; i++) a[i*k] = 0;
    // a[i] | a[i-2] | 2
    for (int i = 2; i < n && a[0] > 0; i++) a[i] = a[i-2];
}

void dimensions(int n, int m, double *a, double v[n][m][n]) {
    // a[i*n+j] | a[(i-1)*n+j] | 1
    for (int i = 1; i < m; i++) for (int j = 0; j < n; j++) a[i*n+j] = a[(i-1)*n+j];
    // a[i*n+j] | a[i*n+j] | maybe
    for (int i = 1; i < m; i++) for (int j = 0; j <= m; j++) a[i*n+j] = 0;
    // a[i*(n+1)+j] | a[i*(n+1)+j] | never
    for (int i = 0; i < m; i++) for (int j = 0; j <= n; j++) a[i*(n+1)+j] = 0;
    // a[(i*m+j)*n+k] | a[(i*m+j)*n+k] | never
    for (int j = 0; j < m; j++) for (int i = 0; i < 9; i++) for (int k = 0; k < n; k++) a[(i*m+j)*n+k] = 0;
    // v[i][j][k] | v[i-1][j][k+1] | 1
    for (int i = 1; i < n; i++) for (int j = 0; j < m; j++) for (int k = 0; k < n - 1; k++) v[i][j][k] = v[i-1][j][k+1];
    // G[j][i] | G[i][j] | never
    for (int i = 0; i < 100; i++) for (int j = 0; j < i; j++) G[i][j] = G[j][i];
    // G[i][j] | G[i][j] | maybe
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) G[i][j] = 0;
}

void widths(unsigned n, size_t size, int *a) {
    // a[i] | a[i-1] | 1
    for (unsigned i = 1; i < n; i++) a[i] = a[i-1];
    // a[i+1] | a[i] | 1
    for (size_t i = 0; i < size; i++) a[i] = a[i+1];
    // a[c] | a[c] | 256
    { unsigned char c = 0; for (int i = 0; i < 300; i++) a[c++] = 0; }
    // a[c] | a[c] | never
    { unsigned char c = 0; for (int i = 0; i < 256; i++) a[c++] = 0; }
    // a[i*1073741824] | a[i*1073741824] | maybe
    for (unsigned i = 0; i < n; i++) a[i*1073741824u] = 0;
    // a[i] | bytes[4*i-1] | 1
    { char *bytes = (char *)a; for (int i = 1; i < 50; i++) a[i] = bytes[4*i-1]; }
}

void keep(void *);
void objects(int n, double *p, double *q, double *restrict r, struct node *list) {
    double local[50], passed[50], *heap = malloc(800), *restrict own = q;
    keep(passed);
    // A[i] | G[0][i] | never
    for (int i = 0; i < n; i++) G[0][i] = A[i];
    // A[i] | p[i] | maybe
    for (int i = 0; i < n; i++) p[i] = A[i];
    // p[i] | r[i] | never
    for (int i = 0; i < n; i++) r[i] = p[i];
    // p[i] | own[i] | never
    for (int i = 0; i < n; i++) own[i] = p[i];
    // p[i] | heap[i] | never
    for (int i = 0; i < n; i++) heap[i] = p[i];
    // hidden[i] | local[i] | never
    for (int i = 0; i < n; i++) local[i] = hidden[i];
    // hidden[i] | passed[i] | maybe
    for (int i = 0; i < n; i++) passed[i] = hidden[i];
    // hidden[i] | hidden[i-3] | 3
    for (int i = 3; i < count; i++) hidden[i] = hidden[i-3];
    // hidden[i-3] | hidden[i] | maybe
    for (int i = 3; i < count; i++) hidden[i] = hidden[i-3] + input();
    // nodes[i+1].y | nodes[i].x | never
    for (int i = 0; i < n; i++) nodes[i].x = nodes[i+1].y;
    // *s | s[-2] | 2
    for (double *s = p + 2; s < p + n; s++) *s = s[-2];
    // s->next->v[1] | s->v[2] | maybe
    for (struct node *s = list; s; s = s->next) s->v[2] = s->next->v[1];
}

double cube[2][10][5];
struct { int k; double m[3][4]; } table;
union { double d; unsigned w[2]; unsigned char b[8]; } words[40];

void spellings(int n, int *q) {
    // cube[1][0][i] | cube[0][i][n] | maybe
    // cube[0][0][0] | cube[0][i][n] | maybe
    for (int i = 0; i < 5; i++) cube[0][i][n] = cube[1][0][i] + cube[0][0][0];
    // table.m[0][i] | table.m[2][i] | never
    // table.m[1][2] | table.m[2][i] | never
    for (int i = 0; i < 4; i++) table.m[2][i] = table.m[0][i] + table.m[1][2];
    // words[i+1].w[1] | words[i].b[5] | 1
    for (int i = 0; i < n; i++) words[i+1].w[1] = words[i].b[5];
    // q[-i] | q[-i] | never
    for (int i = 0; i < n; i++) q[-i] = 0;
}

void set(double *p, int n) { hidden = p, count = n; }
