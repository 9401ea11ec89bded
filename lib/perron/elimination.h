/* Gaussian elimination of I - A, for a sparse A with no negative entry and a zero diagonal. It needs no pivoting: every
 * pivot is positive if and only if A's spectral radius is below 1. SuiteSparse chooses the order, from the pattern
 * alone. The sums are done here, in a fixed order, so that they have the same bits on every machine. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Compressed rows, with rising columns. */
typedef struct sn_csr {
    int rows;
    int *start, *column;
    double *value;
} sn_csr;

void sn_csr_clear(sn_csr *matrix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_csr, sn_csr_clear)

/* The multiplications that one answer may spend on elimination: a few seconds' worth. */
#define SN_ELIMINATION_WORK 3e9

typedef struct sn_elimination sn_elimination;
typedef enum sn_factors { SN_FACTORED, SN_RADIUS_REACHES_ONE, SN_FACTORS_OVERFLOW, SN_OUT_OF_WORK } sn_factors;

/* It borrows the pattern, and takes all its work out of `*work`. NULL if that would not pay for factoring `uses` times.
 */
sn_elimination *sn_elimination_new(const sn_csr *pattern, int uses, double *work);
/* What the factors would take, beyond what grows with the rows and entries. */
double sn_elimination_fill_bytes(const sn_csr *pattern);
void sn_elimination_free(sn_elimination *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_elimination, sn_elimination_free)

/* A is `scale` times the values, which lie as the pattern's do. */
sn_factors sn_elimination_factor(sn_elimination *self, const double *values, double scale);
/* Replaces x by (I - A)^-1 x. False if that overflows. */
bool sn_elimination_solve(sn_elimination *self, double *x);
