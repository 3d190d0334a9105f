#include "connection.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define BROKER_NAME "org.freedesktop.DBus"

/* A daemon that is frozen, or fails to start, holds the password up for no longer than this. */
#define WAKE_TIMEOUT_USEC 900000
/* A daemon that steps aside sooner leaves the terminal untouched. */
#define HUSH_AFTER_USEC 40000

uint64_t now_usec(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * USEC_PER_SECOND + (uint64_t)now.tv_nsec / 1000;
}

static int keep_reply(sd_bus_message *message, void *reply, sd_bus_error *error)
{
    (void)error;
    *(sd_bus_message **)reply = sd_bus_message_ref(message);
    return 1;
}

static int wait_for_traffic(struct connection *connection, uint64_t now, bool more_is_queued)
{
    const uint64_t hush_at = connection->opened_usec + HUSH_AFTER_USEC;
    uint64_t until = more_is_queued ? now : connection->deadline_usec;
    struct pollfd fds[] = {
        {.fd = sd_bus_get_fd(connection->bus), .events = (short)sd_bus_get_events(connection->bus)},
        {.fd = -1, .events = POLLIN},
    };

    if (connection->terminal && now >= hush_at)
        fds[1].fd = terminal_hush(connection->terminal);
    else if (connection->terminal && until > hush_at)
        until = hush_at;
    if (poll(fds, 2, until > now ? (int)((until - now + 999) / 1000) : 0) < 0 && errno != EINTR)
        return -errno;
    return fds[1].revents ? -ECANCELED : 0;
}

/* sd_bus_call would first wait for the bus's handshake, outside any deadline of ours. */
static int call(struct connection *connection, sd_bus_message *request, sd_bus_message **reply)
{
    CLEANUP(sd_bus_slot_unrefp) sd_bus_slot *slot = NULL;
    int r = sd_bus_call_async(connection->bus, &slot, request, keep_reply, reply, UINT64_MAX);

    while ((r >= 0 || r == -EINTR) && !*reply) {
        if (now_usec() >= connection->deadline_usec)
            return -ETIMEDOUT;
        r = sd_bus_process(connection->bus, NULL);
        if (r >= 0 && !*reply)
            r = wait_for_traffic(connection, now_usec(), r > 0);
    }
    if (r < 0)
        return r;
    if (sd_bus_message_is_method_error(*reply, NULL)) {
        r = sd_bus_message_get_errno(*reply);
        return r > 0 ? -r : -EIO;
    }
    return 0;
}

static bool is_from(sd_bus_message *message, const char *name)
{
    const char *sender = sd_bus_message_get_sender(message);

    return sender && strcmp(sender, name) == 0;
}

bool connection_is_from_daemon(const struct connection *connection, sd_bus_message *message)
{
    return is_from(message, connection->daemon);
}

int connection_call(struct connection *connection, sd_bus_message *request, sd_bus_message **reply)
{
    const int r = call(connection, request, reply);

    return r == 0 && !connection_is_from_daemon(connection, *reply) ? -EBADMSG : r;
}

/* Not sd_bus_open_system: in a screen locker it would take the address from the environment. */
static int connect_to(const char *address, uint64_t wake_usec, sd_bus **bus)
{
    int r;

    if ((r = sd_bus_new(bus)) < 0 ||
        (r = sd_bus_set_address(*bus, address)) < 0 ||
        (r = sd_bus_set_bus_client(*bus, 1)) < 0 ||
        (r = sd_bus_negotiate_fds(*bus, 0)) < 0 ||
        (r = sd_bus_set_method_call_timeout(*bus, wake_usec)) < 0)
        return r;
    return sd_bus_start(*bus);
}

static int wake_daemon(struct connection *connection)
{
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *request = NULL;
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const int r = sd_bus_message_new_method_call(connection->bus, &request, DAEMON_NAME, DAEMON_PATH,
                                                 "org.freedesktop.DBus.Peer", "Ping");

    return r < 0 ? r : call(connection, request, &reply);
}

static int find_daemon(struct connection *connection)
{
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *request = NULL;
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *owner;
    int r;

    if ((r = sd_bus_message_new_method_call(connection->bus, &request, BROKER_NAME,
                                            "/org/freedesktop/DBus", BROKER_NAME,
                                            "GetNameOwner")) < 0 ||
        (r = sd_bus_message_append(request, "s", DAEMON_NAME)) < 0 ||
        (r = call(connection, request, &reply)) < 0)
        return r;
    if (!is_from(reply, BROKER_NAME) || sd_bus_message_read(reply, "s", &owner) <= 0)
        return -EBADMSG;
    snprintf(connection->daemon, sizeof connection->daemon, "%s", owner);
    return 0;
}

int connection_open(struct connection *connection, const char *address, uint64_t timeout_usec)
{
    /* An administrator who allows a long wait has a slow machine. */
    const uint64_t wake_usec = MAX(WAKE_TIMEOUT_USEC, timeout_usec / 20);
    int r;

    connection->opened_usec = now_usec();
    connection->deadline_usec = connection->opened_usec + wake_usec;
    if ((r = connect_to(address, wake_usec, &connection->bus)) < 0 ||
        (r = wake_daemon(connection)) < 0)
        return r;
    return find_daemon(connection);
}

void connection_close(struct connection *connection)
{
    /* Without a flush, which could block. */
    connection->bus = sd_bus_close_unref(connection->bus);
}
