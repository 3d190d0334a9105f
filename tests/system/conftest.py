import subprocess

import pytest

from tests.support.project import ROOT


@pytest.fixture(scope="session")
def package():
    """What `make deb` builds from the checkout."""
    subprocess.run(["make", "deb"], cwd=ROOT, check=True)
    (built,) = (ROOT / "dist").glob("shadeface_*.deb")
    return built
