"""What a person waits for in the app: the demo, cards, saves, pages, exports, a restart."""

import statistics
import tempfile
import urllib.request
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.figures import Figure, seconds
from expansion import formats, resources
from expansion.encoding.download import fetch_encoder
from expansion.formats import read_unit
from expansion.languages import settings_of
from expansion.precompile import precompile
from expansion.sentences import Sentence
from tests.rigs.server import Server, launch_browser, wait_for_jobs

DECISIONS = 100
IMPORTED = 20_000
PAGES = (
    "",
    "lexicon/",
    "texts/",
    "label/",
    "label/?q=sell",
    "texts/2/",
    "search/?role=Goods",
    "seeds/",
    "bulk/",
    "review/",
    "quality/",
    "export/",
)

# Runs in the page: from the key to the painted next card, and to the server's answer.
_DECIDE = """async () => {
  const { src } = document.querySelector("script[src$='save-state.js']");
  const { flush } = await import(new URL("outbox.js", src));
  const started = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
  const since = () => performance.now() - started;
  const painted = new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return Promise.all([painted.then(since), flush().then(since)]);
}"""


def measure() -> dict[str, Figure]:
    for resource in (resources.pipeline("en_core_web_md"), resources.FRAMENET):
        resources.fetch(resource)
    fetch_encoder(settings_of("en").encoder, settings_of("en").layers)
    precompile()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        Server(Path(home)) as server,
        sync_playwright() as playwright,
    ):
        page = launch_browser(playwright).new_page()
        server.sign_up(page)
        page.get_by_role("button", name="Build the demo").click()
        first_card = seconds(lambda: page.locator(".card").wait_for(timeout=300_000))
        figures = {"demo_seconds": Figure(first_card, at_most=60)}
        page.locator("#remaining", has_text="to go").wait_for()
        figures["demo_proposals"] = Figure(
            int(page.locator("#remaining").inner_text().split()[0].replace(",", ""))
        )
        project = page.url.removesuffix("review/")
        figures |= _reviewing(page)
        wait_for_jobs(page)
        figures["suggestion_over_http_ms"] = _suggestions(page, project)
        slowest = max(_median(partial(page.goto, project + path)) for path in PAGES)
        figures["slowest_page_ms"] = Figure(1000 * slowest)
        for format in ("jsonl", "framenet", "salsa"):
            figures[f"export_{format}_seconds"] = Figure(seconds(partial(_export, page, format)))
        figures |= _importing(page, project, Path(home))
        server.kill()
        restart = seconds(server.start) + seconds(lambda: urllib.request.urlopen(server.url).read())
        return figures | {"restart_seconds": Figure(restart, at_most=5)}


def _reviewing(page: Page) -> dict[str, Figure]:
    """Time the review of cards while the labeler retrains, as it does in real use."""
    times = []
    for _ in range(DECISIONS):
        page.wait_for_timeout(150)
        page.locator(".card").wait_for()
        times.append(page.evaluate(_DECIDE))
    figures = {}
    for name, values in zip(("next_card", "save"), zip(*times, strict=True), strict=True):
        figures[f"{name}_median_ms"] = Figure(statistics.median(values))
        bound = 50 if name == "next_card" else None
        figures[f"{name}_p95_ms"] = Figure(statistics.quantiles(values, n=20)[-1], at_most=bound)
    return figures


def _suggestions(page: Page, project: str) -> Figure:
    cards = page.request.get(project + "suggested/cards/").json()["cards"]
    words = (f"{c['sentence']['id']}/words/{c['annotation']['target'][0][0]}" for c in cards)
    asking = (partial(page.request.get, f"{project}sentences/{w}/suggestion/") for w in words)
    return Figure(1000 * statistics.median(map(seconds, asking)), at_most=50)


def _importing(page: Page, project: str, folder: Path) -> dict[str, Figure]:
    """Time an import until labelling can begin, and until the last sentence is parsed."""
    units = sorted((resources.fetch(resources.FRAMENET) / "lu").glob("*.xml"))
    texts = (sentence.text for unit in units for sentence in read_unit(unit))
    formats.write(map(Sentence, islice(texts, IMPORTED)), folder / "big.jsonl", format="jsonl")
    page.goto(project + "texts/")
    page.get_by_label("Files").set_input_files(folder / "big.jsonl")
    stored = seconds(page.get_by_role("button", name="Upload").click)
    stored += seconds(page.get_by_role("button", name="Import", exact=True).click)
    stored += seconds(page.get_by_text("Imported big.jsonl").wait_for)
    parsed = stored + seconds(partial(wait_for_jobs, page, "Parsing"))
    return {"import_seconds": Figure(stored), "import_and_parse_seconds": Figure(parsed)}


def _export(page: Page, format: str) -> None:
    page.locator(f"input[value={format}]").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    download.value.path()


def _median(work: Callable[[], object]) -> float:
    return statistics.median(seconds(work) for _ in range(5))
