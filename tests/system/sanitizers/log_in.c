/* log_in FOLDER SERVICE USER: one authentication on the terminal that is its standard input. */
#include <security/pam_appl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

/* Answers every prompt with an empty password. */
static int converse(int count, const struct pam_message **messages, struct pam_response **responses,
                    void *context)
{
    (void)context;
    *responses = calloc((size_t)count, sizeof **responses);
    for (int n = 0; n < count; n++) {
        printf("%s\n", messages[n]->msg);
        (*responses)[n].resp = strdup("");
    }
    fflush(stdout);
    return PAM_SUCCESS;
}

int main(int argc, char **argv)
{
    const struct pam_conv conversation = {converse, NULL};
    pam_handle_t *pamh;

    if (argc != 4 || ioctl(0, TIOCSCTTY, 0) < 0 ||
        pam_start_confdir(argv[2], argv[3], &conversation, argv[1], &pamh) != PAM_SUCCESS)
        return 2;
    const int code = pam_authenticate(pamh, 0);
    pam_setcred(pamh, PAM_ESTABLISH_CRED);
    pam_end(pamh, code);
    puts(code == PAM_SUCCESS ? "admitted" : "refused");
    return 0;
}
