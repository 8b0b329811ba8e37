"""Validate an annotation before it is saved, whether a page or the API sent it.

`validate` holds for the corpus, for a team member's marks and for rulings alike. The readers before
it, `editor.py` for pages and `api/contents.py`, refuse only what their notation does not allow.
"""

from dataclasses import replace

from annotator.annotations.models import Status
from annotator.annotations.services.content import Content, Draft
from annotator.annotations.services.forwardings import check_entries, in_present_lexicon
from annotator.lexicon.services.frame_data import unit_ids
from annotator.lib.errors import Outdated
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.places import check_mentions
from annotator.texts.services.tokens import holds
from expansion.errors import InputError
from expansion.sentences import NOT_RECOVERABLE

MAX_NOTE = 2000


def validate(
    project: Project, sentence: Sentence, status: str, draft: Draft, before: Content | None
) -> tuple[Content, str]:
    """Return the content and its unit's name in the terms of today's lexicon, or refuse them.

    Flags, a note and links that it had `before` may stay, since an import can bring any.
    """
    before = before or Content(())
    _check_flags(project, draft.content, before)
    _check_new_links(sentence, draft.content, before)
    flags, note = tuple(dict.fromkeys(draft.content.flags)), _checked_note(draft.content, before)
    content, unit = in_present_lexicon(
        project,
        replace(draft.content, flags=flags, note=note),
        draft.unit,
        draft.as_of,
        adds_unit=status == Status.APPROVED,
    )
    check_content(project, sentence, content, status)
    return content, unit


def check_content(
    project: Project, sentence: Sentence, content: Content, status: str = Status.APPROVED
) -> None:
    """Refuse what no longer fits its sentence or the lexicon. An undo needs only this part."""
    if status not in (Status.APPROVED, Status.UNFINISHED):
        return
    if not holds(sentence, content.spans()):
        raise Outdated("The sentence has been split since, and a role lies in its other half.")
    check_mentions(sentence.document_id, content.links())
    if content.frame_id is None:
        if status == Status.APPROVED:
            raise InputError("An annotation needs a frame.")
        return
    check_entries(project, content)
    if content.unit_id not in (None, *unit_ids(project, content.frame_id).values()):
        raise Outdated("Its lexical unit has left that frame since.")


def _check_flags(project: Project, content: Content, before: Content) -> None:
    new, old = ({flag for fill in c.fills for flag in fill.flags} for c in (content, before))
    added = {*content.flags} - {*before.flags} | new - old - {NOT_RECOVERABLE}
    if unknown := added - {*project.flags}:
        raise InputError(f"This project has no flag “{min(unknown)}”.")


def _checked_note(content: Content, before: Content) -> str:
    if content.note == before.note:
        return content.note
    if len(content.note) > MAX_NOTE or "\0" in content.note:
        raise InputError(f"A note is text of up to {MAX_NOTE:,} characters.")
    return content.note.strip()


def _check_new_links(sentence: Sentence, content: Content, before: Content) -> None:
    links = list({*content.links()} - {*before.links()})
    check_mentions(sentence.document_id, links)
    for link in links:
        if all(any(a <= start and end <= b for a, b in content.target) for start, end in link):
            raise InputError("A missing role cannot be linked to its own target.")
