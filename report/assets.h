/* The page's style sheet and script. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

extern const char sn_page_css[], sn_page_js[];

#ifdef __cplusplus
}
#endif
