#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* After a stray key, the program's own prompt takes over, and with it the program's time-out. */
#define IDLE_MILLISECONDS 60000

struct terminal terminal_open(void)
{
    struct terminal terminal = {.fd = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC)};

    if (terminal.fd >= 0 && tcgetpgrp(terminal.fd) != getpgrp()) {
        close(terminal.fd);
        terminal.fd = -1;
    }
    return terminal;
}

int terminal_hush(struct terminal *terminal)
{
    if (terminal->fd >= 0 && !terminal->hushed && tcgetattr(terminal->fd, &terminal->saved) == 0) {
        struct termios quiet = terminal->saved;

        /* Without ISIG, Ctrl+C cannot kill the caller while the echo is off. */
        quiet.c_lflag &= ~(tcflag_t)(ECHO | ICANON | ISIG);
        quiet.c_cc[VMIN] = 1;
        quiet.c_cc[VTIME] = 0;
        terminal->hushed = tcsetattr(terminal->fd, TCSANOW, &quiet) == 0;
    }
    return terminal->hushed ? terminal->fd : -1;
}

bool terminal_has_input(const struct terminal *terminal, int milliseconds)
{
    struct pollfd input = {.fd = terminal->fd, .events = POLLIN};
    int ready = 0;

    while (terminal->hushed && (ready = poll(&input, 1, milliseconds)) < 0 && errno == EINTR)
        continue;
    return ready > 0;
}

static bool is_key(const struct terminal *terminal, char key, int role)
{
    return key != _POSIX_VDISABLE && (cc_t)key == terminal->saved.c_cc[role];
}

static int signal_of(const struct terminal *terminal, char key)
{
    if (is_key(terminal, key, VINTR))
        return SIGINT;
    if (is_key(terminal, key, VQUIT))
        return SIGQUIT;
    return is_key(terminal, key, VSUSP) ? SIGTSTP : 0;
}

/* The line's new length, after the editing that the terminal itself would have done. */
static size_t edit(const struct terminal *terminal, char key, char *line, size_t length, size_t size)
{
    if (is_key(terminal, key, VKILL))
        return 0;
    if (is_key(terminal, key, VWERASE)) {
        while (length > 0 && line[length - 1] == ' ')
            length--;
        while (length > 0 && line[length - 1] != ' ')
            length--;
    } else if (is_key(terminal, key, VERASE)) {
        while (length > 0 && (line[--length] & 0xC0) == 0x80)
            continue; /* the rest of a UTF-8 character */
    } else if (length + 1 < size) {
        line[length++] = key;
    }
    return length;
}

/* One byte at a time, so that what follows the line stays for the shell. */
static bool read_key(const struct terminal *terminal, char *key)
{
    return terminal_has_input(terminal, IDLE_MILLISECONDS) && read(terminal->fd, key, 1) == 1;
}

bool terminal_read_password(struct terminal *terminal, char *line, size_t size)
{
    bool prompted = false, entered = false;
    size_t length = 0;
    char key;

    while (read_key(terminal, &key) && !(terminal->signal = signal_of(terminal, key))) {
        if ((entered = key == '\n' || key == '\r' || is_key(terminal, key, VEOF)))
            break;
        if (!prompted)
            dprintf(terminal->fd, "Password: ");
        prompted = true;
        length = edit(terminal, key, line, length, size);
    }
    if (prompted)
        dprintf(terminal->fd, "\n");
    line[length] = '\0';
    return entered && length > 0;
}

/* sudo blocks Ctrl+C here. It would still prompt, and then drop the command after the password. */
static bool is_blocked(int signal)
{
    sigset_t blocked;

    return sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, signal) == 1;
}

void terminal_close(struct terminal *terminal)
{
    if (terminal->hushed)
        tcsetattr(terminal->fd, TCSANOW, &terminal->saved);
    if (terminal->fd >= 0)
        close(terminal->fd);
    if (terminal->signal && !is_blocked(terminal->signal))
        kill(0, terminal->signal);
}
