/* The radius is the largest of those of the strongly connected blocks. A block's lies between its least and its largest
 * row sum, however it is scaled to X^-1 A X (Collatz and Wielandt), and they meet when X is its Perron vector. Power
 * iteration looks for that first, and then inverse iteration with a falling shift (Noda). */
#include "perron/perron.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>
#include <suitesparse/btf.h>

enum { SWEEPS = 32, SOLVES = 12, MOST_SHIFTS = 2000, USUAL_SHIFTS = 6 };
static const double TOLERANCE = 1e-12;
static const double LARGEST_ENTRY = 1e290;

typedef struct block {
    sn_csr matrix;
    /* X, in two parts: along a ring it can span far more than a double does. */
    double *mantissa;
    int *exponent;
    double *scaled; /* the values of X^-1 A X */
    double *x, *y;
    sn_bracket radius;
    double enough, pivot; /* a radius up to `enough` is not the largest */
} block;

static bool is_done(const block *self)
{
    const sn_bracket radius = self->radius;
    return radius.high - radius.low <= TOLERANCE * radius.high || radius.high <= self->enough ||
           (self->pivot > 0 && (radius.high < self->pivot || radius.low > self->pivot));
}

/* Multiplies X by x, and starts x again from ones. */
static void rescale(block *self)
{
    const sn_csr *matrix = &self->matrix;
    for (int i = 0; i < matrix->rows; i++) {
        int exponent;
        self->mantissa[i] = frexp(self->mantissa[i] * self->x[i], &exponent);
        self->exponent[i] += exponent;
        self->x[i] = 1;
    }
    sn_bracket sums = {INFINITY, 0};
    for (int i = 0; i < matrix->rows; i++) {
        double sum = 0;
        for (int at = matrix->start[i]; at < matrix->start[i + 1]; at++) {
            const int j = matrix->column[at];
            sum += self->scaled[at] = ldexp(matrix->value[at] * (self->mantissa[j] / self->mantissa[i]),
                                            self->exponent[j] - self->exponent[i]);
        }
        sums = (sn_bracket){MIN(sums.low, sum), MAX(sums.high, sum)};
    }
    self->radius = sn_overlap_of(self->radius, sums);
}

static void iterate_while_quick(block *self)
{
    const sn_csr *matrix = &self->matrix;
    for (double width = INFINITY; !is_done(self) && self->radius.high - self->radius.low < width / 4;) {
        width = self->radius.high - self->radius.low;
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            for (int i = 0; i < matrix->rows; i++) {
                double sum = 0;
                for (int at = matrix->start[i]; at < matrix->start[i + 1]; at++) {
                    sum += self->scaled[at] * self->x[matrix->column[at]];
                }
                self->y[i] = 0.8 * (sum / self->radius.high) + 0.2 * self->x[i];
            }
            memcpy(self->x, self->y, (size_t)matrix->rows * sizeof *self->x);
        }
        rescale(self);
    }
}

/* False if even one step overflows. */
static bool iterate_inverse(block *self, sn_elimination *elimination)
{
    const int rows = self->matrix.rows;
    for (int solve = 0; solve < SOLVES; solve++) {
        memcpy(self->y, self->x, (size_t)rows * sizeof *self->x);
        if (!sn_elimination_solve(elimination, self->y)) {
            return solve > 0;
        }
        memcpy(self->x, self->y, (size_t)rows * sizeof *self->x);
    }
    return true;
}

/* A shift at the upper bound always works, but can be slow. So each success is followed by a longer step below it,
 * which either works too or proves a lower bound. */
static void lower_the_shift(block *self, sn_elimination *elimination)
{
    double step = 0;
    for (int turn = 0; turn < MOST_SHIFTS && !is_done(self); turn++) {
        const double high = self->radius.high;
        const double middle = MAX(sqrt(self->radius.low) * sqrt(high), 1e-6 * high);
        const double shift = MAX(high * (1 + TOLERANCE / 16) - step, middle);
        const sn_factors factors = sn_elimination_factor(elimination, self->scaled, 1 / shift);
        if (factors == SN_OUT_OF_WORK) {
            return;
        }
        if (factors == SN_RADIUS_REACHES_ONE) {
            self->radius.low = MIN(shift, high);
            step = 0;
        } else if (factors == SN_FACTORED && iterate_inverse(self, elimination)) {
            rescale(self);
            step = MAX(4 * (high - self->radius.high), TOLERANCE / 2 * self->radius.high);
        } else {
            step = (high - shift) / 8;
        }
    }
}

