"""A real `frameloom serve` and a real browser, for measurements and for tests."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Self

from playwright.sync_api import Browser, Page, Playwright

from tests.rigs.databases import environment_for

USERNAME, PASSWORD = "ada", "loom-and-shuttle"


class Server:
    def __init__(self, home: Path, *options: str) -> None:
        self.home, self._options = home, options
        self.port = 0

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        """On the port that it had before, if it has run before."""
        command = [sys.executable, "-m", "annotator", "serve", "--no-browser", *self._options]
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port)],
            env=environment_for(self.home),
            stdout=subprocess.PIPE,
            text=True,
        )
        for line in self.process.stdout or ():
            if found := re.search(r"(http://[\d.]+:(\d+))\S*", line):
                self.link, self.url, self.port = found[0], found[1], int(found[2])
                return
        raise RuntimeError("The server ended without printing its address.")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        if self.process.stdout:
            self.process.stdout.close()

    def sign_up(self, page: Page) -> None:
        page.goto(self.link)
        page.get_by_label("Username").fill(USERNAME)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Repeat it").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.get_by_role("link", name="New project").wait_for()


def launch_browser(playwright: Playwright) -> Browser:
    """The machine's own Chromium if it has one, else Playwright's."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return playwright.chromium.launch(executable_path=next(filter(None, found), None))


def wait_for_jobs(page: Page, title: str = "") -> None:
    """Until no job's title has these words. Several may, and other jobs' stages do not count."""
    page.locator(".job > strong", has_text=title).first.wait_for(state="detached", timeout=600_000)
