/* Which of a sweep's points one thread takes at once. */
#include "record/points.h"
#include "util/limits.h"

const sn_point_facts *sn_facts_at(const sn_session *session, uint32_t place)
{
    return &session->recording.study->facts[sn_shard_point(sn_recording_points(&session->recording), place)];
}

double sn_unsaved_operations(const sn_session *session)
{
    const double operations_per_s = 1e10;
    return operations_per_s * (session->request->checkpoint_s > 0 ? session->request->checkpoint_s : 60);
}

double sn_members_that_fit(const sn_session *session)
{
    const sn_study *study = session->recording.study;
    return sn_address_space_left() / 2 / study->threads / study->most_bytes; /* each holds its experiment */
}

/* A stretch of several points holds its rows until it ends, and has no checkpoint. So both are kept small. */
static uint32_t farthest_end(const sn_session *session, uint32_t first, uint32_t end)
{
    const double most_row_bytes = 128 << 20;
    double row_bytes = 0;
    double operations = 0;
    for (uint32_t place = first; place < end; place++) {
        row_bytes += sn_facts_at(session, place)->row_bytes;
        operations += sn_facts_at(session, place)->operations;
        if (row_bytes > most_row_bytes || operations > sn_unsaved_operations(session)) {
            return place;
        }
    }
    return end;
}

/* It takes as many of the first point's group as it can. Where the last axis of the grid parts them, it takes whole
 * runs of that axis, so that the groups between come out as large. */
static uint32_t stretch_end(const sn_session *session, uint32_t first, uint32_t end, uint32_t most_members)
{
    enum { LONGEST = 256 };
    const sn_grouping *grouping = &sn_facts_at(session, first)->grouping;
    end = grouping->most ? farthest_end(session, first, SN_MIN(end, first + LONGEST)) : first;
    uint32_t members = 1;
    uint32_t last = first;
    uint32_t gap = 1;
    for (uint32_t place = first + 1; place < end && members < SN_MIN(grouping->most, most_members); place++) {
        if (sn_can_group(grouping, &sn_facts_at(session, place)->grouping)) {
            members++;
            gap = place - last;
            last = place;
        }
    }
    return members > 1 && members >= grouping->least ? SN_MIN(last + gap, end) : first + 1;
}

/* A group with too few trials to keep the threads busy is made smaller, so that each thread can have one. */
static uint32_t members_wanted(const sn_session *session, uint32_t points)
{
    enum { TRIALS_PER_THREAD = 16 };
    const sn_study *study = session->recording.study;
    const uint32_t threads = study->threads;
    const uint32_t trials = study->precision > 0 ? study->first_round : study->most_trials;
    const uint32_t groups = threads / CLAMP(trials / TRIALS_PER_THREAD, 1, threads);
    const uint32_t members = (points + groups - 1) / groups;
    return (uint32_t)SN_MIN(members, sn_members_that_fit(session));
}

GArray *sn_cut_stretches(const sn_session *session, uint32_t end)
{
    GArray *starts = g_array_new(false, false, sizeof(uint32_t));
    const uint32_t done = session->recording.scores->len;
    const uint32_t most_members = members_wanted(session, end - done);
    for (uint32_t first = done; first < end;) {
        g_array_append_val(starts, first);
        const bool alone = session->request->executor || (first == done && session->recording.has_under_way);
        first = alone ? first + 1 : stretch_end(session, first, end, most_members);
    }
    return g_array_append_val(starts, end);
}
