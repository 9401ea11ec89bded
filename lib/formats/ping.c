/* A log's words depend on its language, so each line is recognised by its numbers and punctuation. */
#include "formats/ping.h"

#include "formats/matrix.h"
#include "util/limits.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { MOST_MB = 256, MOST_PINGS = 10000000, SEQUENCE_WRAP = 65536, START_BYTES = 4096, LOST = -1 };

typedef struct ping_log {
    GArray *times_ms;
    size_t runs;
    sn_where where;
    sn_error fault;   /* it counts only if the text proves to be a log */
    bool is_log;      /* it has a reply, or a header and its summary */
    bool after_title; /* the last line that mattered ended in a colon, as Windows' header does */
    struct run {
        size_t start, replies;
        double first, last; /* the sequence numbers of its first and last entries */
        bool numbered, has_header, summed;
    } run;
} ping_log;

/* With a decimal point or comma; NAN if the text starts with no digit. */
static double read_number(const char *text, const char **end)
{
    char digits[SN_NUMBER_ROOM];
    size_t length = 0;
    for (; length < sizeof digits && (g_ascii_isdigit(text[length]) || text[length] == '.' || text[length] == ',');
         length++) {
        digits[length] = text[length] == ',' ? '.' : text[length];
    }
    double number = NAN;
    *end = g_ascii_isdigit(*text) ? text + (sn_read_double(digits, digits + length, &number) - digits) : text;
    return number;
}

static double number_after(const char *line, const char *word)
{
    const char *at = strstr(line, word);
    return at ? read_number(at + strlen(word), &at) : NAN;
}

static bool starts_with_ms(const char *text)
{
    text += *text == ' ';
    return strncmp(text, "ms", 2) == 0 || g_str_has_prefix(text, "мс") || g_str_has_prefix(text, "毫秒") ||
           g_str_has_prefix(text, "\xAC\xE1"); /* мс as Windows' console saves it */
}

/* The numbers that follow = or < in a line. */
typedef struct fields {
    double sequence, time_ms;
    size_t times;
    bool has_ttl;
    double counts[3]; /* the first that follow "= ", as in Windows' summary */
    size_t counted;
} fields;

static fields read_fields(const char *line)
{
    fields found = {.sequence = NAN};
    for (const char *sign = strpbrk(line, "=<"), *end; sign; sign = strpbrk(end, "=<")) {
        const char *name = sign - line >= 3 ? sign - 3 : "";
        if (g_ascii_strncasecmp(name, "ttl", 3) == 0) {
            found.has_ttl = true;
            end = sign + 1;
            continue;
        }
        const double number = read_number(sign + 1 + (sign[1] == ' '), &end);
        if (isnan(number)) {
            continue;
        }
        if (strncmp(name, "seq", 3) == 0 || strncmp(name, "req", 3) == 0) {
            found.sequence = floor(number);
        } else if (starts_with_ms(end)) {
            found.time_ms = number;
            found.times++;
        } else if (sign[1] == ' ' && found.counted < SN_COUNT(found.counts)) {
            found.counts[found.counted++] = floor(number);
        }
    }
    return found;
}

static size_t run_length(const ping_log *log)
{
    return log->times_ms->len - log->run.start;
}

static void add_losses(ping_log *log, size_t at, double count)
{
    GArray *times = log->times_ms;
    if (times->len + count >= MOST_PINGS) {
        sn_fail_at(&log->fault, SN_BAD_INPUT, log->where, "the log reaches the limit of %d pings; give a part of it",
                   MOST_PINGS);
    } else if (count > 0) {
        const size_t later = times->len - at;
        double *place = &g_array_index(g_array_set_size(times, times->len + (guint)count), double, at);
        memmove(place + (size_t)count, place, later * sizeof *place);
        for (size_t i = 0; i < (size_t)count; i++) {
            place[i] = LOST;
        }
    }
}

static void end_run(ping_log *log)
{
    const struct run *run = &log->run;
    if (!run->replies && !run->numbered && !run->has_header && !run->summed) { /* sentences above the log */
        g_array_set_size(log->times_ms, (guint)run->start);
    }
    log->runs += run_length(log) > 0;
    log->run = (struct run){.start = log->times_ms->len, .first = NAN, .last = NAN};
    log->after_title = false;
}

