/* The delays that a free run measures. */
#include "live/live.h"

sn_status sn_delays_open(sn_delays *delays, const char *folder, sn_error *err)
{
    *delays = (sn_delays){.counts = g_array_new(false, true, sizeof(uint64_t))};
    if (sn_file_open(&delays->slots, folder, "delays.csv", err) == SN_OK &&
        sn_file_open(&delays->ms, folder, "delays_ms.csv", err) == SN_OK) {
        sn_file_write(&delays->slots, "delay_slots\n", strlen("delay_slots\n"), err);
        sn_file_write(&delays->ms, "delay_ms\n", strlen("delay_ms\n"), err);
    }
    return err->status;
}

static sn_status write_line(sn_stream_file *file, double value, sn_error *err)
{
    char line[SN_NUMBER_ROOM + 1];
    char *end = sn_write_double(line, value);
    *end++ = '\n';
    return sn_file_write(file, line, (size_t)(end - line), err);
}

sn_status sn_delays_add(sn_delays *delays, uint32_t slots, double ms, sn_error *err)
{
    const uint32_t bin = SN_MIN(slots, SN_MAX_DELAY);
    g_array_set_size(delays->counts, SN_MAX(delays->counts->len, bin + 1));
    g_array_index(delays->counts, uint64_t, bin)++;
    delays->count++;
    delays->total_slots += bin;
    if (ms >= 0 && ms < INFINITY) {
        sn_moments_add(&delays->timed_ms, ms);
        write_line(&delays->ms, round(ms * 1e3) / 1e3, err);
    }
    return write_line(&delays->slots, slots, err);
}

json_t *sn_delays_json(const sn_delays *delays)
{
    const sn_moments *ms = &delays->timed_ms;
    return json_pack("{sI so so so}", "count", (json_int_t)delays->count, "mean_slots",
                     sn_json_number((double)delays->total_slots / (double)delays->count), "mean_ms",
                     sn_json_number(ms->count > 0 ? ms->mean : NAN), "max_ms",
                     sn_json_number(ms->count > 0 ? ms->most : NAN));
}

sn_status sn_delays_close(sn_delays *delays, sn_error *err)
{
    g_clear_pointer(&delays->counts, g_array_unref);
    sn_file_close(&delays->slots, err);
    return sn_file_close(&delays->ms, err);
}
