/* The `links` section. */
#include "models/build.h"

const sn_key sn_link_keys[] = {
    {"links.delay", SN_NUMBERS, "slots", "0", .high = SN_MAX_DELAY, .whole = true},
    {"links.delay.uniform", SN_NUMBERS, "slots", .high = SN_MAX_DELAY, .whole = true},
    {"links.loss", SN_NUMBERS, "share", "0", .high = 1},
    {"links.per", SN_CHOICE, "draws", "link", .choices = "link|sender"},
    {0},
};

void sn_read_links(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_links *links = experiment->plan.links;
    links->n_laws = 1;
    links->laws = sn_new(scenario, sn_law *, 1);
    sn_law *law = links->laws[0] = sn_new_message(scenario, Law, law);
    double least = 0;
    double most = 0;
    if (sn_has(scenario, "links.delay.uniform")) {
        sn_range(scenario, "links.delay.uniform", &least, &most);
    } else {
        least = most = sn_number(scenario, "links.delay");
    }
    law->least = (uint32_t)least;
    law->most = (uint32_t)most;
    law->loss = sn_number(scenario, "links.loss");
    links->per_sender = sn_choice(scenario, "links.per") == 1;
    experiment->random |= sn_law_is_random(law);
    experiment->stretch += (least + most) / 2 + (law->loss < 1 ? law->loss / (1 - law->loss) : 0);
}

void sn_tell_links(const sn_experiment *experiment, GString *text)
{
    const sn_law *law = experiment->plan.links->laws[0];
    g_string_append_printf(text, "Links: delay %u to %u slots, loss %g.\n", law->least, law->most, law->loss);
}
