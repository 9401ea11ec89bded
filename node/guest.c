#include "node/node.h"

#include <ctype.h>
#include <stdlib.h>

/* The number of states that it asks for; 0 if it is malformed. */
static size_t count_states(const Sirnet__Question *question)
{
    size_t states = 0;
    for (size_t i = 0; i < question->n_nodes; i++) {
        const Sirnet__Situation *node = question->nodes[i];
        if (node->n_quantities != question->nodes[0]->n_quantities || node->n_state != question->nodes[0]->n_state ||
            node->node >= question->network_nodes || question->network_nodes > SN_MAX_NODES) {
            return 0;
        }
        states += node->n_state;
    }
    return states;
}

/* Starts a line. A peer's word must stay one word. */
static void write_name(FILE *out, const char *prefix, const char *name)
{
    fprintf(out, "\n%s", prefix);
    for (; *name; name++) {
        fputc(isalnum((unsigned char)*name) ? *name : '_', out);
    }
}

static void write_question(const Sirnet__Question *question, FILE *out)
{
    fprintf(out, "question %u %u %u %d\nasked", question->trial, question->slot, question->network_nodes,
            question->is_complex);
    for (size_t i = 0; i < question->n_nodes; i++) {
        fprintf(out, " %u", question->nodes[i]->node);
    }
    fputs("\nstate", out);
    for (size_t i = 0; i < question->n_nodes; i++) {
        for (size_t c = 0; c < question->nodes[i]->n_state; c++) {
            fprintf(out, " %.17g", question->nodes[i]->state[c]);
        }
    }
    for (size_t q = 0; q < question->n_quantities; q++) {
        write_name(out, "", question->quantities[q]);
        for (size_t i = 0; i < question->n_nodes; i++) {
            const size_t carriers = question->nodes[i]->n_quantities / question->n_quantities;
            for (size_t c = 0; c < carriers; c++) {
                fprintf(out, " %.17g", question->nodes[i]->quantities[q * carriers + c]);
            }
        }
    }
    for (size_t i = 0; i < question->n_parameters; i++) {
        write_name(out, "rule.", question->parameters[i]->key);
        fprintf(out, " %.17g", question->parameters[i]->value);
    }
    fputs("\n\n", out);
    fflush(out);
}

static sn_status read_states(FILE *in, double *states, size_t count, sn_error *err)
{
    char *line = NULL;
    if (getline(&line, &(size_t){0}, in) < 0) {
        free(line);
        return sn_fail(err, SN_FAILED, "the guest's rule failed, or its program ended");
    }
    char *rest = line;
    bool sound = true;
    for (size_t i = 0; i < count && sound; i++) {
        const char *start = rest;
        states[i] = strtod(start, &rest);
        sound = rest != start;
    }
    if (!sound || rest[strspn(rest, " \t\r\n")]) {
        sn_fail(err, SN_FAILED, "the guest's answer must be one line of %zu numbers", count);
    }
    free(line);
    return err->status;
}

sn_status sn_guest_answer(const sn_message *request, FILE *questions, FILE *answers, zmq_msg_t *answer, sn_error *err)
{
    const size_t count = request && request->body_case == SN_BODY(QUESTION) ? count_states(request->question) : 0;
    if (!count) {
        return sn_fail(err, SN_FAILED, "the coordinator sent no question that this guest can read; use sirnet %s there",
                       SN_VERSION);
    }
    write_question(request->question, questions);
    double *states = sn_payload_new(count * sizeof *states);
    if (read_states(answers, states, count, err) == SN_OK) {
        sn_message message = SN_MESSAGE_OF(ANSWER, Answer, answer, .n_state = count, .state = states);
        message.sequence = request->sequence;
        sn_wire_pack(answer, &message, NULL, 0);
    }
    sn_payload_free(states);
    return err->status;
}