/* How far a sequence number is past the last one, given that they wrap; 1 if either is unknown. */
static double steps_ahead(double last, double sequence)
{
    const double gap = sequence - last;
    return gap == 1 || !isfinite(gap) ? 1 : fmod(gap + 1.5 * SEQUENCE_WRAP, SEQUENCE_WRAP) - SEQUENCE_WRAP / 2.0;
}

/* The place in this run that is so many steps past its last entry, where that is not ahead; or NULL. */
static double *earlier_place(const ping_log *log, double ahead)
{
    GArray *times = log->times_ms;
    return ahead < 1 && -ahead < (double)run_length(log)
               ? &g_array_index(times, double, times->len - 1 - (size_t)-ahead)
               : NULL;
}

/* Each number that is skipped is a loss, until a late reply takes its place. */
static void record(ping_log *log, double ahead, double sequence, double time_ms)
{
    double *place = earlier_place(log, ahead);
    if (ahead >= 1) {
        add_losses(log, log->times_ms->len, floor(ahead) - 1);
        g_array_append_val(log->times_ms, time_ms);
        log->run.last = sequence;
    } else if (place && *place == LOST) {
        *place = time_ms;
    } else {
        return;
    }
    log->run.replies += time_ms != LOST;
}

static void read_numbered(ping_log *log, double sequence, double time_ms)
{
    struct run *run = &log->run;
    const double *place = earlier_place(log, steps_ahead(run->last, sequence));
    const bool taken = run_length(log) && steps_ahead(run->last, sequence) < 1 && (!place || *place != LOST);
    if (!run->numbered || run->summed || (taken && (time_ms != LOST || !run->has_header))) {
        end_run(log);
        run->numbered = true;
    }
    if (!run_length(log)) {
        run->first = run->has_header ? fmin(run->first, sequence) : sequence;
        record(log, sequence - run->first + 1, sequence, time_ms);
    } else {
        record(log, steps_ahead(run->last, sequence), sequence, time_ms);
    }
}

/* Windows numbers nothing, but writes a line for each ping. */
static void read_unnumbered(ping_log *log, double time_ms)
{
    if (log->after_title || log->run.numbered) {
        const bool has_header = log->after_title;
        end_run(log);
        log->run.has_header = has_header;
    }
    log->run.summed = false; /* Ctrl+Break prints a summary, and the run goes on */
    record(log, 1, NAN, time_ms);
}

static void read_summary(ping_log *log, double sent, double received)
{
    struct run *run = &log->run;
    /* Windows counts "unreachable" as received. */
    const double most_received = (double)(run->numbered ? run->replies : run_length(log));
    log->is_log |= run->has_header;
    if (received < (double)run->replies || received > most_received || sent < (double)run_length(log)) {
        sn_fail_at(
            &log->fault, SN_BAD_INPUT, log->where,
            "this summary counts %.0f replies to %.0f pings, but the lines above it show %zu to %zu; save all of "
            "ping's output, without -q, or remove the summary to use only these lines",
            received, sent, run->replies, run_length(log));
        return;
    }
    if (run->first > 1) { /* it has no header */
        add_losses(log, run->start, fmin(run->first - 1, sent - (double)run_length(log)));
    }
    add_losses(log, log->times_ms->len, sent - (double)run_length(log));
    run->summed = true;
    log->after_title = false;
}

/* As in "10 packets transmitted, 4 received, +2 errors, 60% packet loss". */
static bool is_unix_summary(const char *line, double *sent, double *received)
{
    if (!strchr(line, '%')) {
        return false;
    }
    g_autoptr(GRegex) regex = g_regex_new("(?<![^ ])(\\d+) [^\\d,]+(?:,|，)[^\\d,]*(\\d+) [^\\d,]+(?:,|，)"
                                          "(?: \\+?\\d+ [^,]+,)* ?[\\d.,]+ ?%",
                                          G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, line, 0, &match)) {
        return false;
    }
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    *sent = g_ascii_strtod(groups[1], NULL);
    *received = g_ascii_strtod(groups[2], NULL);
    return true;
}

static bool has_ipv6_address(const char *line)
{
    size_t colons = 0;
    for (const char *colon = strchr(line, ':'); colon; colon = strchr(colon + 1, ':')) {
        colons++;
    }
    return colons >= 7 || strstr(line, "::");
}

