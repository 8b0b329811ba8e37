"""Files in and out: FrameNet 1.7 read, imported into a project, and exported in every format."""

import resource
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.figures import Figure, seconds
from benchmarks.full_project import signed_in_client, step, zip_framenet
from expansion import formats
from expansion.progress import silent
from tests.rigs.steps import run_step

EXPORTED = 20_000


def measure() -> dict[str, Figure]:
    from benchmarks import framenet_files  # not in the steps, whose memory is measured

    figures = framenet_files.measure()
    with tempfile.TemporaryDirectory() as scratch:
        release, home = Path(scratch, "framenet.zip"), Path(scratch, "home")
        zip_framenet(release)
        imported = step("imported", home, str(release), module=__name__)
        others = step("exported", home, scratch, module=__name__)
    return figures | {
        "preview_seconds": Figure(imported["preview"]),
        "import_seconds": Figure(imported["preview"] + imported["import"], at_most=180),
        "import_megabytes": Figure(imported["megabytes"], at_most=1000),
        **{
            f"{name}_seconds": Figure(took, at_most=5 if name.startswith("export") else None)
            for name, took in others.items()
        },
    }


def _imported(path: str) -> dict[str, float]:
    """Time an import as the worker does it, in a new process."""
    from django.contrib.auth.models import User

    from annotator.commands.serve import upgrade
    from annotator.projects.services.projects import create_project
    from annotator.transfer.services import importer

    upgrade()
    actor = create_project(User.objects.create_user("ada"), "FrameNet", "en")
    with Path(path).open("rb") as file:
        coming = importer.request_import(
            actor, "framenet.zip", iter(partial(file.read, 1 << 20), b"")
        )
    load = partial(importer.load, actor, silent, coming.pk)
    preview = seconds(load)
    actor.project.jobs.update(state="done")
    importer.confirm_import(actor, coming)
    took = seconds(load)
    actor.project.jobs.update(state="cancelled")
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return {
        "preview": preview,
        "import": took,
        "megabytes": sum(u.ru_maxrss for u in usages) / unit,
    }


def _exported(scratch: str) -> dict[str, float]:
    """Time each export of some of the project's documents, through the page's own request."""
    from django.db.models import Count

    from annotator.annotations.models import Instance, Status
    from annotator.annotations.services.parses import parse_sentences
    from annotator.installation import home
    from annotator.projects.models import Project
    from annotator.transfer.services.backups import back_up

    project, approved = Project.objects.get(), Instance.objects.filter(status=Status.APPROVED)
    sizes = approved.values_list("document__name").annotate(Count("sentence", distinct=True))
    names: list[str] = []
    count = 0
    of_units = sizes.filter(document__name__endswith=")")  # their examples
    for name, size in of_units.order_by("document"):
        if count < EXPORTED:
            names, count = [*names, name], count + size
    chosen = approved.filter(document__name__in=names).values_list("sentence", flat=True)
    parse_sentences(project, list(chosen.distinct()))
    client = signed_in_client()

    def download(page: str, **form: str) -> None:
        response: Any = client.post(f"/projects/{project.pk}/{page}/", form)
        Path(scratch, "download").write_bytes(b"".join(response.streaming_content))

    export = partial(download, "export", status="approved", document="\n".join(names))
    return {
        **{f"export_{name}": seconds(partial(export, format=name)) for name in formats.WRITABLE},
        "export_jsonl_split": seconds(partial(export, format="jsonl", split="80/10/10")),
        "archive": seconds(partial(download, "archive")),
        "backup": seconds(partial(back_up, home(), Path(scratch, "backup.zip"), silent)),
    }


if __name__ == "__main__":
    run_step(globals())
