/* tour: develops a noisy photograph in five stages, whose loops depend on their
 * earlier iterations in five different ways. The argument is the number of rows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 256, DEFAULT_HEIGHT = 100, MAX_HEIGHT = 4096 };

static double image[MAX_HEIGHT][WIDTH];
static double scratch[WIDTH];
static unsigned seed = 1990;

/* Each random number is made from the one before. */
static void expose(int height) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < WIDTH; x++) {
            seed = seed * 1664525u + 1013904223u;
            image[y][x] = (x + (seed >> 24)) / 512.0;
        }
}

/* No pixel needs any other. */
static void raise_contrast(int height) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < WIDTH; x++) {
            double shade = image[y][x];
            image[y][x] = shade * shade * (3 - 2 * shade);
        }
}

/* Each row needs the finished row above it. */
static void smear_down(int height) {
    for (int y = 1; y < height; y++)
        for (int x = 0; x < WIDTH; x++)
            image[y][x] = 0.75 * image[y][x] + 0.25 * image[y - 1][x];
}

/* No row needs any other, but they all take turns with one scratch buffer. */
static void blur_rows(int height) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < WIDTH; x++)
            scratch[x] = image[y][x] / 4;
        for (int x = 0; x < WIDTH; x++) {
            int left = x > 0 ? x - 1 : x, right = x < WIDTH - 1 ? x + 1 : x;
            image[y][x] = scratch[left] + 2 * scratch[x] + scratch[right];
        }
    }
}

/* Every pixel adds to one total, and any order would do. */
static double brightness(int height) {
    double total = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < WIDTH; x++)
            total += image[y][x];
    return total / (height * WIDTH);
}

int main(int argc, char **argv) {
    char *rest = "";
    long height = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_HEIGHT;
    if (argc > 2 || *rest || height < 1 || height > MAX_HEIGHT) {
        fprintf(stderr, "usage: tour [rows, 1 to %d]\n", MAX_HEIGHT);
        return 2;
    }
    expose(height);
    raise_contrast(height);
    smear_down(height);
    double before = brightness(height);
    blur_rows(height);
    double after = brightness(height);
    printf("%d x %ld pixels, brightness %.4f\n", WIDTH, height, after);
    int right = fabs(after - before) < 1e-9;
    puts(right ? "ok: the blur kept all the light" : "WRONG: the blur changed the brightness");
    return !right;
}
