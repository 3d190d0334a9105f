"""The two pretrained models: where they are kept, how they arrive, and that they are genuine."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from shadeface.errors import ModelError
from shadeface.files import write_atomically

HUB = "https://huggingface.co"
SYSTEM_FOLDER = Path("/var/lib/shadeface/models")
_STALL_SECONDS = 30


@dataclass(frozen=True)
class Model:
    file: str
    repository: str
    size: int
    sha256: str


DETECTOR = Model(
    "face_detection_yunet_2023mar_int8bq.onnx",
    "opencv/face_detection_yunet",
    122_489,
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
EMBEDDER = Model(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "opencv/face_recognition_sface",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
MODELS = (DETECTOR, EMBEDDER)


def own_folder() -> Path:
    """Where this user's models go: root's serve the daemon, anyone else's only the demo."""
    if os.geteuid() == 0:
        return SYSTEM_FOLDER
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "shadeface/models")


def installed_folder() -> Path | None:
    """The first usual place that holds both models."""
    for folder in (own_folder(), SYSTEM_FOLDER):
        if all(os.access(folder / model.file, os.R_OK) for model in MODELS):
            return folder
    return None


def read_verified(folder: Path, model: Model) -> bytes:
    """The bytes that were hashed, so that the file cannot change between check and use."""
    return b"".join(_read_file(folder, model))


def verify_all(folder: Path) -> None:
    for model in MODELS:
        deque(_read_file(folder, model), maxlen=0)  # the daemon must not hold 11 MB, even briefly


def _read_file(folder: Path, model: Model) -> Iterator[bytes]:
    path = folder / model.file
    try:
        with path.open("rb") as file:
            yield from _read_genuine(file.read, model, repr(str(path)))
    except OSError as error:
        raise ModelError(
            f"cannot read the model {str(path)!r}: {error.strerror} "
            "(`shadeface models` fetches the models)"
        ) from error


def install(folder: Path, source: Path | None = None, hub: str = HUB) -> None:
    """Copies from `source`, or else downloads, each model that is missing or damaged."""
    for model in MODELS:
        try:
            read_verified(folder, model)
        except ModelError:
            save(folder, model, read_verified(source, model) if source else download(model, hub))


def download(model: Model, hub: str = HUB) -> bytes:
    # Imported here because the daemon uses this module too, and never downloads.
    from http.client import HTTPException
    from urllib.request import urlopen

    from tqdm import tqdm

    url = f"{hub}/{model.repository}/resolve/main/{model.file}"
    try:
        with (
            urlopen(url, timeout=_STALL_SECONDS) as response,
            tqdm.wrapattr(response, "read", total=model.size, desc=model.file) as counted,
        ):
            return b"".join(_read_genuine(counted.read, model, url))
    except (OSError, HTTPException, ValueError) as error:
        raise ModelError(
            f"cannot fetch {url}: {error} (`shadeface models --from DIR` takes a copy instead)"
        ) from error


def save(folder: Path, model: Model, content: bytes) -> None:
    try:
        if not folder.is_dir():
            folder.mkdir(parents=True)
            folder.chmod(0o755)  # whatever the umask: `demo` and `doctor` read root's models
        write_atomically(folder / model.file, content, mode=0o644)
    except OSError as error:
        raise ModelError(f"cannot write to {str(folder)!r}: {error.strerror}") from error


def _read_genuine(read: Callable[[int], bytes], model: Model, origin: str) -> Iterator[bytes]:
    """In pieces, none of which can be trusted until all have come."""
    digest, size = hashlib.sha256(), 0
    while size <= model.size and (piece := read(1 << 16)):
        digest.update(piece)
        size += len(piece)
        yield piece
    if digest.hexdigest() != model.sha256:
        raise ModelError(f"{origin} is damaged or is another model: its SHA-256 is wrong")
