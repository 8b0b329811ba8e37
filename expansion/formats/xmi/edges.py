"""Trim annotations, since INCEpTION's neither begin nor end with white space."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from expansion.formats.markup import storable
from expansion.sentences import Instance, Mention, Role, Sentence, Span, Spans

LinkedTexts = Mapping[tuple[str, str], str]
"""These are the texts of the sentences that antecedents lie in, by document and id."""


def trimmed(text: str, start: int, end: int) -> Span:
    inner = text[start:end].lstrip()
    return end - len(inner), end - len(inner) + len(inner.rstrip())


def linked_texts(sentences: Iterable[Sentence]) -> LinkedTexts:
    """Gather the texts of linked sentences beforehand, since a link may point ahead."""
    wanted = {
        (sentence.document, role.antecedent.sentence)
        for sentence in sentences
        for instance in sentence.frames
        for role in instance.roles
        if role.antecedent
    }
    if not wanted:
        return {}
    return {(s.document, s.id): storable(s.text) for s in sentences if (s.document, s.id) in wanted}


def trimmed_instance(instance: Instance, text: str, document: str, linked: LinkedTexts) -> Instance:
    spans = [*instance.target, *(span for role in instance.roles for span in role.spans)]
    is_tight = all(text[start:end] == text[start:end].strip() for start, end in spans)
    if is_tight and not any(role.antecedent for role in instance.roles):  # as most are
        return instance

    def trimmed_role(role: Role) -> Role:
        if link := role.antecedent:
            spans = _trimmed_spans(linked[document, link.sentence], link.spans)
            link = Mention(link.sentence, spans) if spans else None
        return Role(role.name, _trimmed_spans(text, role.spans), role.null, link)

    # A predicate without width would be lost, so a target of nothing but white space stays.
    target = _trimmed_spans(text, instance.target) or instance.target
    return replace(instance, target=target, roles=tuple(map(trimmed_role, instance.roles)))


def _trimmed_spans(text: str, spans: Spans) -> Spans:
    return tuple((a, b) for a, b in (trimmed(text, *span) for span in spans) if a < b)
