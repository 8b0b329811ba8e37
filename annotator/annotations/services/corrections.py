"""Correct a sentence's bounds, tokens, lemmas and tags. Annotations keep their characters."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from django.db.models import F, Q

from annotator.annotations.models import Completion, Filling, Instance
from annotator.annotations.services import hooks
from annotator.annotations.services.chains import Coreference
from annotator.annotations.services.content import content_of
from annotator.annotations.services.decisions import held_spans
from annotator.annotations.services.index import reindex, with_current
from annotator.annotations.services.usage import ANNOTATED
from annotator.jobs.services.queue import retrain_soon
from annotator.lib.errors import Outdated
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.texts.models import Document, Sentence
from annotator.texts.services.editions import has_had_key, keep_edition
from annotator.texts.services.index import forget_sentences, index_sentences
from annotator.texts.services.tokens import holds, is_cut
from expansion import syntax
from expansion.errors import InputError
from expansion.formats import check_length
from expansion.sentences import Parse, shifted

PARTS_OF_SPEECH = (
    "NOUN", "VERB", "ADJ", "ADV", "PROPN", "PRON", "AUX", "ADP", "DET", "NUM", "PART", "CCONJ",
    "SCONJ", "INTJ", "PUNCT", "SYM", "X",
)  # fmt: skip
_MAX_LEMMA = 100
_CORRECTED = "The sentence has been corrected meanwhile. Load it again."
_LOADING = threading.Lock()


def preload_parser(language: str) -> None:
    """Load the parser while somebody chooses their first correction."""
    if syntax.has_pipeline(language):
        threading.Thread(target=_parser_for, args=[language], daemon=True).start()


def _parser_for(language: str) -> None:
    with _LOADING, suppress(InputError):  # which the correction itself will report
        syntax.load_pipeline(language)


def correct(actor: Actor, sentence: Sentence, request: Mapping[str, Any]) -> list[int]:
    """Apply a correction, and return the ids of the sentences that take this one's place."""
    actor.require(Rank.ANNOTATOR)
    if request["edition"] != sentence.edition:
        raise Outdated(_CORRECTED)
    action, node = request["action"], request["word"]
    if not 0 <= node < len(sentence.parse):
        raise InputError(f"The sentence has no word numbered {node}.")
    old, word = [sentence], sentence.graph.word(node)
    if action == "tag":
        parse = _retagged(sentence.parse, node, request["lemma"], request["pos"])
        new = [_edition(sentence, parse)]
        summary = f"Tagged “{word}” as {request['pos']}, with the lemma {parse[node].lemma}."
    elif action == "split word":
        new, summary = [_split_word(sentence, node, request["at"])], f"Split the word “{word}”."
    elif action == "join words":
        if node + 1 == len(sentence.parse):
            raise InputError("That is the last word of the sentence.")
        new = [_edition(sentence, syntax.join_tokens(sentence.text, sentence.parse, node))]
        summary = f"Joined “{word}” to the next word."
    elif action == "split sentence":
        new, summary = _halves(sentence, node), f"Began a new sentence at “{word}”."
    elif action == "join sentences":
        old.append(_following(sentence))
        new, summary = [_joined(*old)], f"Joined the sentences {sentence.key} and {old[1].key}."
    else:
        raise InputError("That is no correction.")
    if any(map(held_spans, old)):
        raise InputError(
            "Words of this sentence have been handed out. Correct it once they are done."
        )
    if action != "tag":
        for row in new:
            _reparse(row, old, actor.project.language)
    return _store(actor, old, new, summary)


def _edition(sentence: Sentence, parse: Parse, **changes: Any) -> Sentence:
    fields = {f.attname: getattr(sentence, f.attname) for f in Sentence._meta.concrete_fields}
    row = Sentence(**fields | {"edition": sentence.edition + 1} | changes)
    row.set_parse(parse)
    return row


def _retagged(parse: Parse, node: int, lemma: str, pos: str) -> Parse:
    token, lemma = parse[node], " ".join(lemma.split())
    if not 0 < len(lemma) <= _MAX_LEMMA or "\0" in lemma:
        raise InputError(f"A lemma has 1 to {_MAX_LEMMA} characters.")
    if pos not in (*PARTS_OF_SPEECH, token.pos):
        raise InputError(f"A part of speech is one of {', '.join(PARTS_OF_SPEECH)}.")
    tag = token.tag if pos == token.pos and lemma == token.lemma else ""  # it would overrule them
    return (*parse[:node], token._replace(lemma=lemma, pos=pos, tag=tag), *parse[node + 1 :])


def _split_word(sentence: Sentence, node: int, letters: int) -> Sentence:
    text, parse = sentence.text, sentence.parse
    start, end = parse[node][:2]
    word = text[start:end]
    if letters < 0 or not (word[:letters].strip() and word[letters:].strip()):
        raise InputError("A word can only be split between two of its letters.")
    return _edition(sentence, syntax.split_token(text, parse, node, start + letters))


