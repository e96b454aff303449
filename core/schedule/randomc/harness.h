/* What every random program starts with: its memory, the helpers that its functions call, and the inputs that main gives them. */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* No trip count passes MOST, and no subscript reaches LENGTH. A pointer has SLACK elements before it. */
enum { MOST = 41, LENGTH = 96, SLACK = 8, ROOM = LENGTH + 2 * SLACK, SIDE = 12, NODES = MOST, CASES = 24 };

typedef unsigned short __attribute__((may_alias)) any_short;
typedef unsigned __attribute__((may_alias)) any_int;
typedef unsigned long __attribute__((may_alias)) any_long;
typedef float __attribute__((may_alias)) any_float;
typedef double __attribute__((may_alias)) any_double;

struct node {
    struct node *next;
    unsigned key;
    double weight;
};

#define ALIGNED __attribute__((aligned(8)))
ALIGNED int ints[ROOM], more_ints[ROOM], own_p[ROOM], own_q[ROOM], grid[SIDE][SIDE];
ALIGNED long longs[LENGTH];
ALIGNED short shorts[LENGTH];
ALIGNED signed char chars[LENGTH];
ALIGNED float floats[LENGTH];
double reals[ROOM], more_reals[ROOM], own_a[ROOM], own_b[ROOM], plane[SIDE][SIDE];
unsigned long total;
unsigned counter;
double level, kept[4];
struct node nodes[NODES];

/* Bit 6 of every eighth byte stays clear, so that a double here, or the float in its upper half, is less than 2. */
ALIGNED unsigned char bytes[8 * ROOM];

/* Functions only read these. A pick is 0 to 15, and a gain is -1 to 1. */
int picks[LENGTH];
double gains[LENGTH];

unsigned bump(int *cell, unsigned by) { return (unsigned)(*cell = (int)((unsigned)*cell + by)); }
unsigned peek(const int *cell, unsigned mask) { return (unsigned)*cell ^ mask; }
unsigned count(unsigned by) { return counter = counter * 3 + by; }
unsigned scramble(unsigned value) { return (value ^ value >> 7) * 2654435761u; }
double blend(double *cell, double with) { return *cell = (*cell + with) / 2; }

/* The arguments of the next call. */
static struct {
    int n, x, y;
    double r;                /* -1 to 1 */
    int *p, *q, *rp, *rq;    /* p and q may overlap each other and ints; rp and rq overlap nothing */
    double *a, *b, *ra, *rb; /* likewise, with reals */
    unsigned char *m;        /* into bytes */
    int *maybe;              /* null, or into ints */
    int *edge;               /* n elements, next to a page that cannot be touched */
    const char *text;        /* n letters, then a zero, then such a page */
    struct node *list;       /* n nodes */
} in;

static unsigned long hash, state;
static int turn;
static char *pages;
static long page;

/* Pages 1 and 3 of five can be used. */
static void map_pages(void) {
    page = sysconf(_SC_PAGESIZE);
    pages = mmap(0, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_READ | PROT_WRITE) || mprotect(pages + 3 * page, page, PROT_READ | PROT_WRITE)) {
        perror("mapping pages");
        exit(1);
    }
}

static unsigned draw(void) {
    state = state * 6364136223846793005ul + 1442695040888963407ul;
    return state >> 32;
}

/* Half are small, so that tests for equality and zero go both ways. */
static int draw_int(void) {
    unsigned bits = draw();
    return bits & 1 << 20 ? (int)draw() : (int)(bits % 9) - 2;
}

static double draw_real(void) { return (int)(draw() % 2001 - 1000) / 1000.0; }

static void absorb(unsigned long value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15ul;
    hash ^= hash >> 29;
}

static void absorb_real(double value) { absorb(*(any_long *)&value); }

static void absorb_words(const void *start, unsigned long size) {
    for (unsigned long k = 0; k < size / 8; k++)
        absorb(((const any_long *)start)[k]);
}

#define ABSORB(array) absorb_words(array, sizeof array)

static int *page_start(void) { return (int *)(pages + page); }
static int *page_end(void) { return (int *)(pages + 2 * page); }

