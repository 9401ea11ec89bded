#include "math/scalar.h"
#include "support/command.h"

Test(tanh, is_odd_bounded_and_within_4_ulp, .timeout = 120)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double worst = 0;
    bool odd = true;
    for (int i = 0; i < 1000000; i++) {
        const double x = i % 4 == 0   ? exp(g_rand_double_range(random, -700, 5))
                         : i % 4 == 1 ? g_rand_double_range(random, 0, 22)
                                      : g_rand_double_range(random, 0, 1.3);
        const long double exact = tanhl(x);
        const double ours = sn_tanh(x);
        worst = fmax(worst, (double)(fabsl(ours - exact) / ldexpl(1, ilogbl(exact) - 52)));
        odd &= sn_tanh(-x) == -ours && ours <= 1;
    }
    cr_assert(odd);
    cr_assert_leq(worst, 4, "%g ulp", worst);
    cr_log_info("worst error: %.2f ulp", worst);
}

Test(tanh, keeps_zeros_infinities_and_nan)
{
    cr_assert(sn_tanh(0) == 0 && !signbit(sn_tanh(0)) && signbit(sn_tanh(-0.0)));
    cr_assert(sn_tanh(INFINITY) == 1 && sn_tanh(-INFINITY) == -1 && sn_tanh(1e300) == 1);
    cr_assert(isnan(sn_tanh(NAN)));
    cr_assert(sn_tanh(5e-324) == 5e-324);
}
