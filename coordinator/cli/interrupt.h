/* Ctrl-C cancels the work, which then tidies up. If the phase that is under way does not notice in time, the program
 * ends there: a folder can be resumed from any moment. A second Ctrl-C ends it at once. */
#pragma once

/* In seconds. */
typedef enum sn_patience {
    SN_UNTIL_DONE = 0, /* for node processes, which must be told, and for tidying up */
    SN_WHILE_PREPARING = 1,
    SN_WHILE_WORKING = 5, /* a slot of a large network, or a checkpoint, takes some */
} sn_patience;

/* For main. The program begins as SN_WHILE_PREPARING. */
void sn_interrupt_catch(void);
/* Starts a phase. One that starts after Ctrl-C has no limit. */
void sn_interrupt_within(sn_patience patience);
