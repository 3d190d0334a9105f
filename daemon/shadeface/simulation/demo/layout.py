"""Where the demo's processes find each other: all in one private folder."""

from pathlib import Path
from urllib.parse import quote

from shadeface.store.key import plain_key
from shadeface.store.looks import Store


class Layout:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.attempts = folder / "attempts"
        self.bus_socket = folder / "bus"
        self.bus_address = f"unix:path={quote(str(self.bus_socket))}"
        self.camera_socket = folder / "camera"
        self.camera_state = folder / "cameras"
        self.framebuffer = folder / "Xvfb_screen0"  # Xvfb chooses the name
        self.key = folder / "key"
        self.looks = folder / "looks"
        self.pam = folder / "pam.d"
        self.tape = folder / "tape"

    def store(self) -> Store:
        return Store(self.looks, plain_key(self.key))
