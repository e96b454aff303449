/* minimizer: shrinks a two-level logic circuit, a PLA, by the Espresso heuristic.
 *
 * A cube is one row of the PLA: a product of inputs, and the outputs that it turns on. A cover
 * is a set of cubes. The minimizer expands each cube as far as it can, drops those that have
 * become redundant, and reduces the rest so that they can expand another way, until the cover
 * stops shrinking. Its questions about covers come down to tautology and complement, which
 * split a cover on one variable and recur.
 *
 * The circuit computes 5x + 1, and starts with a row for each x. The check runs the finished
 * PLA on every x. The argument is the number of inputs; there are three more outputs. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_INPUTS = 7, MIN_INPUTS = 1, MAX_INPUTS = 12, EXTRA_OUTPUTS = 3 };

/* A bit for each value that each variable may take. An input has two: 01 means that it must be
 * 0, 10 that it must be 1, and 11 that it does not matter. The outputs together act as one last
 * variable with a value for each. So & intersects cubes, and | gives the least cube round both. */
typedef uint64_t Cube;

typedef struct {
    Cube *cubes;
    int count, capacity;
} Cover;

static int inputs, outputs, variables;
static Cube field[MAX_INPUTS + 1]; /* the bits of each variable */
static Cube low_bits;              /* the first bit of each input */
static Cube universe;              /* the cube that contains everything */

