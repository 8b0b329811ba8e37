"""A browser's token numbers mean the sentence as it saw it, which may have been corrected since."""

from bisect import bisect_right
from collections.abc import Iterable

from annotator.lib.errors import Outdated
from annotator.lib.json_requests import MAX_ID
from annotator.projects.models import Project
from annotator.texts.models import FormerSentence, Sentence

# Every save asks this, and the ORM takes longer to compile it than the database to answer.
_AS_SEEN = """SELECT sentence.* FROM texts_sentence AS sentence
    JOIN texts_document AS document ON document.id = sentence.document_id AND document.ready
    WHERE sentence.project_id = %s AND sentence.id = %s AND sentence.edition = %s"""


def sentence_as_seen(project: Project, sentence_id: int, edition: int) -> tuple[Sentence, bool]:
    """Return the sentence in that edition, and whether it still is so and thus a stored row."""
    if max(sentence_id, edition) <= MAX_ID:
        for sentence in Sentence.objects.raw(_AS_SEEN, [project.pk, sentence_id, edition]):
            return sentence, True
    editions = FormerSentence.objects.filter(
        document__project=project, document__ready=True, number=sentence_id
    )
    if not (former := editions.filter(edition=edition).first()):
        raise Outdated("That sentence is not in this project, or no longer.")
    return _as_it_was(project, former), False


def former_editions(project: Project, document_id: int, offset: int) -> list[Sentence]:
    """Return the sentences that this place lay in before corrections, the latest first."""
    formers = FormerSentence.objects.filter(document=document_id, start__lte=offset)
    found = (_as_it_was(project, former) for former in formers.order_by("-pk"))
    return [sentence for sentence in found if offset < sentence.end]


def check_not_cut(reach: int, present: Sentence | None, **named: object) -> None:
    """Refuse offsets, up to `reach`, that fit the named sentence only as it was before.

    An id or a key always keeps its start. So offsets that still fit mean the same characters.
    """
    if present is None or reach > len(present.text):
        texts = FormerSentence.objects.filter(**named).values_list("text", flat=True)
        if any(reach <= len(text) for text in texts):
            raise Outdated("The sentence has been split, or joined to another. Read it again.")


def has_had_key(document_id: int, key: str) -> bool:
    models = Sentence, FormerSentence
    return any(model.objects.filter(document=document_id, key=key).exists() for model in models)


def _as_it_was(project: Project, former: FormerSentence) -> Sentence:
    fields = ("document_id", "edition", "start", "text", "tokens")
    facts = {name: getattr(former, name) for name in fields}
    return Sentence(pk=former.number, project=project, **facts)


def sentence_at(document_id: int, offset: int) -> Sentence:
    return Sentence.objects.filter(document_id=document_id, start__lte=offset).latest("start")


def present_id(project: Project, sentence_id: int) -> int:
    """Return the sentence's id, or the id of the one that it has been joined to."""
    formers = FormerSentence.objects.filter(document__project=project, number=sentence_id)
    former = formers.order_by("edition").last()
    return sentence_at(former.document_id, former.start).pk if former else sentence_id


class TextOrder:
    """The order of sentences in the text, which is that of their ids except after a split."""

    def __init__(self, project: Project) -> None:
        formers = FormerSentence.objects.filter(document__project=project, edition=0)
        originals = sorted(formers.values_list("document", "start", "number"))
        corrected = Sentence.objects.filter(document__in=formers.values("document"), edition__gt=0)
        self.halves: dict[int, tuple[int, int]] = {}  # each after the id that it was a part of
        for pk, *place in corrected.values_list("pk", "document", "start") if originals else ():
            *_, number = originals[bisect_right(originals, (*place, MAX_ID)) - 1]
            if number != pk:
                self.halves[pk] = number, place[1]

    def key(self, sentence_id: int) -> tuple[int, int]:
        return self.halves.get(sentence_id, (sentence_id, 0))

    def sorted(self, ids: Iterable[int]) -> list[int]:
        return sorted(ids, key=self.key if self.halves else None)


def keep_edition(sentence: Sentence) -> None:
    fields = ("document_id", "edition", "start", "key", "text", "tokens", "tree", "metadata")
    FormerSentence.objects.create(number=sentence.pk, **{f: getattr(sentence, f) for f in fields})
