"""Every relative link in the README, the changelog and the manual leads somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose_of(page):
    """Return the page without its code blocks, in which a comment looks like a heading."""
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """Return the anchors that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        address = urlsplit(link)
        if address.scheme:
            continue
        file = page.parent / unquote(address.path) if address.path else page
        if not file.exists() or (address.fragment and address.fragment not in anchors_of(file)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# `train FILE... -o MODEL`\n```sh\n# comment\n```\n"
        "[1](#train-file--o-model) [2](a.md) [3](https://example.org/b.md)\n"
        "[4](b.md) [5](a.md#comment) [6](#missing)\n"
    )
    assert broken_links(page) == ["b.md", "a.md#comment", "#missing"]


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w./]+\.(?:py|js))`", prose_of(ROOT / "docs" / "architecture.md"))
    folders = ("annotator", "expansion", "static", "tests")
    files = [f"/{p.relative_to(ROOT).as_posix()}" for f in folders for p in (ROOT / f).rglob("*.*")]
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
