/* Run-time choice of instruction set. Every file named *_simd.c, and all of rules/ and couplings/, is compiled once
 * for each set; such a file names what it exports with SN_SIMD. All variants give the same bits. */
#pragma once

#include <stdbool.h>

/* True if the processor has AVX2 and FMA, unless the environment says SIRNET_ISA=baseline. */
extern bool sn_use_avx2;

const char *sn_isa_name(void);

#ifdef __AVX2__
#define SN_SIMD(name) name##_avx2
#else
#define SN_SIMD(name) name##_baseline
#endif

/* SN_SIMD_DECLARE(void, sn_f, (int x)); or SN_SIMD_DECLARE(const sn_t, sn_object, );
 * SN_SIMD_PICK(name) is then the address of the variant to use. */
#ifdef __x86_64__
#define SN_SIMD_DECLARE(type, name, parameters)                                                                        \
    extern type name##_baseline parameters;                                                                            \
    extern type name##_avx2 parameters
#define SN_SIMD_PICK(name) (sn_use_avx2 ? &name##_avx2 : &name##_baseline)
#else
#define SN_SIMD_DECLARE(type, name, parameters) extern type name##_baseline parameters
#define SN_SIMD_PICK(name) (&name##_baseline)
#endif
