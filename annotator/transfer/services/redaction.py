"""Take the names of purged documents and files out of titles, jobs, History and provenance."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

from django.db.models import Q

from annotator.jobs.models import UNFINISHED
from annotator.proposals.models import CROWD
from annotator.transfer.services.project_data import ProjectData

MARK = "[purged]"
_TITLED = {"team.Assignment": "Assignment", "crowd.Campaign": "Campaign"}
_LONGEST_TITLE = 100  # an assignment's list of documents is cut there
_QUOTED = re.compile(r"“([^“”]*)”")
# A name such as "text" or "12" counts only where our messages put names, or they would lose words.
_LEADS = ("Imported ", "Importing ", "Reading ", "from ", "corpus ", "text of ", ", ", " and ")
_BEFORE = "|".join(["^", *(f"(?<={lead})" for lead in _LEADS)])
_AFTER = r"[:;]|[,.](?: |$)| and | is in |$"


class PurgedNames:
    """A matcher of purged names. It spares one that stays, like "talk 2" beside a purged "talk"."""

    def __init__(
        self, data: ProjectData, purged: Collection[str], *, are_hidden: bool = True
    ) -> None:
        """Pass `are_hidden=False` before the purge, while the names are still in the project."""
        self._purged = sorted(filter(None, purged), key=len, reverse=True)
        words = [_as_word(name) for name in self._purged]
        somewhere = _pattern([], words)
        existing = [
            *data.values("texts.Document", "name", where=Q(ready=True)),
            *data.values("texts.Source", "name"),
        ]
        similar = {*filter(somewhere.search, existing)}.difference(() if are_hidden else purged)
        staying = sorted(similar, key=len, reverse=True)
        self._in_titles = _pattern(staying, words)
        self._in_messages = _pattern(staying, map(_as_name, self._purged))

    def are_in_title(self, title: str) -> bool:
        if any(not found["stays"] for found in self._in_titles.finditer(title)):
            return True
        last = re.split(", | and ", title)[-1]
        return len(title) == _LONGEST_TITLE and any(
            name.startswith(title) or (last and name.startswith(last)) for name in self._purged
        )

    def redacted(self, message: str) -> str:
        message = _QUOTED.sub(lambda q: f"“{MARK}”" if self.are_in_title(q[1]) else q[0], message)
        return self._in_messages.sub(lambda found: found["stays"] or MARK, message)

    def without_mentions(self, lines: list[str]) -> list[str]:
        """Drop the lines that name a purged document, since they may go on to quote it."""
        return [line for line in lines if self.redacted(line) == line]


def _as_word(name: str) -> str:
    return rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"


def _as_name(name: str) -> str:
    is_plain = name.isascii() and (name.isalpha() or name.isdecimal())
    return f"(?:{_BEFORE}){name}(?={_AFTER})" if is_plain else _as_word(name)


def _pattern(staying: Iterable[str], purged: Iterable[str]) -> re.Pattern[str]:
    stays = "|".join(f"{re.escape(name)}(?![.]?[a-zA-Z0-9])" for name in staying)
    return re.compile(f"(?P<stays>{stays or '(?!)'})|(?i:{'|'.join(purged) or '(?!)'})")


def titles_with(data: ProjectData, names: PurgedNames) -> list[tuple[str, int, str]]:
    """Return the label, id and title of each assignment and campaign with a name in its title."""
    return [
        (label, pk, title)
        for label in _TITLED
        for pk, title in data.values(label, "pk", "title")
        if names.are_in_title(title)
    ]


def redact(data: ProjectData, documents: Collection[str], files: Collection[str]) -> None:
    names = PurgedNames(data, {*documents, *files})
    _retitle(data, names)
    _redact_history(data, names)
    drop_manifests(data, {*documents, *files})
    _redact_jobs(data, names)
    data.rewrite(
        "exchange.Import",
        "preview",
        lambda it: it | {"defects": names.without_mentions(it["defects"])},
        Q(preview__icontains='"defects": ['),
    )


def _retitle(data: ProjectData, names: PurgedNames) -> None:
    """Number the assignments and campaigns with purged names, also in a crowd's provenance."""
    for label, pk, title in titles_with(data, names):
        new = f"{_TITLED[label]} {pk}"
        while data.values(label, "pk", where=Q(title=new)):
            new += "+"
        data.update(label, Q(pk=pk), title=new)
        if label == "crowd.Campaign":
            data.update("review.Run", Q(model=CROWD + title), model=CROWD + new)
            change = partial(_replaced, CROWD + title, CROWD + new)
            _rewrite_provenance(data, CROWD, change)
            data.rewrite("team.Item", "guesses", change, Q(guesses__icontains=CROWD))