def _halves(sentence: Sentence, node: int) -> list[Sentence]:
    if node == 0:
        raise InputError("The sentence begins with that word already.")
    text, parse, cut = sentence.text, sentence.parse, sentence.parse[node].start
    keys = (f"{sentence.key}-{number}" for number in count(2))
    key = next(key for key in keys if not has_had_key(sentence.document_id, key))
    head = syntax.part_of(parse, 0, node, 0)
    tail = syntax.part_of(parse, node, len(parse), cut)
    ending = max(len(text[:cut].rstrip()), head[-1].end)
    second = {"id": None, "key": key, "start": sentence.start + cut, "text": text[cut:]}
    halves = [
        _edition(sentence, head, text=text[:ending], tree=None),
        _edition(sentence, tail, tree=None, **second),
    ]
    marks = Completion.objects.filter(document=sentence.document_id).order_by("pk")
    for half in halves:  # it may have been complete before a merge
        latest = marks.filter(start__lte=half.start, end__gte=half.end).last()
        half.complete |= bool(latest and latest.complete)
    return halves


def _following(sentence: Sentence) -> Sentence:
    following = (
        sentence.document.sentences.filter(start__gt=sentence.start).order_by("start").first()
    )
    if following is None:
        raise InputError("That is the last sentence of its document.")
    if following.is_test != sentence.is_test:
        raise InputError("Only one of the two is in the test set, which must stay as it was drawn.")
    if not following.is_parsed:
        raise InputError("The next sentence is not parsed yet.")
    return following


def _joined(first: Sentence, second: Sentence) -> Sentence:
    offset = second.start - first.start
    text = first.text.ljust(offset) + second.text
    check_length(text, "The two together")
    return _edition(
        first,
        syntax.concatenated(first.parse, second.parse, offset),
        edition=max(first.edition, second.edition) + 1,  # new to the annotations of both
        text=text,
        tree=None,
        complete=first.complete and second.complete,
        parse_supplied=first.parse_supplied or second.parse_supplied,
        metadata=second.metadata | first.metadata,
    )


def _reparse(row: Sentence, old: Sequence[Sentence], language: str) -> None:
    """Parse again. Old words keep their lemmas and tags, which somebody may have corrected."""
    if row.parse_supplied or not syntax.has_pipeline(language):
        return
    _parser_for(language)
    known = {(s.start + t.start, s.start + t.end): t for s in old for t in s.parse}
    tokens = []
    for token in syntax.parse_tokens(row.text, row.parse, language):
        was = known.get((row.start + token.start, row.start + token.end), token)
        tokens.append(token._replace(lemma=was.lemma, pos=was.pos, tag=was.tag))
    row.set_parse(tuple(tokens))


@under_project_lock
def _store(actor: Actor, old: list[Sentence], new: list[Sentence], summary: str) -> list[int]:
    project, old_ids = actor.project, [row.pk for row in old]
    present = Sentence.objects.filter(pk__in=old_ids).order_by("start")
    state = "edition", "complete", "is_test"
    if [*present.values_list(*state)] != [tuple(getattr(row, f) for f in state) for row in old]:
        raise Outdated(_CORRECTED)
    if len(new) > len(old):
        _check_nothing_is_cut(old[0], new)
    for row in old:
        keep_edition(row)
    forget_sentences(project, old_ids)
    for row in new:
        row.save()
        Instance.objects.filter(sentence__in=old_ids, start__gte=row.start).update(sentence=row)
    summary += "".join(follow(old, new) for follow in hooks.after_correction)
    new_ids = [row.pk for row in new]
    present.exclude(pk__in=new_ids).delete()
    size = F("sentence_count") + len(new) - len(old)
    Document.objects.filter(pk=old[0].document_id).update(sentence_count=size)

    index_sentences(project, new)
    reindex(project, Instance.objects.filter(sentence__in=new_ids))
    actor.record("correction", f"{old[0].document.name}: {summary}", is_upheaval=True)
    retrain_soon(actor)
    return new_ids


def _check_nothing_is_cut(sentence: Sentence, halves: Sequence[Sentence]) -> None:
    for instance in with_current(sentence.instance_set.filter(status__in=ANNOTATED)).order_by("pk"):
        spans = list(content_of(instance.current).spans()) if instance.current else []
        if not any(holds(half, spans) for half in halves):
            word = sentence.text[instance.start - sentence.start : instance.end - sentence.start]
            raise InputError(f"The annotation of “{word}” would lie in both. Change it first.")
    links = Filling.objects.filter(
        ~Q(antecedent=[]), revision__current_of__document=sentence.document
    )
    for spans in links.values_list("antecedent", flat=True):
        if is_cut(spans, sentence, halves):
            raise InputError("A missing role is linked to words that would lie in both.")
    for mention in Coreference([sentence.document_id]).of(sentence):
        if is_cut(shifted(mention.spans, sentence.start), sentence, halves):
            raise InputError("A mention in a chain would lie in both. Take it out of that first.")
