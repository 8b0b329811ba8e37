"""A full disk, damaged files and broken downloads. Each figure is 1 if all went as it should."""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.figures import Figure
from expansion import formats, resources
from expansion.encoding.cache import EncodingCache
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.errors import InputError, MissingResource
from expansion.languages import settings_of
from tests.rigs.downloads import breaking_off_once
from tests.rigs.installation import Annotator, Rig, sales, small_installation, until
from tests.rigs.server import PASSWORD, USERNAME, launch_browser

_DISK = "64m"
_IMPORTED, _CORPUS = 10_000, 99_000
_FULL = "is full"


def measure() -> dict[str, Figure]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        found = _on_a_small_disk(scratch / "disk") | _damaged_model(scratch / "home")
        found |= _corpus_in_trouble(scratch / "other")
        found |= _damaged_encodings(scratch) | _broken_download(scratch / "cache")
    return {name: Figure(int(is_so), at_least=1) for name, is_so in found.items()}


def _on_a_small_disk(folder: Path) -> dict[str, bool]:
    """Run the trial in a namespace, where anybody may mount and the mount ends with it."""
    folder.mkdir()
    command = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", __name__, str(folder)]
    try:
        return dict(json.loads(subprocess.check_output(command)))
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(f"The trial of a full disk needs Linux's namespaces: {error}") from None


def _full_disk(folder: Path) -> dict[str, bool]:
    subprocess.check_call(["mount", "-t", "tmpfs", "-o", f"size={_DISK}", "faults", folder])
    with small_installation(folder / "home") as rig, sync_playwright() as playwright:
        project, other = rig.selling(6, 50), rig.new_project()
        annotator = Annotator(rig, project)
        annotator.save().raise_for_status()
        rig.settle()
        page = launch_browser(playwright).new_page()
        _open_the_queue(page, rig, project)
        decided = "SELECT count(*) FROM annotations_revision WHERE origin = 'projection'"
        coming = rig.upload(other, "large.jsonl", sales("large", _IMPORTED))
        until(lambda: rig.rows("SELECT 1 FROM texts_document WHERE NOT ready"))
        with _filled(folder):
            # The log has some room left inside its file, until that is used up too.
            refusal = until(lambda: [r] if not (r := annotator.save()).ok else [])[0]
            page.keyboard.press("a")
            page.get_by_text("disk is full").wait_for()
            upload = rig.ask(
                "POST", f"{other}/imports/", files={"file": ("a.txt", b"Mia sold it.")}
            )
            found = {
                "full_disk_save_is_explained": refusal.status_code == 507 and _FULL in refusal.text,
                "full_disk_upload_is_explained": _FULL in upload.text,
                "full_disk_pages_open": rig.browser.call(f"/projects/{project}/texts/").ok,
                "full_disk_browser_keeps_the_save": rig.rows(decided) == [(0,)]
                and page.locator("#save-state").inner_text() == "1 not saved yet",
            }
        page.get_by_text("All saved").wait_for()
        rig.settle()
        address = f"{other}/imports/{coming['id']}/"
        found["full_disk_import_is_explained"] = _FULL in rig.call("GET", address)["failure"]
        rig.call("POST", f"{address}confirm/", json={})
        rig.settle()
        stored = rig.rows("SELECT count(*) FROM texts_sentence WHERE project_id = ?", other)
        return found | {
            "full_disk_save_arrives_later": rig.rows(decided) == [(1,)] and annotator.save().ok,
            "full_disk_import_succeeds_later": stored == [(_IMPORTED,)],
            "full_disk_work_is_whole": not annotator.lost()
            and rig.rows("PRAGMA integrity_check") == [("ok",)],
        }


def _open_the_queue(page: Page, rig: Rig, project: int) -> None:
    page.goto(f"{rig.server.url}/projects/{project}/review/")
    page.get_by_label("Username").fill(USERNAME)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.locator(".card").wait_for()


@contextmanager
def _filled(folder: Path) -> Iterator[None]:
    with suppress(OSError), (folder / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(1 << 20))
    try:
        yield
    finally:
        (folder / "ballast").unlink()


