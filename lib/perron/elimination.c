/* I - A = (I - L) D (I - U), a row and a column at a time, on the pattern of A plus its transpose. The elimination tree
 * says where the factors fill in (Liu). */
#include "perron/elimination.h"

#include <math.h>
#include <suitesparse/amd.h>

enum { MOST_FILL = 10000000, WORK_PER_ENTRY = 10 };

/* An entry of A, filed under the later of its row and its column. */
typedef struct entry {
    int earlier, index;
    bool above; /* the diagonal */
} entry;

/* An entry of L and the transposed one in U. */
typedef struct pair {
    double lower, upper;
} pair;

struct sn_elimination {
    int rows;
    double *work, factor_work, solve_work;
    int *order; /* [step]: the row that it eliminates. All below are by step */
    int *entry_start;
    entry *entries;
    int *parent, *seen, *reach;
    int *fill_start, *fill_end, *later;
    pair *fill, *pending;
    double *pivot, *x;
};

void sn_csr_clear(sn_csr *matrix)
{
    g_free(matrix->start);
    g_free(matrix->column);
    g_free(matrix->value);
}

static void file_entries(sn_elimination *self, const sn_csr *pattern)
{
    const int rows = self->rows;
    g_autofree int *step_of = g_new0(int, rows);
    for (int step = 0; step < rows; step++) {
        step_of[self->order[step]] = step;
    }
    int *start = self->entry_start = g_new0(int, rows + 1);
    self->entries = g_new0(entry, pattern->start[rows] + 1);
    for (int row = 0; row < rows; row++) {
        for (int at = pattern->start[row]; at < pattern->start[row + 1]; at++) {
            start[MAX(step_of[row], step_of[pattern->column[at]])]++;
        }
    }
    for (int step = 0; step < rows; step++) {
        start[step + 1] += start[step];
    }
    for (int row = 0; row < rows; row++) {
        for (int at = pattern->start[row]; at < pattern->start[row + 1]; at++) {
            const int i = step_of[row];
            const int j = step_of[pattern->column[at]];
            self->entries[--start[MAX(i, j)]] = (entry){.earlier = MIN(i, j), .index = at, .above = i < j};
        }
    }
}

/* Lists the earlier steps that touch this one in reach[first .. rows), children before parents, and returns first. */
static int find_reach(sn_elimination *self, int step)
{
    int first = self->rows;
    self->seen[step] = step;
    for (int at = self->entry_start[step]; at < self->entry_start[step + 1]; at++) {
        int length = 0;
        for (int i = self->entries[at].earlier; self->seen[i] != step; i = self->parent[i]) {
            self->parent[i] = self->parent[i] ? self->parent[i] : step;
            self->seen[i] = step;
            self->reach[length++] = i;
        }
        while (length > 0) {
            self->reach[--first] = self->reach[--length];
        }
    }
    return first;
}

static void make_room(sn_elimination *self)
{
    const int rows = self->rows;
    self->parent = g_new0(int, rows);
    self->seen = g_new0(int, rows);
    self->reach = g_new0(int, rows);
    self->fill_start = g_new0(int, rows + 1);
    self->fill_end = g_new0(int, rows);
    for (int step = 0; step < rows; step++) {
        for (int at = find_reach(self, step); at < rows; at++) {
            self->fill_start[self->reach[at] + 1]++;
        }
    }
    for (int step = 0; step < rows; step++) {
        self->fill_start[step + 1] += self->fill_start[step];
    }
    self->later = g_new(int, self->fill_start[rows] + 1);
    self->fill = g_new(pair, self->fill_start[rows] + 1);
    self->pending = g_new0(pair, rows);
    self->pivot = g_new(double, rows);
    self->x = g_new(double, rows);
}

/* No order could do better. */
static double least_work(const sn_csr *pattern)
{
    const double entries = pattern->start[pattern->rows];
    return entries * entries / pattern->rows / 3;
}

double sn_elimination_fill_bytes(const sn_csr *pattern)
{
    if (least_work(pattern) > SN_ELIMINATION_WORK) {
        return 0;
    }
    g_autofree int *order = g_new(int, pattern->rows);
    double counts[AMD_INFO];
    const bool ordered = amd_order(pattern->rows, pattern->start, pattern->column, order, NULL, counts) >= AMD_OK;
    return (ordered ? MIN(counts[AMD_LNZ], MOST_FILL) : MOST_FILL) * (sizeof(int) + sizeof(pair));
}

