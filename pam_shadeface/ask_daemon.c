#include "ask_daemon.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "connection.h"

/* With the time to hang up, a prompt that is waiting behind the module appears within 3 s. */
#define HURRIED_USEC 2950000

struct exchange {
    struct connection connection;
    const struct question *question;
    const struct listener *listener;
    struct answer *answer;
};

static int on_progress(sd_bus_message *signal, void *context, sd_bus_error *error)
{
    struct exchange *exchange = context;
    const struct listener *listener = exchange->listener;
    const char *stage, *message;
    uint32_t seconds;

    (void)error;
    if (sd_bus_message_is_signal(signal, DAEMON_NAME, "Progress") <= 0 ||
        !connection_is_from_daemon(&exchange->connection, signal) ||
        sd_bus_message_read(signal, "ssu", &stage, &message, &seconds) <= 0)
        return 0;

    exchange->answer->engaged = true;
    /* After the taps, the user has asked for this wait, and any key ends it. */
    if (!exchange->question->timeout_usec && seconds <= MAX_TIMEOUT_SECONDS &&
        (listener->is_patient || strcmp(stage, "tapped") == 0))
        exchange->connection.deadline_usec = now_usec() + (seconds + 1) * USEC_PER_SECOND;
    terminal_hush(listener->terminal);
    if (message[0])
        listener->say(listener->context, message);
    return 1;
}

static int call(struct connection *connection, const char *method, const struct question *question,
                sd_bus_message **reply)
{
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *request = NULL;
    int r;

    if ((r = sd_bus_message_new_method_call(connection->bus, &request, connection->daemon,
                                            DAEMON_PATH, DAEMON_NAME, method)) < 0 ||
        (r = sd_bus_message_append(request, "sss", question->user, question->service,
                                   question->remote_host)) < 0)
        return r;
    return connection_call(connection, request, reply);
}

static int read_answer(sd_bus_message *reply, struct answer *answer)
{
    const char *outcome, *reason, *message;

    if (sd_bus_message_has_signature(reply, "sss") <= 0 ||
        sd_bus_message_read(reply, "sss", &outcome, &reason, &message) <= 0)
        return -EBADMSG;

    snprintf(answer->message, sizeof answer->message, "%s", message);
    answer->engaged |= message[0] != '\0';
    answer->cancelled = strcmp(reason, "cancelled") == 0;
    if (strcmp(outcome, "accepted") == 0)
        answer->outcome = OUTCOME_ACCEPTED;
    else if (strcmp(outcome, "refused") == 0)
        answer->outcome = OUTCOME_REFUSED;
    return 0;
}

static int verify(struct exchange *exchange)
{
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const struct question *question = exchange->question;
    struct connection *connection = &exchange->connection;
    int r;

    if ((r = connection_open(connection, question->bus_address, question->timeout_usec)) < 0 ||
        (r = sd_bus_add_filter(connection->bus, NULL, on_progress, exchange)) < 0)
        return r;
    connection->deadline_usec =
        connection->opened_usec + (question->timeout_usec ? question->timeout_usec : HURRIED_USEC);
    r = call(connection, "Verify", question, &reply);
    return r < 0 ? r : read_answer(reply, exchange->answer);
}

int ask_daemon(const struct question *question, const struct listener *listener,
               struct answer *answer)
{
    struct exchange exchange = {{.terminal = listener->terminal}, question, listener, answer};
    const int r = verify(&exchange);

    connection_close(&exchange.connection);
    return r;
}

int report_success(const struct question *question)
{
    CLEANUP(connection_close) struct connection connection = {0};
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const int r = connection_open(&connection, question->bus_address, question->timeout_usec);

    return r < 0 ? r : call(&connection, "Succeeded", question, &reply);
}
