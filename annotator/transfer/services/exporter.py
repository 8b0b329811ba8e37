"""Write a project's annotations, by default only the approved ones, to files with a manifest."""

import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from django.contrib.auth.models import User
from django.utils import timezone

from annotator.annotations.services.parses import parse_sentences, request_parsing
from annotator.db.batches import many
from annotator.db.dialects import snapshot
from annotator.db.locks import project_lock
from annotator.lexicon.services.berkeley import framenet_frames
from annotator.lexicon.services.loader import load_lexicon
from annotator.lib.errors import Outdated
from annotator.lib.wording import counted, listed
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.texts.models import OF_A_CORPUS, Document, unparsed
from annotator.transfer.models import Export, Stage
from annotator.transfer.services.selection import ExportFilter, Selection
from annotator.transfer.services.splits import split_selection
from expansion import formats, mask_sentence, reduced_gc
from expansion.errors import InputError
from expansion.sentences import Sentence

_PARSED_WHILE_WAITING = 2000
_HELD_IN_MEMORY = 25_000  # sentences, or some 250 MB
FRAMENET_CREDIT = (
    "FrameNet 1.7, by the International Computer Science Institute, Berkeley; CC BY 3.0"
)


@dataclass(frozen=True)
class Order:
    format: str
    filters: ExportFilter = field(default_factory=ExportFilter)
    shares: Mapping[str, int] | None = None  # of train, dev and test
    by_document: bool = False  # a split keeps each document whole
    offsets_only: bool = False
    alone: bool = False  # the corpus's file, without the zip that also holds the manifest

    @property
    def needs_parses(self) -> bool:
        return formats.WRITABLE[self.format].uses_parses and not self.offsets_only


@reduced_gc()
def export_corpus(actor: Actor, order: Order) -> tuple[IO[bytes], str]:
    """Write an export, and return a scratch file that goes when it is closed, with its name."""
    project, writable = actor.project, formats.WRITABLE[order.format]
    if order.alone and order.shares:
        raise InputError("A split is several files, so it always comes as a zip.")
    if order.offsets_only and not writable.holds_offsets:
        raise InputError(
            f"{writable.title} has neither offsets nor sentence ids, so nobody could put the text"
            " back. For offsets only, choose another format."
        )
    stem, began = formats.download_name(project.name, ""), timezone.now()
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with tempfile.TemporaryDirectory() as scratch:
        while True:
            with snapshot():
                selection = Selection(project, order.filters)
                waiting = unparsed(project).filter(pk__in=many(selection.ids)).order_by("pk")
                if not (ids := order.needs_parses and list(waiting.values_list("pk", flat=True))):
                    manifest = _write_parts(selection, order, Path(scratch), stem)
                    break
            _parse_now(actor, ids)
        paths = [Path(scratch, entry["name"]) for entry in manifest["files"]]
        name = _pack(file, paths, None if order.alone else manifest, f"{stem}{writable.suffix}")
    file.seek(0)
    with project_lock(actor.project.pk):
        if project.jobs.filter(kind="purge", created__gte=began).exists():
            file.close()
            raise Outdated("A purge has begun during this export. Export again.")
        _record(actor, writable.title, manifest)
    return file, name


def _parse_now(actor: Actor, ids: list[int]) -> None:
    """Parse the sentences first, or the same data would give other bytes a minute later."""
    if len(ids) > _PARSED_WHILE_WAITING:
        if actor.rank >= Rank.ANNOTATOR:
            request_parsing(actor)
        *others, last = (f.title for f in formats.WRITABLE.values() if not f.uses_parses)
        raise InputError(
            f"This format needs parses, and {counted(len(ids), 'sentence')} are still being parsed."
            f" Try again when that job has finished, or choose {', '.join(others)} or {last}."
        )
    parse_sentences(actor.project, ids)


def _write_parts(selection: Selection, order: Order, folder: Path, stem: str) -> dict[str, Any]:
    project, writable = selection.project, formats.WRITABLE[order.format]
    parts: Mapping[str, Sequence[int]] = {stem: selection.ids}
    if order.shares:
        parts = split_selection(selection, order.shares, by_document=order.by_document)
    lexicon, whole, files = load_lexicon(project), formats.Tally(), []
    if order.offsets_only:
        lexicon = lexicon.outline()
    for name, ids in parts.items():
        path, tally = folder / f"{name}{writable.suffix}", formats.Tally()
        sentences = _prepared(selection.sentences(ids, with_parses=order.needs_parses), order)
        counting = tally.counting(sentences)
        # A writer goes over them several times, and memory is quicker than its scratch file.
        given = list(counting) if len(ids) <= _HELD_IN_MEMORY else counting
        losses = formats.write(given, path, format=order.format, lexicon=lexicon)
        whole.add(tally)
        files.append(formats.file_entry(path, tally, losses))
    sources = _sources_of(project, whole.documents)
    manifest = formats.manifest_of(
        order.format,
        whole,
        files,
        _credits_of(project, sources),
        project=project.name,
        language=project.language,
        narrowed_to=_filter_record(project, order.filters),
        split=order.shares and {**order.shares, "by_document": order.by_document},
        offsets_only=order.offsets_only,
        sources=sources,
    )
    return _without_names(manifest) if order.offsets_only else manifest