static void find_radius(block *self, double *work)
{
    const int rows = self->matrix.rows;
    const int entries = self->matrix.start[rows];
    g_autofree double *vectors = g_new(double, 3 * (size_t)rows);
    g_autofree int *exponent = g_new0(int, rows);
    g_autofree double *scaled = g_new0(double, entries);
    self->mantissa = vectors;
    self->x = vectors + rows;
    self->y = self->x + rows;
    self->exponent = exponent;
    self->scaled = scaled;
    for (int i = 0; i < rows; i++) {
        self->mantissa[i] = self->x[i] = 1;
    }
    bool lowered = false; /* which can only lower the radius */
    for (int at = 0; at < entries; at++) {
        lowered |= self->matrix.value[at] > LARGEST_ENTRY;
        self->matrix.value[at] = MIN(self->matrix.value[at], LARGEST_ENTRY);
    }
    rescale(self);
    iterate_while_quick(self);
    g_autoptr(sn_elimination) elimination =
        is_done(self) ? NULL : sn_elimination_new(&self->matrix, USUAL_SHIFTS, work);
    if (elimination) {
        lower_the_shift(self, elimination);
    }
    self->radius.high = lowered ? INFINITY : self->radius.high;
}

/* The rows and columns that `order` puts at first .. end - 1, which is where `place` says that they are. */
static sn_csr cut_out(const sn_csr *matrix, const int *order, const int *place, int first, int end)
{
    int most = 0;
    for (int i = first; i < end; i++) {
        most += matrix->start[order[i] + 1] - matrix->start[order[i]];
    }
    const sn_csr part = {.rows = end - first,
                         .start = g_new0(int, end - first + 1),
                         .column = g_new(int, most),
                         .value = g_new(double, most)};
    for (int i = first, count = 0; i < end; i++) {
        for (int at = matrix->start[order[i]]; at < matrix->start[order[i] + 1]; at++) {
            const int j = place[matrix->column[at]];
            if (j >= first && j < end) {
                part.column[count] = j - first;
                part.value[count++] = matrix->value[at];
            }
        }
        part.start[i - first + 1] = count;
    }
    return part;
}

sn_bracket sn_perron_root(const sn_csr *matrix, double pivot)
{
    const int rows = matrix->rows;
    g_autofree int *order = g_new(int, rows);
    g_autofree int *block_start = g_new(int, rows + 1);
    g_autofree int *place = g_new(int, 4 * (size_t)rows); /* and before that, the search's room */
    const int blocks = btf_strongcomp(rows, matrix->start, matrix->column, NULL, order, block_start, place);
    for (int i = 0; i < rows; i++) {
        place[order[i]] = i;
    }
    double work = SN_ELIMINATION_WORK;
    sn_bracket radius = {0, 0};
    for (int i = 0; i < blocks; i++) {
        if (block_start[i + 1] - block_start[i] > 1) {
            block one = {.matrix = cut_out(matrix, order, place, block_start[i], block_start[i + 1]),
                         .radius = {0, INFINITY},
                         .enough = radius.low,
                         .pivot = pivot};
            find_radius(&one, &work);
            sn_csr_clear(&one.matrix);
            radius = (sn_bracket){MAX(radius.low, one.radius.low), MAX(radius.high, one.radius.high)};
        }
    }
    return radius;
}

double sn_eigenvalues(double *matrix, size_t n, double *values)
{
    for (size_t i = 0; i < n * n; i++) {
        if (!(fabs(matrix[i]) < 1e300)) { /* on infinities, LAPACK writes outside its arrays */
            return NAN;
        }
    }
    /* The plain LAPACKE_dgeev keeps a global flag, and prints if memory runs out. */
    const lapack_int size = (lapack_int)n;
    const lapack_int room = 64 * size;
    g_autofree double *work = g_new(double, (size_t)room);
    if (LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'N', size, matrix, size, values, values + n, NULL, 1, NULL, 1, work,
                           room) != 0) {
        return NAN;
    }
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        largest = fmax(largest, hypot(values[i], values[n + i]));
    }
    return largest;
}
