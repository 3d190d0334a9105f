/* A connection to the daemon on which no call outlasts a deadline, or a key at the terminal. */
#pragma once

#include <stdint.h>
#include <systemd/sd-bus.h>

#include "terminal.h"

#define DAEMON_NAME "org.shadeface.Daemon1"
#define DAEMON_PATH "/org/shadeface/Daemon1"
#define USEC_PER_SECOND UINT64_C(1000000)
#define CLEANUP(function) __attribute__((cleanup(function)))

struct connection {
    sd_bus *bus;
    char daemon[256];          /* its unique name, which the bus lets nobody else send under */
    struct terminal *terminal; /* may be NULL */
    uint64_t opened_usec;
    uint64_t deadline_usec;
};

uint64_t now_usec(void);

/* These return 0, or a negative errno: ECANCELED for a key, ETIMEDOUT for the deadline. */
int connection_open(struct connection *connection, const char *address, uint64_t timeout_usec);
int connection_call(struct connection *connection, sd_bus_message *request, sd_bus_message **reply);

bool connection_is_from_daemon(const struct connection *connection, sd_bus_message *message);

/* Leaving the bus cancels a scan. */
void connection_close(struct connection *connection);
