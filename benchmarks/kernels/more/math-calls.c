/* A Gaussian kernel of the Manhattan and Euclidean distances between columns. */

#define SIZES(X) X(n, 1200) X(depth, 128)
#include "../kernel.h"

KERNEL void kernel(SIZE_PARAMETERS double X[depth][n], double K[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double squares = 0, lengths = 0;
            for (int d = 0; d < depth; d++) {
                double difference = X[d][i] - X[d][j];
                squares += difference * difference;
                lengths += fabs(difference);
            }
            K[i][j] = exp(-0.01 * (sqrt(squares) + lengths));
        }
}

static void allocate(void) {
    input(DOUBLES, depth * n);
    output("K", DOUBLES, n * n);
}

void call(void **a) { kernel(SIZE_ARGUMENTS a[0], a[1]); }