/* Windows' messages of failure end in a full stop: here also 。 in UTF-8, GBK, Shift JIS and Big5. */
static bool is_sentence(const char *line)
{
    const char *stops[] = {".", "。", "\xA1\xA3", "\x81\x42", "\xA1\x43"};
    for (size_t i = 0; i < SN_COUNT(stops); i++) {
        if (g_str_has_suffix(line, stops[i])) {
            return true;
        }
    }
    return false;
}

/* A line that is neither a reply nor numbered. */
static void read_other_line(ping_log *log, const char *line, size_t length, const fields *found)
{
    const double *counts = found->counts;
    double sent;
    double received;
    if (found->counted == 3 && counts[0] == counts[1] + counts[2]) {
        read_summary(log, counts[0], counts[1]);
    } else if (log->run.numbered && is_unix_summary(line, &sent, &received)) {
        if (log->run.summed) { /* of a run that left no other line */
            end_run(log);
            log->run.numbered = true;
        }
        read_summary(log, sent, received);
    } else if (log->run.numbered && strstr(line, " transmitted")) {
        sn_fail_at(&log->fault, SN_BAD_INPUT, log->where, "this summary cannot be read; mend it, or remove it");
    } else if (strstr(line, "PING6(") || (strstr(line, "PING ") && strchr(line, '('))) {
        end_run(log);
        log->run.numbered = log->run.has_header = true;
        log->run.first = strstr(line, "PING6(") || strstr(line, "): ") ? 0 : 1; /* only Linux's own starts from 1 */
    } else if (line[length - 1] == ':') {
        log->after_title = strpbrk(line, G_CSET_DIGITS) != NULL;
    } else if (!found->times && is_sentence(line) && (log->after_title || !(log->run.numbered || log->run.summed))) {
        read_unnumbered(log, LOST);
    }
}

static void read_line(ping_log *log, const char *line, size_t length)
{
    const fields found = read_fields(line);
    const bool is_reply = found.times == 1 && (!isnan(found.sequence) || found.has_ttl || has_ipv6_address(line));
    const double sequence = isnan(found.sequence) ? floor(number_after(line, "icmp_seq ")) : found.sequence;
    log->is_log |= is_reply;
    if (!is_reply && found.has_ttl) {
        sn_fail_at(&log->fault, SN_BAD_INPUT, log->where,
                   "this reply has no time in ms; remove the line if it is cut short, or ping with the usual size");
    } else if (!isnan(sequence)) {
        if (!strstr(line, "DUP!")) {
            read_numbered(log, sequence, is_reply ? found.time_ms : LOST);
        }
    } else if (is_reply) {
        read_unnumbered(log, found.time_ms);
    } else {
        read_other_line(log, line, length, &found);
    }
}

/* As in "host : 8.1 9.3 - 20.5". */
static bool is_fping_row(const char *line, size_t length)
{
    const size_t host = strcspn(line, " \t,;");
    const char *rest = line + host + strspn(line + host, " ");
    return host && rest > line + host && g_str_has_prefix(rest, ": ") &&
           rest + 1 + strspn(rest + 1, G_CSET_DIGITS ".- ") == line + length;
}

static void read_fping_row(ping_log *log, const char *line, const char *first_row)
{
    const size_t host = strcspn(line, " ");
    if (strncmp(line, first_row, host + 1) != 0) {
        sn_fail_at(&log->fault, SN_BAD_INPUT, log->where, "this line is for a second host; keep one host to a file");
    }
    end_run(log);
    const char *at = strchr(line + host, ':') + 1;
    while (*(at += strspn(at, " ")) && log->fault.status == SN_OK) {
        const char *end = at + 1;
        const double time_ms = *at == '-' ? LOST : read_number(at, &end);
        if (*end && *end != ' ') {
            sn_fail_at(&log->fault, SN_BAD_INPUT, log->where, "'%.20s' is no time; write one, or - for a loss", at);
        }
        record(log, 1, NAN, time_ms);
        at = end;
    }
    log->run.summed = true;
}

