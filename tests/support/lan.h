/* Hosts that are network namespaces of the test's own. A test that cannot have them is skipped, and says why. */
#pragma once

/* Runs a bash script on the LAN's first host; it must succeed. In it, `alone` waits until no node is left. */
const char *sn_on_lan(const char *options, const char *script);
