/* sketch: three pieces of code small enough to draw, for the 1990 paper's figures.
 * The argument is the number of rows. */
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 9, DEFAULT_ROWS = 7, MAX_ROWS = 20 };

static int paths[MAX_ROWS + 1][COLUMNS + 1];
static double balance[MAX_ROWS + 1], tax[MAX_ROWS + 1];
static double width, height;

/* A nest: the paths to a crossing come from above or from the left. */
static void count_paths(int rows) {
    paths[0][1] = 1;
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= COLUMNS; j++)
            paths[i][j] = paths[i - 1][j] + paths[i][j - 1];
}

/* A doacross loop: only the middle of each year needs the year before. */
static void save(int years) {
    for (int year = 1; year <= years; year++) {
        double deposit = 100.0 / year;
        balance[year] = 1.05 * balance[year - 1] + deposit;
        tax[year] = balance[year] / 50;
    }
}

static void set_height(double aspect) { height = width / aspect; }

static double height_in(double unit) { return height / unit; }

/* Five segments: before, in, between, in and after its two calls. */
static double area(double side) {
    width = side * side;
    set_height(1.5);
    double across = width / 2.54;
    return across * height_in(2.54);
}

int main(int argc, char **argv) {
    char *rest = "";
    long rows = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_ROWS;
    if (argc > 2 || *rest || rows < 1 || rows > MAX_ROWS) {
        fprintf(stderr, "usage: sketch [rows, 1 to %d]\n", MAX_ROWS);
        return 2;
    }
    count_paths(rows);
    save(rows);
    printf("%d paths, %.2f in tax, %.2f square inches\n", paths[rows][COLUMNS], tax[rows], area(3));
    long choices = 1;
    for (int k = 1; k < COLUMNS; k++)
        choices = choices * (rows - 1 + k) / k;
    int right = paths[rows][COLUMNS] == choices;
    puts(right ? "ok: the paths number a binomial coefficient" : "WRONG: the paths are miscounted");
    return !right;
}
