/* Keeps a run alive when only one end is suspended: the coordinator by Ctrl-Z, or the nodes by Slurm under salloc. */
#include "cluster/hub_parts.h"

#include <signal.h>

enum { SENDING_US = 100000 };
/* How long nodes wait for a suspended coordinator. They still end at once if it closes their connections. */
#define SUSPENDED_SILENCE_S (7 * 24 * 3600.0)

static atomic_bool is_asked;

static void note_request(int signal_number)
{
    (void)signal_number;
    is_asked = true;
}

void sn_defer_suspension(bool deferred)
{
    struct sigaction before;
    sigaction(SIGTSTP, NULL, &before);
    if (before.sa_handler != SIG_IGN) {
        sigaction(SIGTSTP, &(struct sigaction){.sa_handler = deferred ? note_request : SIG_DFL, .sa_flags = SA_RESTART},
                  NULL);
    }
    if (!deferred && atomic_exchange(&is_asked, false)) {
        raise(SIGTSTP);
    }
}

static void allow_silence(sn_hub *hub, double silence_s)
{
    for (uint32_t place = 0; place < hub->members->count; place++) {
        if (hub->members->places[place].member.joined) {
            sn_hub_send_welcome(hub, place, silence_s);
        }
    }
}

void sn_hub_suspend_if_asked(sn_hub *hub)
{
    if (is_asked) {
        allow_silence(hub, SUSPENDED_SILENCE_S);
        g_usleep(SENDING_US);
        sn_defer_suspension(false);
        sn_defer_suspension(true);
        allow_silence(hub, hub->placement->silence_s);
    }
}

void sn_hub_excuse_suspension(sn_hub *hub)
{
    const bool suspended = sn_slurm_said_suspended(&hub->query);
    const double patience_s = hub->placement->silence_s / 3;
    for (uint32_t place = 0; place < hub->members->count; place++) {
        sn_member *member = &hub->members->places[place].member;
        member->quiet_s = suspended ? 0 : member->quiet_s;
        if (member->joined && member->quiet_s > patience_s && hub->checked_s > hub->asked_s + patience_s) {
            hub->asked_s = hub->checked_s;
            sn_slurm_ask(&hub->query);
        }
    }
}
