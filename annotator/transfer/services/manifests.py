"""Add to an export's manifest how the project narrowed it, and whom it owes credit."""

from collections.abc import Collection, Iterator
from typing import Any

from django.contrib.auth.models import User

from annotator.lexicon.services.berkeley import framenet_frames
from annotator.projects.models import Project
from annotator.texts.models import OF_A_CORPUS, Document
from annotator.transfer.models import Stage
from annotator.transfer.services.selection import Narrowing

FRAMENET_CREDIT = (
    "FrameNet 1.7, by the International Computer Science Institute, Berkeley; CC BY 3.0"
)


def narrowing_record(project: Project, narrowing: Narrowing) -> dict[str, Any]:
    def names(rows: Any, ids: Collection[int], column: str = "name") -> list[str]:
        return sorted(rows.filter(pk__in=ids).values_list(column, flat=True))

    facts = {
        "statuses": sorted(narrowing.statuses),
        "least_confidence": narrowing.least_confidence,
        "frames": names(project.frames, narrowing.frames),
        "documents": names(project.documents, narrowing.documents),
        "annotators": names(User.objects, narrowing.annotators, "username"),
        "by_search": narrowing.instances is not None,
        "with_unlabelled": narrowing.with_unlabelled,
    }
    return {name: value for name, value in facts.items() if value}


def without_names(manifest: dict[str, Any]) -> dict[str, Any]:
    """Remove annotators' and files' names, which often are people's. The digests stay."""
    choices = dict(manifest["narrowed_to"])
    if choices.pop("annotators", None):
        choices["by_annotator"] = True
    sources = [{key: each[key] for key in ("sha256", "credits")} for each in manifest["sources"]]
    return manifest | {"narrowed_to": choices, "sources": sources}


def sources_of(project: Project, documents: Collection[str]) -> list[dict[str, Any]]:
    """Describe the files that hold these documents, and those that brought only a lexicon."""
    rows = project.documents.filter(ready=True).values_list("name", "pk", "source")
    chosen = {pk: source_id for name, pk, source_id in rows if name in documents}
    used, label = set(chosen.values()), Document._meta.label
    others = project.imports.filter(outcome=Stage.DONE).exclude(source__in=used).exclude(event=None)
    for source_id, journal in others.values_list("source", "event__journal"):
        held = {pk for its, pk, *_ in journal if its == label}
        used.update([source_id] if not held or held & chosen.keys() else [])
    return [
        {
            "name": source.name,
            "sha256": None if source.is_purged else source.digest.removesuffix(OF_A_CORPUS),
            "credits": source.credits,
        }
        for source in project.sources.order_by("pk")
        if source.pk in used
    ]


def credits_of(project: Project, sources: list[dict[str, Any]]) -> Iterator[str]:
    yield from (credit for source in sources for credit in source["credits"])
    adopted = project.frames.exclude(source_id=None).values_list("name", flat=True)
    if not set(adopted).isdisjoint(framenet_frames()):
        yield FRAMENET_CREDIT
