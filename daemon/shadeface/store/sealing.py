"""shadeface-key.service: makes the store's key once, and unseals it whenever the daemon starts.

The daemon's unit could unseal it with LoadCredentialEncrypted=. But it would then not start at all
once the key is lost, and every prompt would wait for it.
"""

import argparse
import base64
import secrets
import subprocess
import sys
from pathlib import Path

from shadeface.errors import ShadefaceError
from shadeface.files import write_atomically
from shadeface.store.cipher import KEY_BYTES

SEALED_KEY = Path("/var/lib/shadeface/key.cred")
_UNSEALED_KEY = Path("/run/shadeface-key/key")
_TPM = Path("/dev/tpmrm0")
# None, so that an update cannot lose the key. But systemd 252 cannot unseal without one: PCR 22
# measures neither firmware nor boot, and no program can extend it.
_PCR_CHOICES = ("", "22")
_HOST_ALONE = bytes.fromhex("5a1c6a86df9d4096b1d5a65e0862f19a")  # how such a credential begins


class _CredentialError(ShadefaceError):
    """What systemd-creds said."""


def uses_tpm(sealed: Path) -> bool:
    return base64.b64decode(sealed.read_bytes()[:24])[:16] != _HOST_ALONE


def provide(sealed: Path, unsealed: Path) -> None:
    unsealed.unlink(missing_ok=True)
    if not (sealed.exists() or sealed.is_symlink()):
        write_atomically(sealed, _new_sealed_key(), mode=0o600, replace=False)
        print(f"made a new key, sealed {'with' if uses_tpm(sealed) else 'without'} a TPM")
    try:
        key = _credentials("decrypt", sealed.read_bytes())
    except _CredentialError as error:
        raise ShadefaceError(
            f"cannot unseal {str(sealed)!r}, so only passwords will work: {error} "
            "(If the TPM is switched off, switch it on. If it was cleared or replaced, move that "
            "file away, restart shadeface.service, run `shadeface remove --all` and enrol again.)"
        ) from error
    write_atomically(unsealed, key, mode=0o600)


def _new_sealed_key() -> bytes:
    key = secrets.token_bytes(KEY_BYTES)
    for pcrs in _PCR_CHOICES if _TPM.exists() else ():
        try:
            # Not "auto", which binds to signed PCRs where it finds their public key.
            sealed = _credentials("encrypt", key, "--with-key=host+tpm2", f"--tpm2-pcrs={pcrs}")
            _credentials("decrypt", sealed)
        except _CredentialError as error:
            print(f"cannot seal with the TPM and PCRs [{pcrs}]: {error}", file=sys.stderr)
        else:
            return sealed
    return _credentials("encrypt", key, "--with-key=host")


def _credentials(verb: str, content: bytes, *options: str) -> bytes:
    command = ["systemd-creds", "--name=shadeface.key", "--newline=no", *options, verb, "-", "-"]
    result = subprocess.run(command, input=content, capture_output=True, check=False)
    if result.returncode:
        lines = result.stderr.decode(errors="replace").splitlines()
        raise _CredentialError(lines[-1] if lines else "systemd-creds failed")
    return result.stdout


def main() -> int:
    parser = argparse.ArgumentParser(prog="shadeface-key", description="Run by systemd.")
    parser.add_argument("--sealed", type=Path, default=SEALED_KEY, metavar="FILE")
    parser.add_argument("--unsealed", type=Path, default=_UNSEALED_KEY, metavar="FILE")
    args = parser.parse_args()
    try:
        provide(args.sealed, args.unsealed)
    except (OSError, ShadefaceError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
