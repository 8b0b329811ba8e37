"""Where CI is set, a test that lacks something fails."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest
def test_on_other_peoples_files(shared_data): pass
def test_with_a_library(): pytest.importorskip("not_installed")
@pytest.mark.skipif(False, reason="for another system")
def test_for_this_system(shared_data): pass
@pytest.mark.skipif(True, reason="for another system")
def test_for_another_system(): pass
"""


@pytest.mark.parametrize(
    ("ci", "summary"), [("", "4 skipped"), ("true", "1 failed, 1 skipped, 2 e")]
)
def test_only_a_test_for_another_system_is_skipped_in_ci(tmp_path, ci, summary):
    folder = tmp_path / "checkout" / "tests"
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("conftest.py"), folder)
    (folder / "test_lacking.py").write_text(TESTS)
    own = {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    own["PYTHONPATH"] = str(Path(__file__).parents[1])
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=folder, env=os.environ | own, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith(summary), done.stdout
