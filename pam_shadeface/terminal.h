/* The caller's terminal, so that typing ends the wait for a face and is neither echoed nor lost.
 * The next module cannot be left to read it: many prompts discard what was typed before them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

struct terminal {
    int fd; /* negative when the caller is not in the foreground of a terminal */
    bool hushed;
    struct termios saved;
    int signal; /* that of Ctrl+C or its like, if one was typed */
};

struct terminal terminal_open(void);

/* Stops the echo. Returns a descriptor that is readable from the first key on, or -1. */
int terminal_hush(struct terminal *terminal);

/* Whether anything has been typed since the hush, or is within the time given. */
bool terminal_has_input(const struct terminal *terminal, int milliseconds);

/* Reads up to Enter. Returns false if the line is empty or was interrupted. */
bool terminal_read_password(struct terminal *terminal, char *line, size_t size);

/* Restores the terminal, then sends the signal that it would have sent, unless that is blocked. */
void terminal_close(struct terminal *terminal);
