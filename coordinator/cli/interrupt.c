#include "cli/interrupt.h"

#include "plugin/program.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

static atomic_uint patience_s = SN_WHILE_PREPARING;

static void interrupt(G_GNUC_UNUSED int signal_number)
{
    sn_program_context.cancelled = true;
    alarm(patience_s);
}

static void give_up(G_GNUC_UNUSED int signal_number)
{
    static const char words[] = "\nsirnet: interrupted\n";
    (void)!write(STDERR_FILENO, words, sizeof words - 1);
    _exit(SN_INTERRUPTED);
}

void sn_interrupt_catch(void)
{
    const struct sigaction once = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    signal(SIGALRM, give_up);
}

void sn_interrupt_within(sn_patience patience)
{
    patience_s = patience;
    if (sn_program_context.cancelled) {
        alarm(0);
    }
}
