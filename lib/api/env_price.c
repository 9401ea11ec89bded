/* Prices that the caller makes, between a slot's measurements and its messages. */
#include "api/env.h"

#include <string.h>

static const char PRICES[] = "the prices";

bool sn_env_precedes_prices(const sirnet_env *env, const char *name)
{
    const sn_quantity *quantity = env->experiment->quantities + SN_PRICE_QUANTITIES;
    while (quantity->name && strcmp(quantity->name, name) != 0) {
        quantity++;
    }
    return quantity->name || strcmp(name, "state") == 0 || strcmp(name, PRICES) == 0;
}

static void send_prices(const sirnet_env *env, size_t index, G_GNUC_UNUSED double *scratch, const void *prices,
                        sn_error *err)
{
    const sn_block *block = &env->measured[index];
    sn_env_lay_out(env, env->steppers[index].batch, prices, block->next, block->stride);
    sn_send_prices(env->steppers[index].engine);
    sn_env_observe(env, index, err);
}

sirnet_status sirnet_env_price(sirnet_env *env, const double *prices, size_t count)
{
    if (!env) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    const sn_plan *plan = &env->experiment->plan;
    if (sn_call_has(&call, prices, "prices") && sn_env_takes(&call, env, PRICES, plan->width, count) &&
        !env->awaits_prices) {
        sn_fail(&call.err, SN_BAD_INPUT, "no prices are awaited; set options.gives_prices, and give them once a slot");
    }
    for (size_t i = 0; i < count && call.err.status == SN_OK; i++) {
        if (isnan(prices[i])) {
            sn_fail(&call.err, SN_BAD_INPUT, "the price at [%zu][%zu] is NaN, in slot %d; give a number",
                    i / plan->width / plan->nodes, i / plan->width % plan->nodes, env->slot);
        }
    }
    if (call.err.status == SN_OK) {
        env->awaits_prices = false;
        env->slot = sn_env_each_batch(env, send_prices, prices, &call.err) == SN_OK ? env->slot : -1;
    }
    return sn_call_status(&call);
}
