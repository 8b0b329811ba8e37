"""Run a function of a module inside an installation, in a process of its own."""

import json
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import django

from annotator import installation
from tests.rigs.databases import environment_for


def run_in_process(module: str, name: str, home: Path, given: object = None) -> Any:
    command = [sys.executable, "-m", module, name]
    output = subprocess.check_output(
        command, input=json.dumps(given), text=True, env=environment_for(home)
    )
    return json.loads(output)


def run_step(functions: dict[str, Any]) -> None:
    warnings.filterwarnings("ignore", "No directory at")
    installation.use_settings()
    django.setup()
    print(json.dumps(functions[f"_{sys.argv[1]}"](json.load(sys.stdin))))
