/* What the tests of sweep, limit and merge share. */
#pragma once

#include "support/cases.h"
#include "support/command.h"

#define SN_FOUR_LOSSY_LINKS SN_FOUR_LINKS "links: {delay: {uniform: [0, 3]}, loss: 0.3}\n"

static inline sn_ran sn_must(const char *command, const char *scenario, const char *options)
{
    const sn_ran ran = sn_try(command, scenario, options);
    cr_assert(ran.status == 0 && ran.summary, "status %d from %s %s\n%s", ran.status, command, options, ran.err);
    return ran;
}

static inline const sn_csv *sn_swept(const char *scenario, const char *options)
{
    return sn_csv_read(sn_must("sweep", scenario, options).folder, "sweep.csv");
}

/* The line must succeed. Returns the JSON that it printed. */
static inline const json_t *sn_json_from(const char *line)
{
    static json_t *kept;
    const sn_ran ran = sn_shell("%s", line);
    cr_assert_eq(ran.status, 0, "%s: %s", line, ran.err);
    json_t *json = json_loads(ran.out, 0, NULL);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, json);
    return json;
}

/* All but the timings, which the summary and the report hold. */
static inline void sn_assert_same_folders(const char *a, const char *b)
{
    const sn_ran ran = sn_shell("diff -rq -x summary.json -x report.html %s %s", a, b);
    cr_assert_eq(ran.status, 0, "%s%s", ran.out, ran.err);
    cr_assert_str_eq(sn_text_at(sn_json_from(sn_textf("cat %s/summary.json", a)), "fingerprint"),
                     sn_text_at(sn_json_from(sn_textf("cat %s/summary.json", b)), "fingerprint"));
}

static inline void sn_assert_refused(sn_ran ran, const char *words)
{
    cr_assert(ran.status == 2 && strstr(ran.err, words), "wanted status 2 and '%s'; got %d and: %s", words, ran.status,
              ran.err);
    cr_assert(!ran.folder || !g_file_test(ran.folder, G_FILE_TEST_EXISTS), "a refusal left %s behind", ran.folder);
}
