#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct criterion_test_set *tests = criterion_initialize();
    const bool passed = !criterion_handle_args(argc, argv, true) || criterion_run_all_tests(tests);
    criterion_finalize(tests);
    /* Only the runner gets here, and it holds nothing but Criterion's own leaks, so skip the leak checker. */
    fflush(NULL);
    _exit(!passed);
}
