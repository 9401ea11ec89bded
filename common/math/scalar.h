/* Elementary functions with the same bits on every machine. Whatever feeds a state or a stop uses these, not libm,
 * apart from what IEEE 754 fixes exactly (sqrt, fma, floor, fabs and the like). */
#pragma once

#define SN_PI 3.14159265358979323846
#define SN_DB_PER_NEPER 4.3429448190325182765 /* 10 / ln 10 */

double sn_exp(double x);
double sn_log(double x);
double sn_log1p(double x);
double sn_log10(double x);
double sn_pow(double x, double y);
double sn_sin(double x);
double sn_cos(double x);
double sn_acos(double x);
double sn_atanh(double x);
double sn_erfc(double x);
/* The bits of sn_vtanh. */
double sn_tanh(double x);

double sn_from_db(double db);
double sn_to_db(double ratio);
