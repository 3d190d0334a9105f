/* Asks the shadeface daemon whether the user's face is at the screen.
 *
 *   auth [success=end cred_insufficient=die default=ignore] pam_shadeface.so
 *   ... the password, and the end of the stack for anyone who fails it ...
 *   auth [default=ignore] pam_shadeface.so succeeded
 *
 * docs/security.md explains the arguments. The module never returns PAM_IGNORE: a stack in which
 * every module is ignored can admit anyone.
 */
#include <errno.h>
#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "ask_daemon.h"
#include "connection.h"

#ifndef SYSTEM_BUS_ADDRESS
#define SYSTEM_BUS_ADDRESS "unix:path=/run/dbus/system_bus_socket"
#endif

/* Marks on the PAM handle. */
#define AUTHENTICATING "pam_shadeface_authenticating"
#define REPORT_NOTHING "pam_shadeface_report_nothing"
/* The daemon reads a key before it has crossed the compositor and the terminal. */
#define KEY_TRAVEL_MILLISECONDS 60

struct arguments {
    struct question question;
    bool succeeded;
    bool succeeded_at_setcred;
};

static const char *value_of(const char *argument, const char *prefix)
{
    const size_t length = strlen(prefix);

    return strncmp(argument, prefix, length) == 0 ? argument + length : NULL;
}

static bool read_argument(const char *argument, struct arguments *arguments)
{
    const char *value;

    if ((value = value_of(argument, "timeout="))) {
        char *end;
        const unsigned long seconds = strtoul(value, &end, 10);

        arguments->question.timeout_usec = seconds * USEC_PER_SECOND;
        return *end == '\0' && seconds >= 1 && seconds <= MAX_TIMEOUT_SECONDS;
    }
    if ((value = value_of(argument, "bus=")))
        arguments->question.bus_address = value;
    else if (strcmp(argument, "succeeded") == 0)
        arguments->succeeded = true;
    else if (strcmp(argument, "succeeded_at_setcred") == 0)
        arguments->succeeded_at_setcred = true;
    else
        return false;
    return true;
}

static const char *text_item(pam_handle_t *pamh, int type)
{
    const void *item = NULL;

    return pam_get_item(pamh, type, &item) == PAM_SUCCESS && item ? item : "";
}

static bool read_arguments(pam_handle_t *pamh, int argc, const char **argv,
                           struct arguments *arguments)
{
    *arguments = (struct arguments){.question = {.bus_address = SYSTEM_BUS_ADDRESS,
                                                 .service = text_item(pamh, PAM_SERVICE),
                                                 .remote_host = text_item(pamh, PAM_RHOST)}};
    for (int i = 0; i < argc; i++) {
        if (!read_argument(argv[i], arguments)) {
            pam_syslog(pamh, LOG_ERR, "bad argument: %s", argv[i]);
            return false;
        }
    }
    return true;
}

static bool find_user(pam_handle_t *pamh, struct question *question)
{
    return pam_get_user(pamh, &question->user, NULL) == PAM_SUCCESS && question->user;
}

/* These hold a password before PAM starts, or start PAM with no key pressed. An empty Enter asks
 * for the face. Plasma would want a further click had it shown no prompt. Debian's xsecurelock
 * calls itself common-auth. */
static bool takes_password_first(const char *service)
{
    static const char *const services[] = {
        "i3lock", "xsecurelock", "common-auth", "xscreensaver",
        "cinnamon-screensaver", "mate-screensaver", "xfce4-screensaver",
        "swaylock", "hyprlock", "gtklock", "waylock", "kde", "sddm",
    };

    for (size_t i = 0; i < sizeof services / sizeof *services; i++) {
        if (strcmp(service, services[i]) == 0)
            return true;
    }
    return false;
}

static void say(void *pamh, const char *message)
{
    pam_info(pamh, "%s", message);
}

static void mark(pam_handle_t *pamh, const char *name, bool on)
{
    pam_set_data(pamh, name, on ? pamh : NULL, NULL);
}

static bool is_marked(pam_handle_t *pamh, const char *name)
{
    const void *value = NULL;

    return pam_get_data(pamh, name, &value) == PAM_SUCCESS && value;
}

static void log_fault(pam_handle_t *pamh, int r)
{
    if (r < 0 && r != -ECANCELED)
        pam_syslog(pamh, LOG_NOTICE, "no answer from the daemon: %s", strerror(-r));
}