/* Drops a terminal's colour codes, and makes no-break spaces plain ones. */
static void make_plain(char *text)
{
    char *to = strpbrk(text, "\x1B\xC2");
    for (const char *from = to; from && *from;) {
        if (from[0] == '\x1B' && from[1] == '[') {
            from += 2 + strspn(from + 2, G_CSET_DIGITS ";?");
            from += g_ascii_isalpha(*from);
        } else if (from[0] == '\xC2' && from[1] == '\xA0') {
            *to++ = ' ';
            from += 2;
        } else {
            *to++ = *from++;
        }
    }
    if (to) {
        *to = '\0';
    }
}

static void parse_log(ping_log *log, char *text)
{
    make_plain(text);
    const char *fping_row = NULL;
    bool ends_as_fping = false; /* in a table, a line like fping's can only be a note above the numbers */
    for (char *line = text, *next; *line; line = next) {
        line += strspn(line, " \t");
        size_t length = strcspn(line, "\r\n");
        const bool ends_line = line[length] == '\n' || (line[length] && !strchr("\r\n", line[length + 1]));
        next = line + length + (line[length] != '\0');
        while (length && g_ascii_isspace(line[length - 1])) {
            length--;
        }
        line[length] = '\0';
        if (length && *line != '#') {
            ends_as_fping = is_fping_row(line, length);
            if (!ends_as_fping) {
                read_line(log, line, length);
            } else if (!log->is_log) {
                fping_row = fping_row ? fping_row : line;
                read_fping_row(log, line, fping_row);
            }
        }
        log->where.line += ends_line;
    }
    if (log->is_log && fping_row) {
        sn_fail_at(&log->fault, SN_BAD_INPUT, (sn_where){log->where.file, 0},
                   "it starts with a line like fping's and goes on as ping's; keep one, or start remarks with #");
    }
    log->is_log |= ends_as_fping;
}

/* Format 1 knew only English replies and time-outs, all of one run. */
static void parse_format_1(ping_log *log, char *text)
{
    for (char *rest, *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const double sequence = number_after(line, "seq=");
        const double time_ms = fmax(number_after(line, "time="), number_after(line, "time<"));
        if (!isnan(time_ms)) {
            record(log, steps_ahead(log->run.last, sequence), sequence, time_ms);
        } else if (strstr(line, "Request timed out")) {
            record(log, 1, log->run.last, LOST);
        }
    }
    log->is_log = log->run.summed = run_length(log) > 0;
}

GArray *sn_pings_read(const char *path, bool format_1, size_t *runs, sn_error *err)
{
    char start[START_BYTES + 1];
    const size_t seen = sn_read_start(path, start, sizeof start);
    const bool may_be_log = memchr(start, ':', seen) || memchr(start, '=', seen) || strstr(start, "PING");
    if (format_1 ? !strstr(start, " from ") : !may_be_log) {
        return NULL; /* so that most tables are read only once */
    }
    size_t length;
    sn_error too_long = {0};
    g_autofree char *bytes = sn_read_limited(path, MOST_MB, "give a part of it", &length, &too_long);
    if (!bytes && strstr(start, " from ")) {
        sn_fail(err, too_long.status, "%s", too_long.message);
    }
    g_autoptr(GArray) times_ms = g_array_new(false, false, sizeof(double));
    ping_log log = {.times_ms = times_ms, .where = {path, 1}, .run = {.first = NAN, .last = NAN}};
    g_autofree char *copy = NULL;
    char *text = bytes && !format_1 ? sn_decode_text(bytes, &length, &copy) : bytes;
    if (text && format_1) {
        parse_format_1(&log, text);
    } else if (text) {
        parse_log(&log, text);
    }
    end_run(&log);
    if (log.is_log && log.fault.status != SN_OK) {
        sn_fail(err, log.fault.status, "%s", log.fault.message);
    }
    *runs = log.runs;
    return log.is_log && log.fault.status == SN_OK ? g_steal_pointer(&times_ms) : NULL;
}

bool sn_is_other_log(const char *path)
{
    char start[START_BYTES + 1];
    sn_read_start(path, start, sizeof start);
    return g_regex_match_simple(
        "rtt=|\"(rtt|round_trips|hubs)\"|traceroute to|Tracing route|Loss% |owping|xmt/rcv| avg, |"
        "bits/sec|(Reply from|Connected to|Probing|Connecting to) .*\\dms",
        start, G_REGEX_RAW, 0);
}
