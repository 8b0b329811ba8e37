"""What every reader returns, and the promises that it keeps about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from expansion.lexicon import Lexicon
from expansion.sentences import Instance, Mention, Role, Sentence


@dataclass(frozen=True)
class Contents:
    sentences: tuple[Sentence, ...]
    lexicon: Lexicon
    defects: tuple[str, ...]  # one line each: file, place, and what was dropped or repaired
    format: str


def assemble(
    sentences: Iterable[Sentence],
    *,
    format: str,
    name: str,
    lexicon: Lexicon | None = None,
    defects: Iterable[str] = (),
) -> Contents:
    """Contents with unique ids, sound links, and a lexicon that covers the sentences."""
    settled, repairs = settle(sentences)
    lines = (*defects, *(f"{name}, {repair}" for repair in repairs))
    return Contents(
        settled, (lexicon or Lexicon()).covering(settled), tuple(map(one_line, lines)), format
    )


def settle(sentences: Iterable[Sentence]) -> tuple[tuple[Sentence, ...], list[str]]:
    """Give each sentence an id of its own and drop links that lead nowhere; list the repairs."""
    repairs: list[str] = []
    identified = _with_unique_ids(list(sentences), repairs)
    lengths = {(sentence.document, sentence.id): len(sentence.text) for sentence in identified}
    return tuple(_with_sound_links(s, lengths, repairs) for s in identified), repairs


def mentions(role: Role) -> tuple[Mention, ...]:
    return (role.antecedent, *role.candidates) if role.antecedent else role.candidates


def one_line(message: str) -> str:
    return " ".join(message.split())


def _with_unique_ids(sentences: list[Sentence], repairs: list[str]) -> list[Sentence]:
    given = {(sentence.document, sentence.id) for sentence in sentences}
    used: set[tuple[str, str]] = set()
    positions: dict[str, int] = {}
    for index, sentence in enumerate(sentences):
        document, key = sentence.document, sentence.id
        position = positions[document] = positions.get(document, 0) + 1
        if not key or (document, key) in used:
            key = f"{key}-{position}" if key else f"s{position}"
            while (document, key) in given or (document, key) in used:
                key += "b"
            if sentence.id:
                repairs.append(f"sentence {sentence.id}: the id is taken; renamed to {key}")
            sentences[index] = replace(sentence, id=key)
        used.add((document, key))
    return sentences


def _with_sound_links(
    sentence: Sentence, lengths: Mapping[tuple[str, str], int], repairs: list[str]
) -> Sentence:
    def is_sound(mention: Mention) -> bool:
        length = lengths.get((sentence.document, mention.sentence))
        if length is not None and all(end <= length for _, end in mention.spans):
            return True
        repairs.append(
            f"sentence {sentence.id}: dropped a link to words that the document lacks"
            f" (in sentence {mention.sentence})"
        )
        return False

    def mend(instance: Instance) -> Instance:
        roles = (
            replace(
                role,
                antecedent=link if (link := role.antecedent) and is_sound(link) else None,
                candidates=tuple(filter(is_sound, role.candidates)),
            )
            for role in instance.roles
        )
        return replace(instance, roles=tuple(roles))

    if not any(mentions(role) for instance in sentence.frames for role in instance.roles):
        return sentence
    return replace(sentence, frames=tuple(map(mend, sentence.frames)))
