"""The administrator's choices (docs/configuration.md). A mistake is an error, never a default."""

import os
import reprlib
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path

from shadeface.errors import ShadefaceError
from shadeface.uses import Use

SYSTEM_FILE = Path("/etc/shadeface.toml")
MAX_BYTES = 1 << 16
_MOST = {"patience": 50, "stretch": 8}
INFRARED_ONLY_WARNING = (
    "Infrared alone cannot tell a live face from a picture: a good print of the face may pass."
)


@dataclass(frozen=True)
class Configuration:
    """Each field is a key of the file."""

    uses: tuple[str, ...] = tuple(Use)
    extra_services: tuple[str, ...] = ()
    extra_lock_screens: tuple[str, ...] = ()
    virtual_keyboards: tuple[str, ...] = ()
    virtual_cameras: tuple[str, ...] = ()
    infrared_only_users: tuple[str, ...] = ()
    patience: int = 1
    stretch: int = 1


class ConfigurationError(ShadefaceError):
    def __init__(self, path: Path, mistake: str) -> None:
        super().__init__(f"{str(path)!r}: {mistake}")


def read_configuration(path: Path = SYSTEM_FILE) -> Configuration:
    try:
        with path.open("rb") as file:
            for status in (os.fstat(file.fileno()), path.resolve().parent.stat()):
                if status.st_uid not in (0, os.geteuid()) or status.st_mode & 0o022:
                    raise ConfigurationError(
                        path, "only root may be able to write it or its folder"
                    )
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConfigurationError(path, f"is larger than {MAX_BYTES} bytes")
        table = tomllib.loads(content.decode("utf-8-sig"))
    except FileNotFoundError:
        return Configuration()
    except OSError as error:
        raise ConfigurationError(path, f"cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ConfigurationError(path, f"is not valid TOML: {error}") from error

    for key, value in table.items():
        if mistake := _mistake(key, value):
            raise ConfigurationError(path, mistake)
        if isinstance(value, list):
            table[key] = tuple(value)
    return Configuration(**table)


def _mistake(key: str, value: object) -> str:
    keys = [field.name for field in fields(Configuration)]
    if key not in keys:
        return f"the key {reprlib.repr(key)} is not known, only {', '.join(keys)}"
    if key in _MOST:
        fits = type(value) is int and 1 <= value <= _MOST[key]
        wanted = f"a whole number from 1 to {_MOST[key]}"
    elif key == "uses":
        fits = isinstance(value, list) and all(name in tuple(Use) for name in value)
        wanted = f"a list of names out of {', '.join(Use)}"
    else:
        fits = isinstance(value, list) and all(isinstance(name, str) and name for name in value)
        wanted = "a list of names in quotes"
    return "" if fits else f"{key} must be {wanted}, not {reprlib.repr(value)}"
