import shutil
import subprocess
import time
from urllib.parse import urlencode

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from expansion import formats, resources
from expansion.encoding.download import fetch_encoder
from expansion.languages import settings_of
from expansion.precompile import precompile
from tests.rigs.databases import execute, server_url
from tests.rigs.server import Server, launch_browser

expect.set_options(timeout=60_000)

# Training after every save would take half of the tests' time. Expanding still trains.
_IS_SPARED = """
NEW.kind = 'train' AND (SELECT name FROM projects_project WHERE id = NEW.project_id) = 'Quiet'
"""
_SPARE_IN_SQLITE = f"""
CREATE TRIGGER no_retraining AFTER INSERT ON jobs_job WHEN {_IS_SPARED}
BEGIN UPDATE jobs_job SET state = 'cancelled' WHERE id = NEW.id; END
"""
_SPARE_IN_POSTGRESQL = f"""
CREATE FUNCTION spare() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN IF {_IS_SPARED} THEN NEW.state = 'cancelled'; END IF; RETURN NEW; END $$;
CREATE TRIGGER no_retraining BEFORE INSERT ON jobs_job FOR EACH ROW EXECUTE FUNCTION spare()
"""
_COUNT_ACTIONS = """
window.actions = 0;
addEventListener("keydown", ({ key }) => key === "Shift" || actions++, true);
addEventListener("mousedown", () => actions++, true);
"""


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            launched = launch_browser(playwright)
        except Error:
            pytest.skip("no Chromium: install it, or run `playwright install chromium`")
        yield launched


@pytest.fixture(scope="package")
def server(tmp_path_factory, framenet):
    resources.fetch(resources.pipeline("en_core_web_md"))
    fetch_encoder(settings_of("en").encoder, settings_of("en").layers)
    precompile()  # now, so that no test waits for it
    with Server(tmp_path_factory.mktemp("home")) as running:
        execute(running.home, _SPARE_IN_POSTGRESQL if server_url() else _SPARE_IN_SQLITE)
        yield running


@pytest.fixture(scope="package")
def login(browser, server):
    page = browser.new_page()
    server.sign_up(page)
    return page.context.storage_state()


@pytest.fixture(scope="package")
def axe():
    folder = resources.cache_folder() / "axe-core"
    script = folder / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        if not (npm := shutil.which("npm")):
            pytest.skip("no npm to fetch axe-core with")
        subprocess.run([npm, "install", "--no-audit", "--prefix", folder, "axe-core@4"], check=True)
    return script.read_text()


class Person:
    """What somebody does in the app, in the words on its pages."""

    def __init__(self, page, server, folder):
        self.page, self.server, self.folder = page, server, folder

    @property
    def token(self):
        return next(c["value"] for c in self.page.context.cookies() if "csrf" in c["name"])

    def go(self, name):
        self.page.get_by_role("navigation", name="Project").get_by_role(
            "link", name=name, exact=True
        ).click()
        self.page.wait_for_load_state()

    def press(self, name):
        self.page.get_by_role("button", name=name).click()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def new_project(self, *frames, name="Quiet"):
        page = self.page
        page.goto(self.server.url)
        page.get_by_role("link", name="New project").click()
        page.get_by_label("Name", exact=True).fill(name)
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
        self.page.get_by_role("button", name="Import", exact=True).click()
        expect(self.page.get_by_text(f"Imported {path.name}")).to_be_visible()

    def load(self, *sentences, frames=()):
        """A new project, the quick way. With parses for all sentences, it needs no encoder."""
        path, request = self.folder / "text.jsonl", self.page.request
        formats.write(sentences, path, format="jsonl")
        fields = [("name", "Quiet"), ("language", "other"), ("csrfmiddlewaretoken", self.token)]
        fields += [("language_code", "und" if all(s.tokens for s in sentences) else "en")]
        fields += [("lexicon", "chosen" if frames else "empty"), *(("frames", f) for f in frames)]
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        url = request.post(
            f"{self.server.url}/projects/new/", data=urlencode(fields), headers=form
        ).url
        file = {"name": path.name, "mimeType": "text/plain", "buffer": path.read_bytes()}
        request.post(f"{url}texts/", multipart={"csrfmiddlewaretoken": self.token, "files": file})
        self._wait_for_jobs(url)
        request.post(f"{url}imports/", form={"csrfmiddlewaretoken": self.token})
        self._wait_for_jobs(url)
        self.page.goto(f"{url}texts/")
        expect(self.page.get_by_text(f"Imported {path.name}")).to_be_visible()

    def _wait_for_jobs(self, url):
        while "data-busy" in self.page.request.get(f"{url}jobs/").text():
            time.sleep(0.05)

    def review(self):
        self.go("Review")
        # The first card comes alone. The count arrives with the cards behind it.
        expect(self.page.locator("#remaining")).to_contain_text("to go")

    def expand(self, *sentences):
        """A new project with these sentences, open on its first card."""
        self.load(*sentences)
        self.go("Review")
        self.press("Expand seeds")
        expect(self.page.locator("#remaining")).to_contain_text("to go")

    def open(self, word, number=0):
        """On a page of sentences."""
        self.page.locator("#sentences .word").get_by_text(word, exact=True).nth(number).click()
        expect(self.page.locator(".role-row, .frame-choices").first).to_be_attached()

    def word(self, text, within=".editor"):
        return self.page.locator(f"{within} .word").get_by_text(text, exact=True).first

    def drag(self, first, last):
        self.word(first).hover()
        self.page.mouse.down()
        self.word(last).hover()
        self.page.mouse.up()

    def actions(self):
        """The keys and clicks since the page was loaded."""
        return self.page.evaluate("actions")

    def wait_until_saved(self):
        expect(self.page.locator("#save-state")).to_have_text("All saved")

    def export(self, title="JSON Lines", name="export.jsonl", alone=True):
        self.wait_until_saved()
        self.go("Export")
        self.page.get_by_role("radio", name=title).check()
        self.page.get_by_label("The file alone").set_checked(alone)
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Download", exact=True).click()
        download.value.save_as(self.folder / name)
        return self.folder / name

    def exported(self):
        self.wait_until_saved()
        url = self.server.url + self.page.locator("body").get_attribute("data-project-url")
        answer = self.page.request.post(
            f"{url}export/",
            form={"format": "jsonl", "status": "approved", "alone": "on"}
            | {"csrfmiddlewaretoken": self.token},
        )
        (self.folder / "export.jsonl").write_bytes(answer.body())
        return formats.read(self.folder / "export.jsonl").sentences


@pytest.fixture
def person(browser, server, login, tmp_path):
    context = browser.new_context(storage_state=login, viewport={"width": 1280, "height": 720})
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Content Security" in line.text and errors.append(line.text))
    context.on(
        "request", lambda asked: asked.url.startswith(server.url) or errors.append(asked.url)
    )
    context.add_init_script(_COUNT_ACTIONS)
    yield Person(context.new_page(), server, tmp_path)
    context.close()
    assert errors == []
