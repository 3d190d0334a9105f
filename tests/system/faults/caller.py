"""Authenticates through libpam, and prints each message at once, then "admitted" or "refused".

Arguments: a PAM folder, the service, the user, the password, and the uid to run as.
"""

import ctypes
import os
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_void_p

PAM_PROMPT_ECHO_OFF = 1
folder, service, user, password, uid = map(os.fsencode, sys.argv[1:])
libc, libpam = ctypes.CDLL(None), ctypes.CDLL("libpam.so.0")
libc.calloc.restype = libc.strdup.restype = c_void_p


class Message(ctypes.Structure):
    _fields_ = (("style", c_int), ("text", c_char_p))


@ctypes.CFUNCTYPE(c_int, c_int, POINTER(POINTER(Message)), POINTER(c_void_p), c_void_p)
def converse(_count, messages, responses, _data):
    print(messages[0][0].text.decode(), flush=True)
    responses[0] = libc.calloc(2, ctypes.sizeof(c_void_p))
    if messages[0][0].style == PAM_PROMPT_ECHO_OFF:
        c_void_p.from_address(responses[0]).value = libc.strdup(password)
    return 0


conversation, handle = (c_void_p * 2)(ctypes.cast(converse, c_void_p), None), c_void_p()
libpam.pam_start_confdir(service, user, conversation, folder, byref(handle))
os.setuid(int(uid))
print("refused" if libpam.pam_authenticate(handle, 0) else "admitted")
