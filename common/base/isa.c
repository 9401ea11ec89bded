#include "base/isa.h"

#include <stdlib.h>
#include <string.h>

bool sn_use_avx2;
bool sn_use_avx512;

#ifdef __x86_64__
__attribute__((constructor)) static void choose_isa(void)
{
    const char *wish = getenv("SIRNET_ISA");
    __builtin_cpu_init();
    sn_use_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && !(wish && strcmp(wish, "baseline") == 0);
    sn_use_avx512 = __builtin_cpu_supports("avx512dq") && !(wish && strcmp(wish, "avx2") == 0);
}
#endif

const char *sn_isa_name(void)
{
    if (!sn_use_avx2) {
        return "baseline";
    }
    return sn_use_avx512 ? "avx512" : "avx2";
}
