"""An item as a worker's browser gets it, and the browser's answer as spans."""

from collections.abc import Sequence
from typing import Any

from annotator.crowds.models import Campaign, Design, Item, Question
from expansion.crowd import WORD, Filler, Predicate, gap_lines
from expansion.errors import InputError
from expansion.sentences import overlap, shifted


def questions_of(item: Item) -> list[Question]:
    return list(Question.objects.filter(campaign=item.campaign_id, frame=item.frame_id))


def task_data(campaign: Campaign, item: Item) -> dict[str, Any]:
    """It holds no id, and nothing that stems from an annotation, so gold looks like the rest."""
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
    """From the numbers of the first and the last token, counted through the whole context."""
    if marked is None:
        return None
    first, last = marked
    for tokens in item.sentences:
        if 0 <= first <= last < len(tokens):
            return item.offset + tokens[first][0], item.offset + tokens[last][1]
        first, last = first - len(tokens), last - len(tokens)
    raise InputError("An answer is some neighbouring words of one sentence of the text.")