static void *resize(void *memory, size_t size) {
    memory = realloc(memory, size);
    if (!memory) {
        fputs("minimizer: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

/* ---- Cubes and covers ---- */

static void lay_out_cubes(int input_count) {
    inputs = input_count;
    outputs = inputs + EXTRA_OUTPUTS;
    variables = inputs + 1;
    for (int v = 0; v < inputs; v++) {
        field[v] = (Cube)3 << 2 * v;
        low_bits |= (Cube)1 << 2 * v;
    }
    field[inputs] = (((Cube)1 << outputs) - 1) << 2 * inputs;
    universe = ((Cube)1 << (2 * inputs + outputs)) - 1;
}

static int count_bits(Cube bits) {
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

static Cube lowest_bit(Cube bits) { return bits & -bits; }

static bool contains(Cube outer, Cube inner) { return (inner & ~outer) == 0; }

/* Cubes meet if they share a value of every variable. The shift tests all inputs at once. */
static bool intersect(Cube a, Cube b) {
    Cube shared = a & b;
    return ((shared | shared >> 1) & low_bits) == low_bits && (shared & field[inputs]);
}

static void add_cube(Cover *cover, Cube cube) {
    if (cover->count == cover->capacity) {
        cover->capacity = cover->capacity ? 2 * cover->capacity : 16;
        cover->cubes = resize(cover->cubes, cover->capacity * sizeof(Cube));
    }
    cover->cubes[cover->count++] = cube;
}

/* A pass deletes a cube by emptying it, so that positions hold until the pass is done. */
static void remove_empty(Cover *cover) {
    int kept = 0;
    for (int i = 0; i < cover->count; i++)
        if (cover->cubes[i])
            cover->cubes[kept++] = cover->cubes[i];
    cover->count = kept;
}

/* By insertion, which keeps the order of equals the same on every machine. */
static void sort_largest_first(Cover *cover) {
    for (int i = 1; i < cover->count; i++) {
        Cube cube = cover->cubes[i];
        int size = count_bits(cube), j = i;
        for (; j > 0 && count_bits(cover->cubes[j - 1]) < size; j--)
            cover->cubes[j] = cover->cubes[j - 1];
        cover->cubes[j] = cube;
    }
}

/* The cover as seen from inside a cube, leaving out the cube at position `except`, if any. */
static Cover cofactor(const Cover *cover, Cube inside, int except) {
    Cover result = {0};
    for (int i = 0; i < cover->count; i++)
        if (i != except && intersect(cover->cubes[i], inside))
            add_cube(&result, cover->cubes[i] | (universe & ~inside));
    return result;
}

/* ---- The unate recursive paradigm ---- */

/* Two cubes that divide the universe along one variable. */
typedef struct {
    Cube half[2];
    Cube field;
    bool unate; /* every cube that meets half[0] also meets half[1] */
} Split;

static bool has_universe(const Cover *cover) {
    for (int i = 0; i < cover->count; i++)
        if (cover->cubes[i] == universe)
            return true;
    return false;
}

/* Splits on the variable that restricts the most cubes. Some cube must restrict one. */
static Split choose_split(const Cover *cover) {
    int restricted[MAX_INPUTS + 1] = {0}, best = 0;
    Cube excluded = 0; /* the values that some cube lacks */
    for (int i = 0; i < cover->count; i++) {
        excluded |= ~cover->cubes[i];
        for (int v = 0; v < variables; v++)
            restricted[v] += !contains(cover->cubes[i], field[v]);
    }
    for (int v = 1; v < variables; v++)
        if (restricted[v] > restricted[best])
            best = v;
    excluded &= field[best];
    int count = count_bits(excluded);
    Cube first = 0;
    for (int taken = 0; 2 * taken < count; taken++)
        first |= lowest_bit(excluded & ~first);
    return (Split){{(universe & ~field[best]) | first, universe & ~first}, field[best], count == 1};
}

static Cube supercube(const Cover *cover) {
    Cube all = 0;
    for (int i = 0; i < cover->count; i++)
        all |= cover->cubes[i];
    return all;
}

static bool covers(const Cover *cover, Cube cube, int except);

static bool tautology(const Cover *cover) {
    if (has_universe(cover))
        return true;
    if (supercube(cover) != universe)
        return false;
    Split split = choose_split(cover);
    return covers(cover, split.half[0], -1) && (split.unate || covers(cover, split.half[1], -1));
}

static bool covers(const Cover *cover, Cube cube, int except) {
    Cover inside = cofactor(cover, cube, except);
    bool result = tautology(&inside);
    free(inside.cubes);
    return result;
}

/* Adds a cube, joining it to one that differs in the given variable alone if there is one. */
static void merge_cube(Cover *cover, Cube cube, Cube variable) {
    for (int i = 0; i < cover->count; i++)
        if (contains(variable, cover->cubes[i] ^ cube)) {
            cover->cubes[i] |= cube;
            return;
        }
    add_cube(cover, cube);
}

static Cover complement(const Cover *cover) {
    Cover result = {0};
    if (cover->count == 0) {
        add_cube(&result, universe);
    } else if (cover->count == 1) {
        /* De Morgan's law. */
        for (int v = 0; v < variables; v++)
            if (!contains(cover->cubes[0], field[v]))
                add_cube(&result, universe & ~(cover->cubes[0] & field[v]));
    } else if (!has_universe(cover)) {
        Split split = choose_split(cover);
        for (int side = 0; side < 2; side++) {
            Cover half = cofactor(cover, split.half[side], -1);
            Cover missing = complement(&half);
            for (int i = 0; i < missing.count; i++)
                if (intersect(missing.cubes[i], split.half[side]))
                    merge_cube(&result, missing.cubes[i] & split.half[side], split.field);
            free(missing.cubes);
            free(half.cubes);
        }
    }
    return result;
}

/* ---- Expand, irredundant, reduce ---- */

/* `off` covers everything that must stay off. */
static bool allowed(Cube cube, const Cover *off) {
    for (int i = 0; i < off->count; i++)
        if (intersect(cube, off->cubes[i]))
            return false;
    return true;
}

static int count_contained(Cube cube, const Cover *cover) {
    int count = 0;
    for (int i = 0; i < cover->count; i++)
        count += contains(cube, cover->cubes[i]);
    return count;
}

/* The cube and every bit that it could gain alone. No expansion of it reaches further. */
static Cube expansion_limit(Cube cube, const Cover *off) {
    Cube limit = cube;
    for (Cube untried = universe & ~cube; untried; untried &= untried - 1)
        if (allowed(cube | lowest_bit(untried), off))
            limit |= lowest_bit(untried);
    return limit;
}

/* Grows a cube until it is prime: first toward the cubes that let it swallow the most others,
 * then in any direction that is left. */
static Cube make_prime(Cube cube, const Cover *others, const Cover *off) {
    Cube limit = expansion_limit(cube, off);
    Cover reachable = {0};
    for (int i = 0; i < others->count; i++)
        if (contains(limit, others->cubes[i]))
            add_cube(&reachable, others->cubes[i]);
    while (reachable.count > 0) {
        for (int i = 0; i < reachable.count; i++)
            if (contains(cube, reachable.cubes[i]) || !allowed(cube | reachable.cubes[i], off))
                reachable.cubes[i] = 0;
        remove_empty(&reachable);
        Cube best = cube;
        int most = 0;
        for (int i = 0; i < reachable.count; i++) {
            int swallowed = count_contained(cube | reachable.cubes[i], &reachable);
            if (swallowed > most) {
                most = swallowed;
                best = cube | reachable.cubes[i];
            }
        }
        cube = best;
    }
    free(reachable.cubes);
    for (Cube untried = limit & ~cube; untried; untried &= untried - 1)
        if (allowed(cube | lowest_bit(untried), off))
            cube |= lowest_bit(untried);
    return cube;
}

static void expand(Cover *cover, const Cover *off) {
    sort_largest_first(cover);
    for (int i = 0; i < cover->count; i++) {
        if (!cover->cubes[i])
            continue;
        Cube prime = make_prime(cover->cubes[i], cover, off);
        for (int j = 0; j < cover->count; j++)
            if (contains(prime, cover->cubes[j]))
                cover->cubes[j] = 0;
        cover->cubes[i] = prime;
    }
    remove_empty(cover);
}

/* Drops the cubes that the others cover, trying the smallest first. */
static void irredundant(Cover *cover) {
    sort_largest_first(cover);
    for (int i = cover->count - 1; i >= 0; i--)
        if (covers(cover, cover->cubes[i], i))
            cover->cubes[i] = 0;
    remove_empty(cover);
}

/* The least cube round what cube i alone covers; empty if it is redundant. */
static Cube reduced_cube(const Cover *cover, int i) {
    Cover others = cofactor(cover, cover->cubes[i], i);
    Cover uncovered = complement(&others);
    Cube reduced = cover->cubes[i] & supercube(&uncovered);
    free(uncovered.cubes);
    free(others.cubes);
    return reduced;
}

static void reduce(Cover *cover) {
    sort_largest_first(cover);
    for (int i = 0; i < cover->count; i++)
        cover->cubes[i] = reduced_cube(cover, i);
    remove_empty(cover);
}

/* A way out of a local minimum: reduces each cube as if it were the first, and offers the
 * cover every prime that swallows two or more of the results. */
static void last_gasp(Cover *cover, const Cover *off) {
    Cover reduced = {0};
    for (int i = 0; i < cover->count; i++)
        add_cube(&reduced, reduced_cube(cover, i));
    remove_empty(&reduced);
    for (int i = 0; i < reduced.count; i++) {
        Cube prime = make_prime(reduced.cubes[i], &reduced, off);
        if (count_contained(prime, &reduced) > 1)
            add_cube(cover, prime);
    }
    free(reduced.cubes);
    irredundant(cover);
}

/* Returns the number of rounds of reducing and expanding. */
static int minimize(Cover *cover) {
    Cover off = complement(cover);
    expand(cover, &off);
    irredundant(cover);
    int rounds = 0, before;
    do {
        before = cover->count;
        reduce(cover);
        expand(cover, &off);
        irredundant(cover);
        if (cover->count == before)
            last_gasp(cover, &off);
        rounds++;
    } while (cover->count < before);
    free(off.cubes);
    return rounds;
}

/* ---- The circuit and the check ---- */

static unsigned specification(unsigned x) { return 5 * x + 1; }

static Cube input_pattern(unsigned x) {
    Cube cube = 0;
    for (int v = 0; v < inputs; v++)
        cube |= (Cube)(x >> v & 1 ? 2 : 1) << 2 * v;
    return cube;
}

static unsigned run_pla(const Cover *pla, unsigned x) {
    Cube pattern = input_pattern(x);
    unsigned result = 0;
    for (int i = 0; i < pla->count; i++)
        if (contains(pla->cubes[i], pattern))
            result |= pla->cubes[i] >> 2 * inputs;
    return result;
}

static void describe(const char *when, const Cover *pla) {
    int literals = 0;
    for (int i = 0; i < pla->count; i++)
        for (int v = 0; v < inputs; v++)
            literals += !contains(pla->cubes[i], field[v]);
    printf("%s: %d cubes, %d input literals\n", when, pla->count, literals);
}

int main(int argc, char **argv) {
    char *rest = "";
    long input_count = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_INPUTS;
    if (argc > 2 || *rest || input_count < MIN_INPUTS || input_count > MAX_INPUTS) {
        fprintf(stderr, "usage: minimizer [inputs, %d to %d]\n", MIN_INPUTS, MAX_INPUTS);
        return 2;
    }
    lay_out_cubes(input_count);
    unsigned patterns = 1u << inputs;
    Cover pla = {0};
    for (unsigned x = 0; x < patterns; x++)
        add_cube(&pla, input_pattern(x) | (Cube)specification(x) << 2 * inputs);
    printf("5x + 1 with %d inputs and %d outputs\n", inputs, outputs);
    describe("before", &pla);
    int rounds = minimize(&pla);
    describe("after", &pla);
    printf("rounds of improvement: %d\n", rounds);

    unsigned wrong = 0;
    for (unsigned x = 0; x < patterns; x++)
        wrong += run_pla(&pla, x) != specification(x);
    free(pla.cubes);
    if (wrong > 0) {
        printf("WRONG: the PLA fails on %u of %u patterns\n", wrong, patterns);
        return 1;
    }
    printf("ok: the PLA is right on all %u patterns\n", patterns);
    return 0;
}
