#include "live/show.h"

#include "base/clock.h"
#include "cluster/placement.h"
#include "math/scalar.h"
#include "plugin/program.h"
#include "rules/radio.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_PACE_MS = 250, GAUGE_HALF = 10, LONGEST_SLEEP_US = 50000 };

void sn_show_prepare(sn_show *show, sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    if (show->pace && show->pace_ms == 0) {
        show->pace_ms = sn_has(scenario, "slot_ms") ? sn_number(scenario, "slot_ms") : DEFAULT_PACE_MS;
    }
    if (show->pace) {
        experiment->plan.window = 1;
    }
}

/* The SIR against its target, at 1 dB a column. */
static void append_gauge(GString *text, double off_db)
{
    char gauge[2 * GAUGE_HALF + 2] = {0};
    memset(gauge, '.', sizeof gauge - 1);
    gauge[GAUGE_HALF] = '|';
    if (!isnan(off_db)) {
        const int place = (int)round(CLAMP(off_db, -GAUGE_HALF, GAUGE_HALF));
        gauge[GAUGE_HALF + place] = (char)(fabs(off_db) <= GAUGE_HALF ? 'o' : off_db < 0 ? '<' : '>');
    }
    g_string_append(text, gauge);
}

static void append_node(const sn_show *show, const sn_frame *frame, uint32_t node, uint32_t lane, GString *text)
{
    const sn_experiment *experiment = show->experiment;
    double row[SN_MAX_TRACE_COLUMNS] = {0};
    experiment->model->trace_row(experiment, frame, node, lane, row);
    g_autofree char *name = sn_node_name(experiment, node);
    for (char *letter = name; *letter; letter++) {
        *letter = (char)(g_ascii_isprint(*letter) ? *letter : '?');
    }
    const bool powers = sn_plan_has_powers(&experiment->plan);
    const double sir = sn_trace_value(experiment, row, powers ? "sir_db" : "sir");
    const double target = powers ? sn_trace_value(experiment, row, "target_sir_db") : 1;
    const double state = powers ? sn_to_db(sn_frame_at(frame, frame->output, 0, node, lane)) + 30
                                : sn_frame_at(frame, frame->state, 0, node, lane);
    g_string_append_printf(text, "%-10.10s %9.2f %8.2f %8.2f  ", name, state, sir, target);
    append_gauge(text, powers ? sir - target : sn_to_db(SN_MAX(sir, 0)));
    g_string_append_printf(text, isnan(show->ages[node]) ? "      -" : " %6.1f", show->ages[node]);
    g_string_append_printf(text, "  %s\n", !show->present || show->present[node] ? "alive" : "AWAY");
}

static void erase_table(sn_show *show, GString *text)
{
    const unsigned notices = sn_notice_count();
    if (show->lines && notices == show->notices) { /* a table that a notice has followed stays above it */
        g_string_append_printf(text, "\033[%dA\033[J", show->lines);
    }
    show->lines = 0;
    show->notices = notices;
}

/* A terminal's table is redrawn in place; elsewhere each follows the last, less often. */
static void draw(sn_show *show, const sn_frame *frame, uint32_t lane)
{
    const sn_plan *plan = &show->experiment->plan;
    const bool terminal = isatty(STDERR_FILENO);
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const uint32_t shown = SN_MIN(plan->nodes, size.ws_row > 5 ? size.ws_row - 4U : 40U);
    uint32_t alive = 0;
    for (uint32_t node = 0; node < plan->nodes; node++) {
        alive += !show->present || show->present[node];
    }
    g_autoptr(GString) text = g_string_new(NULL);
    erase_table(show, text);
    g_string_append_printf(text, "%sSlot %d of %u; %u of %u nodes alive", terminal ? "\033[?7l" : "", frame->slot,
                           plan->slots, alive, plan->nodes);
    g_string_append_printf(text, shown < plan->nodes ? "; the first %u:\n" : ":\n", shown);
    g_string_append_printf(text, "%-10s %9s %8s %8s  -10 dB  target +10 dB    age\n", "node",
                           sn_plan_has_powers(plan) ? "power dBm" : "state",
                           sn_plan_has_powers(plan) ? "SIR dB" : "SIR", "target");
    for (uint32_t node = 0; node < shown; node++) {
        append_node(show, frame, node, lane, text);
    }
    g_string_append(text, terminal ? "\033[?7h" : "\n"); /* wrapped lines would spoil the count */
    fputs(text->str, stderr);
    show->lines = terminal ? (int)shown + 2 : 0;
    show->next_draw = sn_seconds() + (terminal ? 0.08 : 1);
}

static void watch_frame(void *watcher, const sn_frame *frame, uint32_t lane)
{
    sn_show *show = watcher;
    const double into_s = frame->slot * show->pace_ms / 1000;
    if (isnan(show->origin_s)) {
        show->origin_s = sn_seconds() - into_s; /* a resumed run starts midway */
    }
    const double due = show->origin_s + into_s;
    for (double left; show->pace && !sn_cancelled(&sn_program_context) && (left = due - sn_seconds()) > 0;) {
        g_usleep((gulong)SN_MIN(left * G_USEC_PER_SEC, LONGEST_SLEEP_US));
    }
    if (!show->watch || !frame->detail) {
        return;
    }
    for (uint32_t node = 0; (frame->detail & SN_TRACED) && node < frame->nodes; node++) {
        const double age = sn_frame_at(frame, frame->age, 0, node, lane);
        show->ages[node] = isnan(age) ? show->ages[node] : age;
    }
    if (sn_seconds() >= show->next_draw || frame->slot == (int32_t)show->experiment->plan.slots) {
        draw(show, frame, lane);
    }
}

void sn_show_attach(sn_show *show, sn_job *job)
{
    if (show->watch || show->pace) {
        show->ages = g_new(double, job->experiment->plan.nodes);
        for (uint32_t node = 0; node < job->experiment->plan.nodes; node++) {
            show->ages[node] = NAN;
        }
        show->experiment = job->experiment;
        show->origin_s = NAN;
        job->watch = watch_frame;
        job->watcher = show;
    }
}

void sn_show_end(sn_show *show)
{
    g_autoptr(GString) text = g_string_new(NULL);
    erase_table(show, text);
    fputs(text->str, stderr);
    g_clear_pointer(&show->ages, g_free);
}
