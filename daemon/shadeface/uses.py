"""What a face can be used for, and the PAM services of each use."""

from enum import StrEnum


class Use(StrEnum):
    LOCK_SCREEN = "lock-screen"
    LOG_IN = "log-in"
    SUDO = "sudo"
    POLKIT = "polkit"


# GDM has one service for two uses. Debian's xsecurelock calls itself common-auth.
SERVICES = {
    Use.LOCK_SCREEN: (
        *("i3lock", "xsecurelock", "common-auth", "xscreensaver"),
        *("cinnamon-screensaver", "mate-screensaver", "xfce4-screensaver"),
        *("swaylock", "hyprlock", "gtklock", "waylock", "cosmic-greeter"),
        *("kde", "kde-fingerprint", "gdm-password"),
    ),
    Use.LOG_IN: ("login", "gdm-password", "sddm", "lightdm"),
    Use.SUDO: ("sudo", "sudo-i"),
    Use.POLKIT: ("polkit-1",),
}
