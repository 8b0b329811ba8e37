"""A campaign's templates and tasks, for its manager to look over."""

from dataclasses import asdict
from typing import Any

from django.db.models import Count

from annotator.crowds.models import Campaign
from annotator.crowds.services.tasks import task_data
from annotator.lexicon.models import Frame
from expansion import lexicon
from expansion.crowd import Predicate, gap_lines, plain_question

PREVIEWED = 10


def templates_of(campaign: Campaign) -> list[dict[str, Any]]:
    """The frame with the most items first."""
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
    """A draft for each of the frame's other roles."""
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
