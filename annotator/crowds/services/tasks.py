"""Items as tasks for workers' browsers, their answers as spans, and a manager's previews."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import Count

from annotator.crowds.models import Campaign, Design, Item, Question
from annotator.lexicon.models import Frame
from expansion import lexicon
from expansion.crowd import WORD, Filler, Predicate, gap_lines, plain_question
from expansion.errors import InputError
from expansion.sentences import overlap, shifted

PREVIEWED = 10


def questions_of(item: Item) -> list[Question]:
    return list(Question.objects.filter(campaign=item.campaign_id, frame=item.frame_id))


def task_data(campaign: Campaign, item: Item) -> dict[str, Any]:
    """Describe a task without ids or traces of annotations, so that gold looks like the rest."""
    tokens = [token for sentence in item.sentences for token in sentence]
    following = [start for start, _ in tokens[1:]] + [len(item.text)]
    target, predicate = shifted(item.target, -item.offset), Predicate(*item.predicate)
    questions = [question.plain() for question in questions_of(item)]
    return {
        "words": [
            [item.text[start:end], item.text[end:to]]
            for (start, end), to in zip(tokens, following, strict=True)
        ],
        "sentences": [len(sentence) for sentence in item.sentences],
        "target": [number for number, token in enumerate(tokens) if overlap([token], target)],
        "predicate": predicate.word,
        "questions": [
            {"text": each.text.replace(WORD, predicate.word), "example": each.example}
            for each in questions
        ],
        "lines": gap_lines(questions, predicate) if campaign.design == Design.GAPS else None,
    }


def filler_of(item: Item, marked: Sequence[int] | None) -> Filler:
    """Convert the first and last marked token, numbered through the context, to a document span."""
    if marked is None:
        return None
    first, last = marked
    for tokens in item.sentences:
        if 0 <= first <= last < len(tokens):
            return item.offset + tokens[first][0], item.offset + tokens[last][1]
        first, last = first - len(tokens), last - len(tokens)
    raise InputError("An answer is some neighbouring words of one sentence of the text.")


def templates_of(campaign: Campaign) -> list[dict[str, Any]]:
    """Return each frame's questions, beginning with the frame that has the most items."""
    items = dict(campaign.items.filter(is_gold=False).values_list("frame").annotate(Count("pk")))
    by_frame: dict[Frame, list[Any]] = {}
    for question in campaign.questions.select_related("frame", "role"):
        by_frame.setdefault(question.frame, []).append(question)
    found = []
    for frame, questions in by_frame.items():
        plain = [question.plain(question.role.name) for question in questions]
        words: dict[Any, str] = {n: f"[{each.role}]" for n, each in enumerate(plain)}
        lines = (
            " ".join((words | {None: "{word}"}).get(part, str(part)) for part in line) + "."
            for line in gap_lines(plain, Predicate(""))
        )
        found.append(
            {"frame": frame.pk, "frame_name": frame.name, "items": items.get(frame.pk, 0)}
            | {"gaps": " ".join(lines)}
            | {
                "questions": [
                    asdict(each) | {"role": row.role_id, "role_name": each.role}
                    for row, each in zip(questions, plain, strict=True)
                ]
            }
        )
    return sorted(found, key=lambda each: -each["items"])


def unasked_questions(campaign: Campaign, frame: Frame) -> list[dict[str, Any]]:
    """Draft a question for each of the frame's roles that the campaign does not ask about."""
    others = frame.roles.exclude(pk__in=campaign.questions.values("role"))
    return [
        asdict(plain_question(lexicon.Frame(frame.name), lexicon.RoleDefinition(role.name)))
        | {"role": role.pk, "example": role.example}
        for role in others
    ]


def preview_tasks(campaign: Campaign, frame_id: int | None = None) -> list[dict[str, Any]]:
    items = campaign.items.filter(
        frame__in=campaign.questions.values("frame"), document__ready=True
    )
    items = items.filter(frame=frame_id) if frame_id else items
    return [task_data(campaign, item) for item in items.order_by("pk")[:PREVIEWED]]