static void ask(pam_handle_t *pamh, const struct question *question,
                const struct listener *listener, struct answer *answer)
{
    const int r = ask_daemon(question, listener, answer);

    log_fault(pamh, r);
    /* A match has cleared the count already, and a hung daemon would hold the password up twice. */
    mark(pamh, REPORT_NOTHING,
         answer->outcome == OUTCOME_ACCEPTED || (r == -ETIMEDOUT && !answer->engaged));
}

static void succeed(pam_handle_t *pamh, const struct question *question)
{
    if (!is_marked(pamh, REPORT_NOTHING))
        log_fault(pamh, report_success(question));
}

static int code_of(const struct answer *answer)
{
    if (answer->outcome == OUTCOME_ACCEPTED)
        return PAM_SUCCESS;
    return answer->outcome == OUTCOME_REFUSED ? PAM_AUTH_ERR : PAM_AUTHINFO_UNAVAIL;
}

static int ask_after_empty_password(pam_handle_t *pamh, const struct question *question, bool silent)
{
    struct terminal none = {.fd = -1};
    const struct listener listener = {&none, true, say, pamh};
    struct answer answer = {0};
    const char *password = NULL;

    /* libpam keeps the password for the next module, which therefore does not prompt again. */
    if (pam_get_authtok(pamh, PAM_AUTHTOK, &password, NULL) != PAM_SUCCESS || !password || *password)
        return PAM_AUTHINFO_UNAVAIL;
    ask(pamh, question, &listener, &answer);
    if (answer.message[0] && !silent)
        say(pamh, answer.message);
    /* Passed on, the empty password would count towards faillock. */
    if (answer.outcome != OUTCOME_ACCEPTED && answer.engaged)
        return PAM_CRED_INSUFFICIENT;
    return code_of(&answer);
}

static void pass_on_typing(pam_handle_t *pamh, struct terminal *terminal)
{
    char password[1024];

    if (terminal_read_password(terminal, password, sizeof password))
        pam_set_item(pamh, PAM_AUTHTOK, password);
    explicit_bzero(password, sizeof password);
}

static int ask_before_password(pam_handle_t *pamh, const struct question *question, bool silent)
{
    CLEANUP(terminal_close) struct terminal terminal = terminal_open();
    /* Under `sudo -S` the password may be waiting in a pipe. Plasma asks for its own alongside. */
    const bool is_patient = (terminal.fd >= 0 && isatty(STDIN_FILENO)) ||
                            strcmp(question->service, "kde-fingerprint") == 0;
    const struct listener listener = {&terminal, is_patient, say, pamh};
    struct answer answer = {0};

    ask(pamh, question, &listener, &answer);
    /* sudo always asks for silence, but its user must hear why the face will not do. */
    if (answer.message[0] && (!silent || terminal.fd >= 0))
        say(pamh, answer.message);
    if (answer.outcome != OUTCOME_ACCEPTED &&
        terminal_has_input(&terminal, answer.cancelled ? KEY_TRAVEL_MILLISECONDS : 0))
        pass_on_typing(pamh, &terminal);
    return code_of(&answer);
}

int pam_sm_authenticate(pam_handle_t *pamh, int flags, int argc, const char **argv)
{
    const bool silent = (unsigned)flags & PAM_SILENT;
    struct arguments arguments;
    struct question *question = &arguments.question;

    if (!read_arguments(pamh, argc, argv, &arguments) || !find_user(pamh, question))
        return PAM_AUTHINFO_UNAVAIL;
    if (arguments.succeeded) {
        succeed(pamh, question);
        return PAM_AUTHINFO_UNAVAIL;
    }
    mark(pamh, AUTHENTICATING, true);
    mark(pamh, REPORT_NOTHING, false); /* a locker may use one handle for every try */
    if (takes_password_first(question->service))
        return ask_after_empty_password(pamh, question, silent);
    return ask_before_password(pamh, question, silent);
}

/* A face brings no credentials, but a failure here would undo a successful log-in. */
int pam_sm_setcred(pam_handle_t *pamh, int flags, int argc, const char **argv)
{
    struct arguments arguments;

    /* sudo comes here also when it has asked for no authentication. */
    if (read_arguments(pamh, argc, argv, &arguments) && arguments.succeeded_at_setcred &&
        !((unsigned)flags & PAM_DELETE_CRED) && is_marked(pamh, AUTHENTICATING) &&
        find_user(pamh, &arguments.question)) {
        mark(pamh, AUTHENTICATING, false);
        succeed(pamh, &arguments.question);
    }
    return PAM_SUCCESS;
}