static void absorb_memory(void) {
    ABSORB(ints), ABSORB(more_ints), ABSORB(own_p), ABSORB(own_q), ABSORB(grid), ABSORB(longs), ABSORB(shorts), ABSORB(chars);
    ABSORB(floats), ABSORB(reals), ABSORB(more_reals), ABSORB(own_a), ABSORB(own_b), ABSORB(plane), ABSORB(kept), ABSORB(bytes);
    absorb(total), absorb(counter), absorb_real(level);
    absorb_words(page_start(), 8 * MOST), absorb_words(page_end() - 2 * MOST, 8 * MOST);
    for (int k = 0; k < NODES; k++)
        absorb(nodes[k].key), absorb_real(nodes[k].weight), absorb(nodes[k].next ? nodes[k].next - nodes : -1);
}

static void fill_memory(void) {
    for (int k = 0; k < ROOM; k++) {
        ints[k] = draw_int(), more_ints[k] = draw_int(), own_p[k] = draw_int(), own_q[k] = draw_int();
        reals[k] = 9 * draw_real(), more_reals[k] = draw_real(), own_a[k] = draw_real(), own_b[k] = 9 * draw_real();
        ((any_double *)bytes)[k] = draw_real();
    }
    for (int k = 0; k < LENGTH; k++) {
        longs[k] = draw_int() * 100003l, shorts[k] = (short)draw_int(), chars[k] = (signed char)draw_int();
        floats[k] = (float)draw_real(), picks[k] = draw() % 16, gains[k] = draw_real();
    }
    for (int k = 0; k < SIDE * SIDE; k++)
        grid[k / SIDE][k % SIDE] = draw_int(), plane[k / SIDE][k % SIDE] = draw_real();
    for (int k = 0; k < 2 * MOST; k++)
        page_start()[k] = draw_int(), page_end()[-1 - k] = draw_int();
    total = draw(), counter = draw(), level = draw_real();
    kept[0] = kept[1] = kept[2] = kept[3] = 0;
}

static void choose_arguments(void) {
    /* The long counts differ in what is left after unwinding. */
    static const int trips[] = {0, 1, 2, 3, 4, 5, 7, 8, 13, 22, 32, MOST};
    static const int apart[] = {0, 1, -1, 2, -2, 3, -4};
    in.n = trips[turn % 12];
    in.x = draw_int(), in.y = draw_int(), in.r = draw_real();
    switch (turn % 7) {
    case 2: in.y = 0; break;
    case 3: in.x = INT_MIN, in.y = -1; break;
    case 4: in.x = INT_MAX; break;
    }
    int offset = apart[draw() % 7], distinct = draw() % 3 == 0;
    in.p = ints + SLACK, in.q = (distinct ? more_ints : ints) + SLACK + offset;
    in.a = reals + SLACK, in.b = (distinct ? more_reals : reals) + SLACK + offset;
    in.rp = own_p + SLACK, in.rq = own_q + SLACK, in.ra = own_a + SLACK, in.rb = own_b + SLACK;
    in.m = bytes + 8 * (SLACK + offset);
    in.maybe = turn % 5 % 2 ? 0 : ints + SLACK + draw() % 4;
    in.edge = turn < CASES / 2 ? page_end() - in.n : page_start();

    char *text = pages + 4 * page - 1 - in.n;
    for (int k = 0; k < in.n; k++)
        text[k] = 'a' + draw() % 26;
    text[in.n] = 0;
    in.text = text;

    /* NODES is prime, so any stride visits each node once. */
    int stride = 1 + draw() % (NODES - 1);
    in.list = 0;
    for (int k = 0; k < NODES; k++) {
        struct node *node = &nodes[k * stride % NODES];
        node->key = draw_int(), node->weight = draw_real(), node->next = k < in.n ? in.list : 0;
        if (k < in.n)
            in.list = node;
    }
}

static void begin(unsigned seed) { hash = 1, state = seed, turn = -1; }

/* Takes in what the last call did, and prepares another if one is left. */
static int next(void) {
    if (turn >= 0)
        absorb_memory();
    if (++turn == CASES)
        return 0;
    fill_memory();
    choose_arguments();
    return 1;
}

static void report(const char *name) {
    printf("%s %016lx\n", name, hash);
    fflush(stdout); /* so that a crash shows which function was next */
}
