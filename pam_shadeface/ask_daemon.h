/* The module's two calls to the daemon. Each returns 0, or a negative errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "terminal.h"

#define MAX_TIMEOUT_SECONDS 600

struct question {
    const char *bus_address;
    const char *user;
    const char *service;
    const char *remote_host;
    uint64_t timeout_usec; /* 0 unless the administrator set one */
};

/* Whoever waits for the verdict. */
struct listener {
    struct terminal *terminal;
    bool is_patient; /* the password does not depend on this wait running out */
    void (*say)(void *context, const char *message);
    void *context;
};

/* Zero is "unavailable", so an answer that was never filled in grants nothing. */
enum outcome { OUTCOME_UNAVAILABLE = 0, OUTCOME_REFUSED, OUTCOME_ACCEPTED };

struct answer {
    enum outcome outcome;
    bool engaged;      /* the daemon took the request up, even if no verdict came */
    bool cancelled;    /* by a key that the daemon saw */
    char message[256]; /* for the user; may be empty */
};

int ask_daemon(const struct question *question, const struct listener *listener,
               struct answer *answer);

/* That the user has authenticated, by whatever means. */
int report_success(const struct question *question);
