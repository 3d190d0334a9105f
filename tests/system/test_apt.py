"""The README's `apt install`, on the barest Debian: the package must name all that it needs."""

import platform
import subprocess
from shlex import quote

from tests.support.project import ROOT, needs_root

INSIDE = """
apt-get install --yes --no-install-recommends /tmp/shadeface.deb
if grep -r pam_shadeface /etc/pam.d; then exit 1; fi
if ldd /usr/lib/*/security/pam_shadeface.so | grep 'not found'; then exit 1; fi
/usr/lib/shadeface/shadeface-daemon --help
/usr/lib/shadeface/venv/bin/python -c '
import shadeface.worker.main, shadeface.overlay.x11, shadeface.overlay.wayland
import shadeface.cli.main
shadeface.cli.main.build_parser()'
apt-get purge --yes shadeface
test -z "$(find /etc /usr /var/lib -name '*shadeface*')"
"""


@needs_root
def test_apt_installs_and_purges_the_package_on_a_bare_system(package):
    subprocess.run([ROOT / "scripts/install-packages", "mmdebstrap"], check=True)
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    query = [
        "apt-get",
        "indextargets",
        "--format=$(REPO_URI)",
        "Label: Debian",
        f"Codename: {suite}",
    ]
    mirror = subprocess.check_output(query, text=True).split()[:1]
    options = [
        *("--variant=apt", "--dpkgopt=force-unsafe-io"),
        f"--customize-hook=upload {quote(str(package))} /tmp/shadeface.deb",
        f'--customize-hook=chroot "$1" sh -exc {quote(INSIDE)}',
    ]
    command = ["mmdebstrap", *options, suite, "/dev/null", *mirror]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, (result.stdout + result.stderr)[-5000:]
