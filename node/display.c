#include "node/display.h"

#include "math/scalar.h"
#include "rules/radio.h"
#include "wire/heartbeat.h"

#include <stdio.h>
#include <unistd.h>

static void show(sn_display *display)
{
    display->line_open = isatty(STDOUT_FILENO);
    printf("%snode %d, slot %d: ", display->line_open ? "\r" : "", display->node, display->slot);
    if (display->powers) {
        printf("power %.4g mW (%.2f dBm), SIR %.2f dB, target %.2f dB", display->state * 1e3,
               sn_to_db(display->state) + 30, sn_to_db(display->sir), sn_to_db(display->target));
    } else {
        printf("state %.4g, SIR %.4g", display->state, display->sir);
    }
    fputs(display->line_open ? "\033[K" : "\n", stdout);
    fflush(stdout);
    display->unshown = false;
    display->next_s = sn_seconds() + (display->line_open ? 0.08 : 1);
}

void sn_display_unit(sn_display *display, const sn_block *block, size_t unit)
{
    display->powers = sn_plan_has_powers(block->plan);
    display->node = block->node[unit];
    display->slot = block->slot;
    display->state = block->state[unit];
    display->sir = block->input[SN_IN_OWN * block->stride + unit] * block->state[unit] / block->field[unit];
    display->target = block->input[SN_IN_TARGET * block->stride + unit];
    display->unshown = true;
    if (sn_seconds() >= display->next_s) {
        show(display);
    }
}

static void step_and_show(void *context, const sn_block *block, const int32_t *fired)
{
    sn_display *display = context;
    size_t unit = 0;
    while (fired && unit < block->count && !fired[unit]) {
        unit++;
    }
    if (unit < block->count) {
        sn_display_unit(display, block, unit);
    }
    display->rule->step(block);
}

void sn_display_follow(sn_display *display, sn_engine *engine)
{
    display->rule = sn_rule_for(sn_engine_plan(engine)->rule);
    sn_engine_hook_step(engine, step_and_show, display);
}

void sn_display_end(sn_display *display)
{
    if (display->unshown) {
        show(display);
    }
    if (display->line_open) {
        putchar('\n');
    }
}
