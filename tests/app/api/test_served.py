"""The docs' script and the browsable docs, against a real server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from expansion import formats
from tests.browser import conftest as in_browser
from tests.rigs.server import Server
from tests.writing import labelled_sale, roles_of, sale

DOCS = Path(__file__).parents[3] / "docs" / "api.md"


# For this test alone: while Playwright runs, Django refuses to use the database.
browser = pytest.fixture(in_browser.browser.__wrapped__)


def test_a_token_from_the_page_runs_the_docs_script(browser, tmp_path):
    [script] = re.findall(r"```python\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "expand.py").write_text(script, encoding="utf-8")
    formats.write([labelled_sale("Mia", "bike")], tmp_path / "seeds.jsonl", format="jsonl")
    formats.write([sale("Tom", "car")], tmp_path / "text.jsonl", format="jsonl")
    page, errors = browser.new_page(), []
    with Server(tmp_path / "home") as server:
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console", lambda line: "Content Security" in line.text and errors.append(line.text)
        )
        page.on("request", lambda asked: server.url in asked.url or errors.append(asked.url))
        server.sign_up(page)
        page.get_by_role("link", name="API", exact=True).click()
        page.get_by_label("Name of a new token").fill("script")
        page.get_by_role("button", name="Make a token").click()
        token = page.get_by_label("It will not be shown again").input_value()

        subprocess.run(
            [sys.executable, "expand.py", "und", "seeds.jsonl", "text.jsonl"],
            cwd=tmp_path,
            env=os.environ | {"FRAMELOOM_URL": server.url, "FRAMELOOM_TOKEN": token},
            check=True,
            timeout=300,
        )
        page.get_by_role("link", name="Browse the API").click()
        page.get_by_role("link", name="projects", exact=True).click()

        page.get_by_text("Create a project", exact=True).click()
        page.locator("textarea").fill('{"name": "From the docs"}')
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"rank": "manager"')
        page.close()
    assert errors == []
    seed, found = formats.read(tmp_path / "corpus.jsonl").sentences
    assert (seed.frames[0].status, found.frames[0].status) == ("approved", "proposed")
    assert roles_of(found, found.frames[0]) == {"Seller": "Tom", "Goods": "the car"}
