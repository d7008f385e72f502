"""Runs the tests of on_ray.py in a network namespace that has only loopback.

By default Ray looks for a LAN address and asks cloud metadata services where it is, so it is started nowhere else.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from strobe.extras import install_command
from tests.postgres import require_programs

ISOLATED = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def test_shards_on_ray(tmp_path):
    if find_spec("ray") is None:
        pytest.skip("the ray extra is not installed")
    require_programs()
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("does not apply where `unshare -n` or `ip` fails, as Ray runs only in a namespace of its own")
    # With this file in its home, Ray does not ask which cloud it is on.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("cluster_name: tests\nprovider: {type: local}\n")
    root = Path(__file__).parents[2]
    settings = {
        "HOME": str(tmp_path),
        "PYTHONPATH": str(root),
        "RAY_ENABLE_AUTO_CONNECT": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "STROBE_RAY_ISOLATED": "1",
    }
    command = [*ISOLATED, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "tests/shards/on_ray.py"]
    result = subprocess.run(command, cwd=root, env=os.environ | settings, capture_output=True, text=True)
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert "skipped" not in result.stdout.splitlines()[-1]


def test_a_missing_extra_is_one_line_with_the_command():
    program = "import sys; sys.modules['ray'] = None; import strobe.integrations.ray"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert error.splitlines()[-1].endswith(f"needs the ray extra: {install_command('ray')}")
