"""Take a file into a project: upload, preview, a person's decision, and the import."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from annotator.corpora.services.uploads import add_corpus
from annotator.db.locks import project_lock
from annotator.jobs.services.full_disk import is_full_disk
from annotator.jobs.services.queue import cancel_job, start_job
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.texts.services.sources import forget_source, set_credit, store_source
from annotator.transfer.models import Import, Stage
from annotator.transfer.services.placement import ImportPlan, preview_of
from annotator.transfer.services.storage import store
from expansion import formats, reduced_gc
from expansion.errors import InputError
from expansion.formats import BLOCK, Layout, Spool
from expansion.progress import Progress


@dataclass(frozen=True)
class ImportOptions:
    text_column: str = ""
    layout: Layout = "auto"
    pasted: bool = False
    lexicon_only: bool = False

    def __post_init__(self) -> None:
        if self.layout not in formats.LAYOUTS:
            raise InputError(f"The layout is one of {', '.join(formats.LAYOUTS)}.")


def undecided_imports(project: Project) -> QuerySet[Import]:
    return project.imports.filter(outcome="").select_related("job").order_by("pk")


def request_import(
    actor: Actor,
    name: str,
    chunks: Iterable[bytes],
    *,
    pasted: bool = False,
    options: Mapping[str, Any] | None = None,
    confirmed: bool = False,
    credit: str = "",
) -> Import:
    """Store a file and read it with `Choices`. Unless `confirmed`, it stops at a preview."""
    choices = asdict(ImportOptions(**{"pasted": pasted, **(options or {})}))
    source = store_source(actor, name, chunks)
    with project_lock(actor.project.pk):
        set_credit(source, credit)
        same = undecided_imports(actor.project).filter(source=source)
        pending = next((each for each in same if each.state != Stage.IMPORTING), None)
        pending = pending or Import(project=actor.project, source=source)
        pending.name, pending.options, pending.is_confirmed = name, choices, confirmed
        return _start(actor, pending, preview=None)


@under_project_lock
def change_options(actor: Actor, pending: Import, options: Mapping[str, Any]) -> Import:
    """Read the file again, in another way."""
    _check_is_at(actor, pending, Stage.PREVIEWED, Stage.FAILED)
    pending.options, pending.is_confirmed = (
        asdict(ImportOptions(**pending.options | dict(options))),
        False,
    )
    return _start(actor, pending, preview=None)


@under_project_lock
def confirm_import(actor: Actor, pending: Import, credit: str = "") -> Import:
    """Start the import. `credit` names the file's maker and terms, for exports' manifests."""
    _check_is_at(actor, pending, *set(Stage) - {Stage.UNDONE})
    if pending.state in (Stage.IMPORTING, Stage.DONE):
        return pending  # asked twice
    if pending.problem:
        raise InputError(pending.problem)
    set_credit(pending.source, credit)
    pending.is_confirmed = True
    return _start(actor, pending, preview=pending.preview)


@under_project_lock
def discard_import(actor: Actor, pending: Import) -> None:
    _check_is_at(actor, pending, Stage.READING, Stage.PREVIEWED, Stage.FAILED)
    if pending.job_id:
        cancel_job(actor, pending.job_id)
        actor.project.jobs.filter(pk=pending.job_id).update(dismissed=True)
    source = pending.source
    pending.delete()
    if not source.imports.exists() and not source.documents.exists():
        forget_source(source)


def keep_as_corpus(actor: Actor, pending: Import, credit: str = "") -> None:
    """Add an uploaded file as a corpus, and discard its import."""
    _check_is_at(actor, pending, Stage.PREVIEWED, Stage.FAILED)
    choices = ImportOptions(**pending.options)
    with pending.source.path.open("rb") as file:
        chunks = iter(partial(file.read, BLOCK), b"")
        column, layout = choices.text_column, choices.layout
        add_corpus(actor, pending.name, chunks, text_column=column, layout=layout, credit=credit)
    discard_import(actor, pending)


@reduced_gc()
def load(actor: Actor, progress: Progress, import_id: int, only_preview: bool = False) -> None:
    """Run an import's job, which makes the preview and, once that is confirmed, imports."""
    actor.require(Rank.MANAGER)
    row = undecided_imports(actor.project).filter(pk=import_id)
    if only_preview:  # it runs beside other jobs, so it leaves a confirmed import to its own
        row = row.filter(is_confirmed=False)
    if not (pending := row.first()):
        return
    try:
        if _is_known(pending):
            preview = {"is_known": True}
        else:
            spool, report = _scanned(pending, progress)
            plan = ImportPlan(actor.project, spool, pending.name, progress)
            preview = preview_of(plan, report)
    except InputError as error:
        if is_full_disk(error):
            raise  # nothing is wrong with the file
        columns = getattr(error, "columns", [])
        row.update(problem=str(error), preview={"columns": columns} if columns else None)
        if pending.is_confirmed:
            raise
        return
    row.update(preview=preview)
    if not pending.is_confirmed:
        return
    if preview.get("is_known"):
        with project_lock(actor.project.pk):
            actor.record("import", f"{pending.name} is in the project already; nothing was added.")
            row.update(outcome=Stage.DONE)
        return
    store(actor, pending, plan, report, progress)
    forget_scans()


