/* quanc: adaptive quadrature, by Newton and Cotes's rule of eight panels. The argument is the
 * number of integrals. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 40, MAX_N = 10000 };
enum { PANELS = 8, DEPTH = 64 };

static const double weight[PANELS + 1] = {989, 5888, -928, 10496, -4540, 10496, -928, 5888, 989};
static const double tolerance = 1e-11;

/* The intervals that wait, each with the estimate that its halves must confirm. */
static double from[DEPTH], width[DEPTH], estimate[DEPTH];
static double sample[2 * PANELS + 1], integral[MAX_N];

/* Integral p is that of s / (1 + (s x)^2) from -1 to 1, a peak of sharpness s = p + 1. */
void integrate(int n) {
    for (int p = 0; p < n; p++) {
        double sharpness = p + 1;
        int waiting = 1;
        from[0] = -1, width[0] = 2, estimate[0] = 0, integral[p] = 0;
        while (waiting > 0) {
            int top = --waiting;
            double step = width[top] / (2 * PANELS), left = 0, right = 0;
            for (int k = 0; k <= 2 * PANELS; k++) {
                double x = sharpness * (from[top] + k * step);
                sample[k] = sharpness / (1 + x * x);
            }
            for (int k = 0; k <= PANELS; k++) {
                left += weight[k] * sample[k];
                right += weight[k] * sample[PANELS + k];
            }
            left *= step * 4 / 14175;
            right *= step * 4 / 14175;
            double change = left + right - estimate[top];
            if ((change < tolerance && change > -tolerance) || top == DEPTH - 1) {
                integral[p] += left + right;
                continue;
            }
            width[top + 1] = width[top] /= 2;
            from[top + 1] = from[top] + width[top];
            estimate[top] = left, estimate[top + 1] = right;
            waiting += 2;
        }
    }
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: quanc [integrals, 1 to %d]\n", MAX_N);
        return 2;
    }
    integrate(n);
    printf("%ld integrals, the first %.9f\n", n, integral[0]);
    int right = 1;
    for (int p = 0; p < n; p++)
        right &= fabs(integral[p] - 2 * atan(p + 1)) < 1e-9;
    puts(right ? "ok: they are arctangents" : "WRONG: an integral is off");
    return !right;
}
