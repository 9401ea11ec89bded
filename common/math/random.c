#include "math/random.h"

#include "math/scalar.h"

#include <Random123/philox.h>
#include <math.h>

sn_draws sn_draw(sn_address address)
{
    const philox4x32_ctr_t counter = {
        {address.trial, address.node, address.slot, sn_stream_word(address.stream, address.group)}};
    const philox4x32_key_t key = {{(uint32_t)address.seed, (uint32_t)(address.seed >> 32)}};
    const philox4x32_ctr_t block = philox4x32_R(7, counter, key);
    return (sn_draws){{block.v[0], block.v[1], block.v[2], block.v[3]}};
}

double sn_draw_uniform(sn_address address)
{
    return sn_word_uniform(sn_draw(address).word[0]);
}

double sn_draw_normal(sn_address address)
{
    const sn_draws draws = sn_draw(address);
    return sqrt(-2 * sn_log(sn_word_uniform(draws.word[0]))) * sn_cos(2 * SN_PI * sn_word_uniform(draws.word[1]));
}