def forget_scans() -> None:
    _last_scan.cache_clear()


def _check_is_at(actor: Actor, pending: Import, *stages: Stage) -> None:
    actor.require(Rank.MANAGER)
    pending.refresh_from_db()
    if pending.state not in stages:
        raise InputError(f"The import of {pending.name} is {Stage(pending.state).label.lower()}.")


def _start(actor: Actor, pending: Import, preview: object) -> Import:
    actor.project.jobs.filter(pk=pending.job_id or 0).update(dismissed=True)
    pending.problem, pending.preview = "", preview
    pending.save()
    title = f"{'Importing' if pending.is_confirmed else 'Reading'} {pending.name}"
    only_preview = not pending.is_confirmed
    pending.job = start_job(actor, "import", title, import_id=pending.pk, only_preview=only_preview)
    pending.save(update_fields=["job"])
    return pending


def _is_known(pending: Import) -> bool:
    """Say whether the same part of this file, a column or its lexicon, was imported before."""

    def part(options: Mapping[str, Any]) -> object:
        return options["text_column"].casefold(), options["lexicon_only"]

    earlier = pending.source.imports.exclude(event=None)
    if not earlier.exists():  # as in projects from before imports had rows of their own
        return pending.source.documents.filter(ready=True).exists()
    # An undo or a purge since may have taken away what the file had in common with another.
    last_loss = pending.project.events.filter(kind="import", is_upheaval=True).order_by("pk").last()
    existing = earlier.filter(outcome=Stage.DONE, event__gt=last_loss.pk if last_loss else 0)
    done = existing.values_list("options", flat=True)
    return part(pending.options) in map(part, done)


@lru_cache(maxsize=1)
def _last_scan(path: Path, name: str, language: str, choices: ImportOptions) -> list[Any]:
    """Cache the last scan, so that a large file is not read again when it is confirmed."""
    return []


def _scanned(pending: Import, progress: Progress) -> tuple[Spool, formats.Report]:
    path, name, language = pending.source.path, pending.name, pending.project.language
    choices = ImportOptions(**pending.options)
    if not (kept := _last_scan(path, name, language, choices)):
        progress("Reading", 0, 0)
        if choices.lexicon_only:
            lexicon = formats.read_lexicon(path, name=name, progress=progress)
            kept += Spool(()), formats.Report(lexicon, (), "lexicon", (), (), "")
        else:
            options = formats.Options(language, choices.text_column, choices.layout)
            kept += formats.scan(path, name, options, progress, pasted=choices.pasted)
    spool, report = kept
    if not len(spool) and not report.lexicon.frames:
        raise InputError(f"{name}: there is no sentence in it.")
    return spool, report