def _prepared(sentences: Iterable[Sentence], order: Order) -> Iterator[Sentence]:
    for sentence in sentences:
        if order.offsets_only:
            yield mask_sentence(sentence)
        elif formats.WRITABLE[order.format].holds_trees and sentence.tree is not None:
            yield replace(sentence, tokens=())  # the imported tree is written, not our parse
        else:
            yield sentence


def _pack(file: IO[bytes], paths: list[Path], manifest: dict[str, Any] | None, name: str) -> str:
    """Write the download and return its name. A format that is a zip takes the manifest in."""
    is_zip = len(paths) == 1 and paths[0].suffix == ".zip"
    if is_zip or manifest is None:
        with paths.pop().open("rb") as whole:
            shutil.copyfileobj(whole, file)
    if manifest is None:
        return name
    if is_zip:  # it is about to change, and the manifest cannot hold its own digest
        del manifest["files"][0]["sha256"]
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(formats.zip_entry(formats.MANIFEST), formats.manifest_bytes(manifest))
        for path in paths:
            entry, is_large = (
                formats.zip_entry(path.name),
                path.stat().st_size >= zipfile.ZIP64_LIMIT,
            )
            with path.open("rb") as part, archive.open(entry, "w", force_zip64=is_large) as member:
                shutil.copyfileobj(part, member)
    return name if name.endswith(".zip") else f"{name}.zip"


def _record(actor: Actor, title: str, manifest: dict[str, Any]) -> None:
    counts, files = manifest["counts"], manifest["files"]
    summary = f"Exported {counted(counts['annotations'], 'annotation')}"
    if proposed := counts["statuses"].get("proposed"):
        summary += f", {proposed:,} of them unreviewed,"
    summary += f" in {counted(counts['sentences'], 'sentence')} as {title}."
    details = files[0]["not_held"]
    if len(files) > 1:
        details = [
            f"{entry['name']}: {line}"
            for entry in files
            for line in (_extent(entry["counts"], counts), *entry["not_held"])
        ]
    Export.objects.create(event=actor.record("export", summary, details), manifest=manifest)


def _extent(part: Mapping[str, Any], whole: Mapping[str, Any]) -> str:
    lacking = [frame for frame in whole["frames"] if frame not in part["frames"]]
    lacking.sort(key=lambda frame: -whole["frames"][frame])
    return counted(part["sentences"], "sentence") + f", without {listed(lacking)}" * bool(lacking)


def _filter_record(project: Project, filters: ExportFilter) -> dict[str, Any]:
    def names(rows: Any, ids: Collection[int], column: str = "name") -> list[str]:
        return sorted(rows.filter(pk__in=ids).values_list(column, flat=True))

    facts = {
        "statuses": sorted(filters.statuses),
        "least_confidence": filters.least_confidence,
        "frames": names(project.frames, filters.frames),
        "documents": names(project.documents, filters.documents),
        "annotators": names(User.objects, filters.annotators, "username"),
        "by_search": filters.instances is not None,
        "with_unlabelled": filters.with_unlabelled,
    }
    return {name: value for name, value in facts.items() if value}


def _without_names(manifest: dict[str, Any]) -> dict[str, Any]:
    """Remove annotators' and files' names, which often are people's. The digests stay."""
    choices = dict(manifest["narrowed_to"])
    if choices.pop("annotators", None):
        choices["by_annotator"] = True
    sources = [{key: each[key] for key in ("sha256", "credits")} for each in manifest["sources"]]
    return manifest | {"narrowed_to": choices, "sources": sources}


def _sources_of(project: Project, documents: Collection[str]) -> list[dict[str, Any]]:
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


def _credits_of(project: Project, sources: list[dict[str, Any]]) -> Iterator[str]:
    yield from (credit for source in sources for credit in source["credits"])
    adopted = project.frames.exclude(source_id=None).values_list("name", flat=True)
    if not set(adopted).isdisjoint(framenet_frames()):
        yield FRAMENET_CREDIT