def _replaced(old: str, new: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(old, new, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(old, new, each) for each in value]
    return new if value == old else value


def forget_seeds_in(data: ProjectData, documents: Collection[str]) -> None:
    """Remove the references to seeds in these documents from imported provenance."""

    def without(facts: Any) -> Any:
        if not isinstance(facts, dict):
            return facts
        is_gone = any(facts.get("seed_document") == name for name in documents)
        gone = ("seed", "seed_document") if is_gone else ()
        return {key: without(value) for key, value in facts.items() if key not in gone}

    _rewrite_provenance(data, "seed_document", without)


def _rewrite_provenance(data: ProjectData, holding: str, change: Callable[[Any], Any]) -> None:
    for label in ("annotations.Revision", "review.Proposal"):
        where = Q(imported_provenance__icontains=holding)
        data.rewrite(label, "imported_provenance", change, where)


def forget_corrections(data: ProjectData, documents: Collection[str]) -> None:
    """Replace History's lines on corrections of these documents, which quote their words."""
    starts = tuple(f"{name}: " for name in documents)
    plain = "Corrected a sentence of a purged document."
    data.rewrite(
        "projects.Event",
        "summary",
        lambda summary: plain if summary.startswith(starts) else summary,
        Q(kind="correction"),
    )


def _redact_history(data: ProjectData, names: PurgedNames) -> None:
    """Redact the names in History, but not in corrections, which by now quote other documents."""
    columns, others = ("pk", "kind", "summary", "details"), ~Q(kind="correction")
    for pk, kind, summary, details in data.values("projects.Event", *columns, where=others):
        line, notes = names.redacted(summary), names.without_mentions(details)
        if line != summary and kind in ("import", "corpus"):
            notes = []  # they quote the file
        if (line, notes) != (summary, details):
            data.update("projects.Event", Q(pk=pk), summary=line, details=notes)


def drop_manifests(data: ProjectData, names: Collection[str]) -> None:
    """Delete the manifests that name a purged file or document, and their exports' notes."""
    spelled = [json.dumps(name) for name in names]
    for pk, manifest in data.values("exchange.Export", "pk", "manifest"):
        if any(map(json.dumps(manifest).__contains__, spelled)):
            data.delete("exchange.Export", Q(pk=pk))
            data.update("projects.Event", Q(pk=pk), details=[])


def _redact_jobs(data: ProjectData, names: PurgedNames) -> None:
    """Redact jobs, and drop failures, which may quote any text, unless an upload needs them."""
    needed = data.values("exchange.Import", "job", where=Q(outcome="", job__isnull=False))
    over = ~Q(state__in=UNFINISHED) & ~Q(pk__in=needed)
    data.update("jobs.Job", over & ~Q(failure=""), failure="", dismissed=True)
    data.update("jobs.Job", over & Q(kind="import"), title="Importing a file")
    for column in ("title", "failure"):
        data.rewrite("jobs.Job", column, names.redacted)


def redact_source_project(data: ProjectData) -> None:
    """Redact a project's name where other projects' History lists what their labelers use."""
    [name] = data.values("projects.Project", "name")
    others = [other for other in data.all_projects() if other != data]
    if any(other.values("projects.Project", "name") == [name] for other in others):
        return
    listed = re.compile(rf"(?<=, ){re.escape(name)}(?=, |\.$)")
    for other in others:
        other.rewrite("projects.Event", "summary", partial(listed.sub, MARK), Q(kind="training"))
