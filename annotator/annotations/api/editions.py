"""Offsets count in a sentence as a script read it, which may have been corrected since."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from annotator.lib.errors import Outdated
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.editions import check_not_cut, former_editions
from expansion.errors import InputError
from expansion.sentences import Spans, shifted, united

Given = Mapping[str, Any]  # an annotation, as a request has it


def named_sentence(
    project: Project, present: Sentence | None, given: Given, **named: object
) -> Sentence:
    """Return the sentence that a request names, if that is still as the request takes it to be."""
    check_not_cut(_reach(given), present, document__project=project, document__ready=True, **named)
    if present is None:
        raise InputError("That sentence is not in this project.")
    _check_edition(present, given)
    return present


def sentence_as_read(
    project: Project, present: Sentence, given: Given, target: Spans, since: datetime
) -> Sentence:
    """Return the sentence in which a changed annotation or proposal counts its offsets.

    That was read at some time `since` it was made, and had this `target` in the document. A join or
    a split may have moved its sentence's start before that reading or after it. Only one start
    puts the given target on the same characters.
    """
    _check_edition(present, given)
    corrections = project.events.filter(kind="correction", created__gt=since)
    if given.get("edition") is not None or not corrections.exists():
        return present
    editions = [present, *former_editions(project, present.document_id, target[0][0])]
    if len({each.start for each in editions}) > 1:
        editions = [e for e in editions if united(shifted(given["target"], e.start)) == target]
    if not editions:
        raise Outdated(
            "Its sentence has been joined or split, so the offsets may mean other words. "
            "Read it again, and send the sentence’s `edition` with a changed target."
        )
    return next((each for each in editions if _reach(given) <= len(each.text)), editions[0])


def _check_edition(present: Sentence, given: Given) -> None:
    if given.get("edition") not in (None, present.edition):
        raise Outdated("The sentence has been corrected since that edition. Read it again.")


def _reach(given: Given) -> int:
    parts = [*(given.get("roles") or ()), *(given.get("labels") or ())]
    spans = [*given.get("target", ()), *(s for part in parts for s in part.get("spans") or ())]
    return max((end for _, end in spans), default=0)
