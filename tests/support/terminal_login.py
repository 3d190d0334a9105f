"""Authenticates at its terminal as `login` does: libpam's prompt discards what was typed ahead.

Arguments: a PAM folder, a service, and PAM's flags. It then echoes one more line of input.
"""

import ctypes
import fcntl
import os
import signal
import sys
import termios

signal.signal(signal.SIGINT, signal.SIG_DFL)
fcntl.ioctl(1, termios.TIOCSCTTY)
folder, service, flags = map(os.fsencode, sys.argv[1:])
libpam, misc = ctypes.CDLL("libpam.so.0"), ctypes.CDLL("libpam_misc.so.0")
conversation = (ctypes.c_void_p * 2)(ctypes.cast(misc.misc_conv, ctypes.c_void_p), None)
handle = ctypes.c_void_p()
libpam.pam_start_confdir(service, b"alice", conversation, folder, ctypes.byref(handle))
print("refused" if libpam.pam_authenticate(handle, int(flags)) else "admitted", flush=True)
print(f"next line: {input()}.")
