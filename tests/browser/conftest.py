import os

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from benchmarks.server import Server, launch_browser
from expansion import formats, resources
from expansion.encoding.download import fetch_encoder
from expansion.languages import settings_of
from expansion.precompile import precompile

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            launched = launch_browser(playwright)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium: install it, or run `playwright install chromium`")
        yield launched


@pytest.fixture(scope="package")
def server(tmp_path_factory, framenet):
    resources.fetch(resources.pipeline("en_core_web_md"))
    fetch_encoder(settings_of("en").encoder, settings_of("en").layers)
    precompile()  # now, so that no test waits for it
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture(scope="package")
def login(browser, server):
    page = browser.new_page()
    server.sign_up(page)
    return page.context.storage_state()


class Person:
    """What somebody does in the app, in the words on its pages."""

    def __init__(self, page, server, folder):
        self.page, self.server, self.folder = page, server, folder

    def go(self, name):
        self.page.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()
        self.page.wait_for_load_state()

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def new_project(self, *frames):
        page = self.page
        page.goto(self.server.url)
        page.get_by_role("link", name="New project").click()
        page.get_by_label("Name", exact=True).fill("Market")
        page.get_by_label("Chosen frames" if frames else "Empty:").check()
        for frame in frames:
            page.get_by_label("Filter frames").fill(frame)
            page.get_by_label(frame, exact=True).check()
        self.press("Create project")

    def paste(self, text):
        self.go("Texts")
        self.page.get_by_label("Text", exact=True).fill(text)
        self.press("Add text")
        expect(self.page.get_by_text("Imported Pasted text")).to_be_visible()

    def upload(self, path):
        self.go("Texts")
        self.page.get_by_label("Files").set_input_files(path)
        self.press("Upload")
        expect(self.page.get_by_text(f"Imported {path.name}")).to_be_visible()

    def expand(self, *sentences):
        """A new project with these sentences, open on its first card."""
        formats.write(sentences, self.folder / "text.jsonl", format="jsonl")
        self.new_project()
        self.upload(self.folder / "text.jsonl")
        self.go("Review")
        self.press("Expand seeds")
        # The first card comes alone. The count arrives with the cards behind it.
        expect(self.page.locator("#remaining")).to_contain_text("to go")

    def word(self, text, within=".editor"):
        return self.page.locator(f"{within} .word").get_by_text(text, exact=True).first

    def drag(self, first, last):
        self.word(first).hover()
        self.page.mouse.down()
        self.word(last).hover()
        self.page.mouse.up()

    def wait_until_saved(self):
        expect(self.page.locator("#save-state")).to_have_text("All saved")

    def export(self, title="JSON Lines", name="export.jsonl"):
        self.wait_until_saved()
        self.go("Export")
        with self.page.expect_download() as download:
            self.press(f"Download {title}")
        download.value.save_as(self.folder / name)
        return self.folder / name

    def exported(self):
        return formats.read(self.export()).sentences


@pytest.fixture
def person(browser, server, login, tmp_path):
    context = browser.new_context(storage_state=login, viewport={"width": 1280, "height": 800})
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
    yield Person(context.new_page(), server, tmp_path)
    context.close()
    assert errors == []
