#include "study/venue.h"

sn_status sn_venue_open(sn_venue *venue, const sn_placement *placement, uint32_t nodes, json_t *run, GString *text,
                        sn_error *err)
{
    *venue = (sn_venue){sn_runner_open(placement, nodes, true, err)};
    if (venue->runner) {
        sn_runner_describe(venue->runner, run, text);
        if (sn_json_get(run, "processes") == 0) {
            venue->threads = placement->threads ? placement->threads : g_get_num_processors();
        }
    }
    return err->status;
}

sn_status sn_venue_run(sn_venue *venue, const sn_job *job, uint32_t threads, sn_error *err)
{
    return venue->threads ? sn_run_in_process(job, threads, err) : sn_runner_run(venue->runner, job, err);
}

void sn_venue_close(sn_venue *venue)
{
    g_clear_pointer(&venue->runner, sn_runner_close);
}
