/* A guest whose rule is another program: questions go to that as lines of text, and it answers with a line of numbers.
 * docs/live.md has the format. */
#pragma once

#include "wire/message.h"

#include <stdio.h>

/* On success, initialises `answer`. */
sn_status sn_guest_answer(const sn_message *request, FILE *questions, FILE *answers, zmq_msg_t *answer, sn_error *err);