def _damaged_model(home: Path) -> dict[str, bool]:
    with small_installation(home) as rig:
        project = rig.selling(6, 50)
        work = rig.rows("SELECT * FROM annotations_revision")
        [(sentence,)] = rig.rows("SELECT max(id) FROM texts_sentence")
        word = f"{project}/sentences/{sentence}/words/1/"
        _scribble(home / "models" / f"{project}.model", random.Random(0))
        meanwhile = rig.call("GET", word)
        rig.settle()
        titles = [title for (title,) in rig.rows("SELECT title FROM jobs_job")]
        return {
            "damaged_model_is_explained": any("damaged" in title for title in titles),
            "damaged_model_is_not_used": meanwhile["suggestion"] is None,
            "damaged_model_is_made_again": rig.call("GET", word)["suggestion"] is not None,
            "damaged_model_work_is_whole": rig.rows("SELECT * FROM annotations_revision") == work,
        }


def _corpus_in_trouble(home: Path) -> dict[str, bool]:
    """Kill the server after the first of two shards, and then damage that shard."""
    with small_installation(home) as rig:
        project = rig.selling(6, 50)
        work = rig.rows("SELECT * FROM annotations_revision")

        def expanded() -> list[Any]:
            rig.call("POST", f"{project}/expand/", json={"per_seed": 3})
            rig.settle()
            queue = rig.call("GET", f"{project}/queues/review/")["results"]
            return [(each["sentence"]["text"], each["roles"]) for each in queue]

        data = sales("big", _CORPUS)
        distinct = len({json.loads(line)["text"] for line in data.splitlines()})
        expanded()
        rig.call("POST", f"{project}/corpora/", files={"file": ("big.jsonl", data)})
        shard = until(lambda: sorted(home.glob("corpora/*/*/given-*")))[0]
        rig.server.kill()
        whole, written = shard.read_bytes(), shard.stat().st_mtime_ns
        was_unfinished = rig.rows("SELECT sentences FROM corpora_corpus") == [(None,)]
        rig.server.start()
        rig.settle()
        [corpus], queue = rig.call("GET", f"{project}/corpora/")["results"], expanded()
        has_resumed = was_unfinished and shard.stat().st_mtime_ns == written
        _scribble(shard, random.Random(0))
        again, history = expanded(), rig.rows("SELECT summary FROM projects_event")
        return {
            "killed_corpus_resumes": has_resumed and corpus["parsed"] == distinct,
            "damaged_shard_is_explained": any("damaged shard" in line for (line,) in history),
            "damaged_shard_is_made_again": shard.read_bytes() == whole and again == queue,
            "damaged_shard_work_is_whole": rig.rows("SELECT * FROM annotations_revision") == work,
        }


def _damaged_encodings(scratch: Path) -> dict[str, bool]:
    (scratch / "sales.jsonl").write_bytes(sales("encoded", 50))
    sentences, english = formats.read(scratch / "sales.jsonl").sentences, settings_of("en")
    encoder, chance = PretrainedEncoder(english.encoder, english.layers), random.Random(0)
    are_alike, is_cached, stages = True, True, []
    with patch.object(EncodingCache, "path", scratch / "encodings.sqlite3"):
        right = encoder.encode(sentences)
        for _ in range(20):
            _scribble(EncodingCache().path, chance)
            for _ in range(2):  # the first may only notice the damage when it stores
                again = encoder.encode(sentences)
                pairs = zip(right, again, strict=True)
                are_alike &= all(all(map(np.array_equal, a, b)) for a, b in pairs)
            encoder.encode(sentences, lambda stage, *_: stages.append(stage))
            is_cached &= not stages
    return {"damaged_encodings_are_not_used": are_alike, "damaged_encodings_heal": is_cached}


def _scribble(path: Path, chance: random.Random) -> None:
    with path.open("r+b") as file:
        file.seek(chance.randrange(path.stat().st_size - 5000))
        file.write(chance.randbytes(5000))


def _broken_download(cache: Path) -> dict[str, bool]:
    with (
        breaking_off_once() as resource,
        patch.dict(os.environ, FRAMELOOM_CACHE=str(cache)),
        patch.object(resources, "CONDA_CLIENTS", ()),
    ):
        try:
            resources.fetch(resource)
        except MissingResource as error:
            message = str(error)
        else:
            message = ""
        return {
            "broken_download_is_explained": "broke off" in message,
            "broken_download_leaves_nothing": not any(path.is_dir() for path in cache.iterdir()),
            "broken_download_succeeds_later": (resources.fetch(resource) / "data.noun").exists(),
        }


if __name__ == "__main__":
    print(json.dumps(_full_disk(Path(sys.argv[1]))))
