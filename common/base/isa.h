/* Run-time choice of instruction set. Every file named *_simd.c, and all of rules/ and couplings/, is compiled once
 * for each set; such a file names what it exports with SN_SIMD. All variants give the same bits. */
#pragma once

#include <stdbool.h>

/* True if the processor has AVX2 and FMA, unless the environment says SIRNET_ISA=baseline. */
extern bool sn_use_avx2;
/* True if it has AVX-512 as well, unless SIRNET_ISA=avx2. It counts only while sn_use_avx2 is true. */
extern bool sn_use_avx512;

const char *sn_isa_name(void);

#if defined(__AVX512F__)
#define SN_SIMD(name) name##_avx512
#elif defined(__AVX2__)
#define SN_SIMD(name) name##_avx2
#else
#define SN_SIMD(name) name##_baseline
#endif

/* For a name from a file that has no AVX-512 variant. */
#ifdef __AVX2__
#define SN_NARROW(name) name##_avx2
#else
#define SN_NARROW(name) name##_baseline
#endif

/* SN_SIMD_DECLARE(void, sn_f, (int x)); or SN_SIMD_DECLARE(const sn_t, sn_object, );
 * SN_SIMD_PICK(name) is then the address of the variant to use. The files that a layer lists as WIDE have an AVX-512
 * variant too, which SN_WIDE_PICK(name) takes. One with vectors of integers steps 16 lanes at a time, so it needs
 * SN_PICK_FOR(name, lanes). */
#ifdef __x86_64__
#define SN_SIMD_DECLARE(type, name, parameters)                                                                        \
    extern type name##_baseline parameters;                                                                            \
    extern type name##_avx2 parameters;                                                                                \
    extern type name##_avx512 parameters
#define SN_SIMD_PICK(name) (sn_use_avx2 ? &name##_avx2 : &name##_baseline)
#define SN_WIDE_PICK(name) (sn_use_avx2 && sn_use_avx512 ? &name##_avx512 : SN_SIMD_PICK(name))
#else
#define SN_SIMD_DECLARE(type, name, parameters) extern type name##_baseline parameters
#define SN_SIMD_PICK(name) (&name##_baseline)
#define SN_WIDE_PICK(name) SN_SIMD_PICK(name)
#endif

enum { SN_WIDE_LANES = 16 };
#define SN_PICK_FOR(name, lanes) ((lanes) % SN_WIDE_LANES ? SN_SIMD_PICK(name) : SN_WIDE_PICK(name))
