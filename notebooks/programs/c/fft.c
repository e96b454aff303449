/* fft: a fast Fourier transform of radix 2, in place. The argument is the number of stages, for
 * 2^stages points. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_N = 10, MAX_N = 20 };
enum { MAX_POINTS = 1 << MAX_N };

static double re[MAX_POINTS], im[MAX_POINTS], cosine[MAX_POINTS / 2], sine[MAX_POINTS / 2];

void fft(int points) {
    for (int i = 1, j = 0; i < points; i++) {
        int bit = points >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j |= bit;
        if (i < j) {
            double r = re[i], m = im[i];
            re[i] = re[j], im[i] = im[j];
            re[j] = r, im[j] = m;
        }
    }
    for (int half = 1; half < points; half *= 2) {
        int stride = points / (2 * half);
        for (int start = 0; start < points; start += 2 * half)
            for (int k = 0; k < half; k++) {
                int top = start + k, bottom = top + half;
                double c = cosine[k * stride], s = sine[k * stride];
                double r = c * re[bottom] + s * im[bottom];
                double m = c * im[bottom] - s * re[bottom];
                re[bottom] = re[top] - r;
                im[bottom] = im[top] - m;
                re[top] += r;
                im[top] += m;
            }
    }
}

int main(int argc, char **argv) {
    char *rest = "";
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_N;
    if (argc > 2 || *rest || n < 1 || n > MAX_N) {
        fprintf(stderr, "usage: fft [stages, 1 to %d]\n", MAX_N);
        return 2;
    }
    int points = 1 << n;
    double pi = 4 * atan(1);
    for (int k = 0; k < points / 2; k++) {
        cosine[k] = cos(2 * pi * k / points);
        sine[k] = sin(2 * pi * k / points);
    }
    for (int k = 0; k < points; k++)
        re[k] = k;
    fft(points);
    printf("%d points of a ramp, which add up to %.0f\n", points, re[0]);
    int right = 1;
    for (int k = 1; k < points; k++) {
        double cotangent = cos(pi * k / points) / sin(pi * k / points);
        right &= hypot(2 * re[k] / points + 1, 2 * im[k] / points - cotangent) < 1e-9 * points;
    }
    puts(right ? "ok: the ramp's transform is a cotangent" : "WRONG: the transform is off");
    return !right;
}
