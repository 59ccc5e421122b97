/* A right SMO for `svm-qp grade --exec`: cc -O2 -o smo smo.c */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char input[1 << 24];

/* The first `count` numbers after a key, whatever brackets lie between them. */
static double *numbers(const char *key, int count) {
    double *values = malloc(count * sizeof *values);
    char *at = strstr(input, key);
    for (int k = 0; k < count; k++) values[k] = strtod(at + strcspn(at, "-0123456789"), &at);
    return values;
}

int main(void) {
    if (!fread(input, 1, sizeof input - 1, stdin)) return 1;
    int n = (int)*numbers("\"n\"", 1);
    double C = *numbers("\"C\"", 1), tol = *numbers("\"tol\"", 1);
    double *y = numbers("\"y\"", n), *K = numbers("\"K\"", n * n);
    double *alpha = calloc(n, sizeof *alpha), *E = malloc(n * sizeof *E);
    for (int k = 0; k < n; k++) E[k] = -y[k];

    int i, j;
    for (;;) {
        i = j = -1;
        for (int k = 0; k < n; k++) {
            if ((y[k] > 0 ? alpha[k] < C : alpha[k] > 0) && (i < 0 || E[k] < E[i])) i = k;
            if ((y[k] > 0 ? alpha[k] > 0 : alpha[k] < C) && (j < 0 || E[k] > E[j])) j = k;
        }
        if (E[j] - E[i] <= tol) break;
        double eta = K[i * n + i] + K[j * n + j] - 2 * K[i * n + j];
        double step = eta > 0 ? (E[j] - E[i]) / eta : INFINITY;
        double room_i = y[i] > 0 ? C - alpha[i] : alpha[i];
        double room_j = y[j] > 0 ? alpha[j] : C - alpha[j];
        if (step > room_i) step = room_i;
        if (step > room_j) step = room_j;
        alpha[i] += y[i] * step;
        alpha[j] -= y[j] * step;
        for (int k = 0; k < n; k++) E[k] += step * (K[i * n + k] - K[j * n + k]);
    }

    printf("{\"alpha\": [");
    for (int k = 0; k < n; k++) printf("%s%.17g", k ? ", " : "", alpha[k]);
    printf("], \"b\": %.17g}\n", -(E[i] + E[j]) / 2);
    return 0;
}
