#include "math/dense.h"

#include <math.h>

static void swap(double *a, double *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

bool sn_eliminate(double *a, double *x, size_t n, double *sizes)
{
    double largest = 0;
    for (size_t i = 0; i < n * n; i++) {
        largest = SN_MAX(largest, fabs(a[i]));
    }
    for (size_t k = 0; k < n; k++) {
        size_t pivot = k;
        for (size_t row = k + 1; row < n; row++) {
            pivot = fabs(a[row * n + k]) > fabs(a[pivot * n + k]) ? row : pivot;
        }
        if (!(fabs(a[pivot * n + k]) > (sizes ? 1e-13 * sizes[pivot * n + k] : 1e-14 * largest))) {
            return false;
        }
        swap(a + k * n, a + pivot * n, n);
        swap(x + k, x + pivot, 1);
        if (sizes) {
            swap(sizes + k * n, sizes + pivot * n, n);
        }
        for (size_t row = k + 1; row < n; row++) {
            const double factor = a[row * n + k] / a[k * n + k];
            if (factor == 0) {
                continue;
            }
            for (size_t column = k + 1; column < n; column++) {
                a[row * n + column] -= factor * a[k * n + column];
            }
            for (size_t column = k + 1; sizes && column < n; column++) {
                sizes[row * n + column] += fabs(factor * a[k * n + column]);
            }
            x[row] -= factor * x[k];
        }
    }
    for (size_t k = n; k-- > 0;) {
        for (size_t column = k + 1; column < n; column++) {
            x[k] -= a[k * n + column] * x[column];
        }
        x[k] /= a[k * n + k];
    }
    return true;
}