sn_elimination *sn_elimination_new(const sn_csr *pattern, int uses, double *work)
{
    const double entries = pattern->start[pattern->rows];
    if (uses * least_work(pattern) > *work) {
        return NULL;
    }
    g_autofree int *order = g_new(int, pattern->rows);
    double counts[AMD_INFO];
    if (amd_order(pattern->rows, pattern->start, pattern->column, order, NULL, counts) < AMD_OK) {
        return NULL;
    }
    const double factor_work = counts[AMD_NMULTSUBS_LU] + WORK_PER_ENTRY * (entries + pattern->rows);
    if (uses * factor_work > *work || counts[AMD_LNZ] > MOST_FILL) {
        return NULL;
    }
    sn_elimination *self = g_new(sn_elimination, 1);
    *self = (sn_elimination){.rows = pattern->rows,
                             .factor_work = factor_work,
                             .solve_work = 4 * counts[AMD_LNZ] + WORK_PER_ENTRY * (double)pattern->rows,
                             .order = g_steal_pointer(&order)};
    self->work = work;
    file_entries(self, pattern);
    make_room(self);
    return self;
}

void sn_elimination_free(sn_elimination *self)
{
    if (!self) {
        return;
    }
    void *arrays[] = {self->order,   self->entry_start, self->entries,  self->parent,     self->seen,
                      self->reach,   self->x,           self->fill_end, self->fill_start, self->later,
                      self->pending, self->pivot,       self->fill};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        g_free(arrays[i]);
    }
    g_free(self);
}

/* Turns the pending row and column into the factors', and returns the pivot. */
static double eliminate(sn_elimination *self, int step)
{
    pair *pending = self->pending;
    double pivot = 1;
    for (int place = find_reach(self, step); place < self->rows; place++) {
        const int i = self->reach[place];
        const pair known = pending[i];
        const int end = self->fill_end[i]++;
        pending[i] = (pair){0};
        for (int at = self->fill_start[i]; at < end; at++) {
            pending[self->later[at]].lower += self->fill[at].upper * known.lower;
            pending[self->later[at]].upper += self->fill[at].lower * known.upper;
        }
        self->later[end] = step;
        self->fill[end] = (pair){known.lower / self->pivot[i], known.upper / self->pivot[i]};
        pivot -= self->fill[end].lower * known.upper;
    }
    return pivot;
}

sn_factors sn_elimination_factor(sn_elimination *self, const double *values, double scale)
{
    *self->work -= self->factor_work;
    if (*self->work < 0) {
        return SN_OUT_OF_WORK;
    }
    for (int step = 0; step < self->rows; step++) {
        for (int at = self->entry_start[step]; at < self->entry_start[step + 1]; at++) {
            const entry *one = &self->entries[at];
            pair *to = &self->pending[one->earlier];
            *(one->above ? &to->upper : &to->lower) += scale * values[one->index];
        }
        self->fill_end[step] = self->fill_start[step];
        self->pivot[step] = eliminate(self, step);
        if (!(self->pivot[step] > 0)) {
            return isfinite(self->pivot[step]) ? SN_RADIUS_REACHES_ONE : SN_FACTORS_OVERFLOW;
        }
    }
    return SN_FACTORED;
}

bool sn_elimination_solve(sn_elimination *self, double *x)
{
    *self->work -= self->solve_work;
    double *y = self->x;
    for (int step = 0; step < self->rows; step++) {
        y[step] = x[self->order[step]];
    }
    for (int step = 0; step < self->rows; step++) {
        for (int at = self->fill_start[step]; at < self->fill_end[step]; at++) {
            y[self->later[at]] += self->fill[at].lower * y[step];
        }
    }
    bool finite = true;
    for (int step = self->rows - 1; step >= 0; step--) {
        double sum = y[step] / self->pivot[step];
        for (int at = self->fill_start[step]; at < self->fill_end[step]; at++) {
            sum += self->fill[at].upper * y[self->later[at]];
        }
        x[self->order[step]] = y[step] = sum;
        finite &= sum < 1e300;
    }
    return finite;
}
