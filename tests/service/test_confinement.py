"""What can be seen without a guest. tests/system/guest/test_storage.py tries the real sandbox."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from shadeface.service.supervisor import Worker, worker_command
from shadeface.worker.wire import Packet
from tests.support.project import NOBODY, ROOT, needs_root


@pytest.mark.parametrize("name", ["shadeface.service", "shadeface-key.service"])
def test_systemd_rates_the_unit_well(name, tmp_path):
    subprocess.run([ROOT / "scripts/install-packages", "systemd"], check=True)
    text = (ROOT / f"packaging/systemd/{name}.in").read_text()
    (tmp_path / name).write_text(text.replace("@LIBDIR@", "/usr/lib/shadeface"))
    command = ["systemd-analyze", "security", "--offline=true", tmp_path / name]
    report = subprocess.check_output(command, text=True)
    assert float(re.search(r"Overall exposure level for .*: ([\d.]+)", report)[1]) <= 2.5


@needs_root
async def test_the_real_worker_has_given_up_root_before_it_reads_anything():
    worker = await Worker.start(worker_command("shadeface.worker.main", NOBODY.name, None))
    try:
        await worker.ask(Packet({"job": "score-infrared", "sizes": []}), 50)
        process = Path(f"/proc/{worker._process.pid}")
        lines = (process / "status").read_text().splitlines()
        status = {key: values for key, *values in map(str.split, lines)}
        assert status["Uid:"] == [str(NOBODY.uid)] * 4
        assert "0" not in status["Gid:"] + status["Groups:"]
        assert {int(status[key][0], 16) for key in ("CapPrm:", "CapEff:", "CapAmb:")} == {0}
        assert status["NoNewPrivs:"] == ["1"]
        # The kernel gives these to root only for a process that cannot be dumped or traced.
        assert (process / "mem").stat().st_uid == os.geteuid()
    finally:
        worker.kill()
