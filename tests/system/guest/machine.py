"""A QEMU guest with Debian's kernel, systemd and logind. Nothing written in it is kept."""

import fcntl
import hashlib
import json
import os
import platform
import socket
import subprocess
import sysconfig
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from tests.support.project import ROOT

HERE = Path(__file__).parent
HOST_PACKAGES = ["qemu-system-x86", "seabios", "mmdebstrap", "mount", "e2fsprogs"]
CHECKOUT, PACKAGES = "/mnt/checkout", "/mnt/packages"
# The guest's Debian is the host's release, so its Python can load the host's wheels.
PYTHON = f"env PYTHONPATH={CHECKOUT}/daemon:{CHECKOUT}:{PACKAGES} python3"
_BOOT_SECONDS = 600
_KEY_NAMES = {" ": "spc", "\n": "ret", "-": "minus", "/": "slash", ".": "dot", "=": "equal"}
_KEY_NAMES |= {";": "semicolon", "$": "shift-4", "?": "shift-slash", "_": "shift-minus"}


class Result(NamedTuple):
    status: int
    output: str  # standard output and error together


def cached_image():
    """Built again whenever its recipe or the host's release changes."""
    recipe = hashlib.sha256(platform.freedesktop_os_release()["VERSION_CODENAME"].encode())
    for path in [HERE / "build-image", *sorted((HERE / "files").rglob("*"))]:
        if path.is_file():
            recipe.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "shadeface")
    image = cache / f"guest-{recipe.hexdigest()[:12]}"
    subprocess.run([ROOT / "scripts/install-packages", *HOST_PACKAGES], check=True)
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "guest.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            subprocess.run([HERE / "build-image", image], check=True)
    return image


class Guest:
    def __init__(self, folder):
        self.folder = folder

    def attempt(self, command, seconds=300):
        """Runs a shell command as root. What it starts with `setsid ... &` stays running."""
        request = {"id": uuid.uuid4().hex, "command": command, "seconds": seconds}
        with self._connect("commands", seconds + _BOOT_SECONDS) as stream:
            _send(stream, request)
            for line in stream:
                if request["id"].encode() in line:
                    reply = json.loads(line)
                    return Result(reply["status"], reply["output"])
        raise AssertionError(f"the guest has gone:\n{self.console()}")

    def run(self, command, seconds=300):
        """The output of a command that must succeed."""
        status, output = self.attempt(command, seconds)
        assert status == 0, f"{command!r} ended with {status}:\n{output}"
        return output

    def wait_until(self, command, seconds=120):
        self.run(f"until {command}; do sleep 0.5; done", seconds)

    def sendkey(self, keys):
        """One press on the PS/2 keyboard, in QEMU's names: "ret", "ctrl-alt-f2"."""
        self._monitor("send-key", keys=[{"type": "qcode", "data": k} for k in keys.split("-")])

    def type(self, text):
        for letter in text:
            shift = "shift-" if letter.isupper() else ""
            self.sendkey(shift + _KEY_NAMES.get(letter, letter.lower()))

    def screendump(self):
        """What the VGA display shows, as a Pillow image."""
        path = self.folder / "screen.ppm"
        self._monitor("screendump", filename=str(path))
        with Image.open(path) as image:
            return image.convert("RGB")

    def console(self):
        return (self.folder / "console").read_text(errors="replace")[-4000:]

    def _monitor(self, command, **arguments):
        with self._connect("monitor", 60) as stream:
            for name, values in [("qmp_capabilities", {}), (command, arguments)]:
                _send(stream, {"execute": name, "arguments": values})
                reply = next(r for r in map(json.loads, stream) if {"return", "error"} & set(r))
                assert "return" in reply, reply

    @contextmanager
    def _connect(self, name, seconds):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.folder / name))
            connection.settimeout(seconds)
            with connection.makefile("rwb") as stream:
                yield stream


def _send(stream, message):
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def boot(children, folder, *qemu_arguments):
    """The checkout is at CHECKOUT and the host's Python packages at PACKAGES, both read-only."""
    image = cached_image()
    shares = {CHECKOUT: ROOT, PACKAGES: sysconfig.get_path("platlib")}
    command = [
        # /dev/kvm may exist and hang. NumPy dies on the default CPU, and on QEMU 7.2's AVX2,
        # which misreads a gather indexed by ymm4.
        *["qemu-system-x86_64", "-accel", "tcg", "-cpu", "max,avx2=off", "-M", "q35", "-m", "1536"],
        *["-nic", "none", "-vga", "std", "-display", "none", "-no-reboot"],
        *["-kernel", image / "vmlinuz", "-initrd", image / "initrd.img"],
        *["-append", "root=/dev/vda rw console=ttyS0 quiet mitigations=off no_timer_check"],
        *["-drive", f"file={image}/disk.img,format=raw,if=virtio,snapshot=on"],
        *["-serial", f"file:{folder}/console", "-device", "virtio-serial"],
        *["-chardev", f"socket,id=commands,path={folder}/commands,server=on,wait=off"],
        *["-device", "virtserialport,chardev=commands,name=commands"],
        *["-qmp", f"unix:{folder}/monitor,server=on,wait=off"],
        *qemu_arguments,
    ]
    for place, path in shares.items():
        share = f"path={path},mount_tag={Path(place).name},security_model=none,readonly=on"
        command += ["-virtfs", f"local,{share},multidevs=remap"]
    children.start("guest", command).wait_until((folder / "monitor").exists)

    guest = Guest(folder)
    for place in shares:
        options = "ro,trans=virtio,msize=524288,cache=loose"
        guest.run(f"mount --mkdir -t 9p -o {options} {Path(place).name} {place}")
    version = guest.run("python3 -c 'import sysconfig; print(sysconfig.get_python_version())'")
    assert version.strip() == sysconfig.get_python_version(), "use Debian's version of Python"
    return guest
