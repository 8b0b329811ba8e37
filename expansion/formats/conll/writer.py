"""Write the CoNLL dialects. What the columns of CoNLL-U lack goes into MISC and comments."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from expansion.formats.conll import comments
from expansion.formats.conll.attributes import attributes_of, with_attributes
from expansion.formats.conll.blocks import Row
from expansion.formats.conll.comments import MADE_UP, beyond_attributes, note_line
from expansion.formats.conll.details import KEY, kept_under, table_of
from expansion.formats.conll.role_blocks import conll2009_blocks, sesame_blocks
from expansion.formats.conll.table import CONTROL, NAMES, Table, block_of, tidy, with_small_root
from expansion.formats.destination import write_file
from expansion.formats.records import Record, sentence_record
from expansion.formats.registry import METADATA_KEYS
from expansion.lexicon import Lexicon, Usage
from expansion.sentences import Sentence

_Blocks = Callable[[Iterable[Sentence], Counter[str], Usage], Iterator[str]]
_NOTED = {
    "id": "ids that have spaces or recur in another document",
    "document": "document names with control characters or outer spaces",
    "text": "texts with control characters, outer spaces or characters outside all tokens",
    "tokens": "tokens with values that a column cannot hold",
    "complete": "marks that a sentence is complete",
    "non_targets": "sentences' lists of words that are no target",
    "metadata": "sentences' metadata",
    "roles": "annotations with links or flags on their roles",
    "flags": "annotations' flags",
    "labels": "annotations' further layers",
    "note": "annotators' notes",
    "provenance": "annotations' provenance",
}


def _write(
    blocks: _Blocks, sentences: Iterable[Sentence], lexicon: Lexicon, path: Path
) -> list[str]:
    usage, losses = Usage(), Counter[str]()
    write_file(path, map(str.encode, blocks(sentences, losses, usage)))
    lines = [f"{what} ({count:,})" for what, count in losses.items() if count]
    return lines + usage.losses(lexicon)


def _conllu_blocks(
    sentences: Iterable[Sentence], losses: Counter[str], usage: Usage
) -> Iterator[str]:
    document = _unnamed_document(sentences)
    losses["Left out: names of documents that were imported without one"] += document is not None
    ids: set[str] = set()
    noted: Counter[str] = Counter()
    for sentence in usage.noting(sentences):
        table, is_made_up = table_of(sentence, losses)
        if not table:
            losses["Left out: sentences without a word"] += 1
            continue
        values = {comments.ID: _free_id(sentence, ids), comments.TEXT: _shown(sentence, table)}
        if sentence.document != document:
            document, values[comments.DOCUMENT] = sentence.document, tidy(sentence.document, " ")
        lines = comments.comment_lines(values, kept_under(sentence.metadata).get("comments"))
        lines += [MADE_UP] * is_made_up
        note = _sentence_note(sentence, values, table, losses)
        noted.update(note.keys())
        lines += _add_frames(sentence, table, note, losses, noted)
        yield "\n".join(lines) + "\n" + _rows(table)
    for key, what in _NOTED.items():
        losses[f"Kept only in comments that other programs ignore: {what}"] += noted[key]


def _unnamed_document(sentences: Iterable[Sentence]) -> str | None:
    """Return the only document's name if it came without `newdoc`, so as to leave without it."""
    rest = iter(sentences)
    first = next(rest, None)
    if first and kept_under(first.metadata).get("unnamed"):
        return first.document if all(s.document == first.document for s in rest) else None
    return None


def _free_id(sentence: Sentence, taken: set[str]) -> str:
    key = tidy(sentence.id, "_")
    if key in taken:
        key = f"{tidy(sentence.document, '_')}-{key}"
    while key in taken:
        key += f"-{len(taken)}"
    taken.add(key)
    return key


def _shown(sentence: Sentence, table: Table) -> str:
    """Return the text as a comment can hold it, and as the words spell it."""
    text = sentence.text
    if table.is_exact and text == text.strip() and (text.isprintable() or not CONTROL.search(text)):
        forms = (form for form, _, _ in table.surfaces()) if table.others else table.columns["FORM"]
        if "".join(text.split()) == "".join("".join(forms).split()):
            return text
    return table.spelled()


def _sentence_note(
    sentence: Sentence, values: Mapping[str, str], table: Table, losses: Counter[str]
) -> Record:
    fields = {
        "id": sentence.id != values[comments.ID] and sentence.id,
        "document": values.get(comments.DOCUMENT, sentence.document) != sentence.document
        and sentence.document,
        "text": sentence.text != values[comments.TEXT] and sentence.text,
        "tokens": not (table.is_exact and _is_found_again(sentence, values[comments.TEXT], table))
        and sentence_record(replace(sentence, frames=())).get("tokens"),
        "complete": sentence.complete,
        "non_targets": sentence.non_targets,
        "metadata": _general(sentence.metadata, losses),
    }
    losses["Left out: mentions in coreference chains"] += len(sentence.coreference)
    losses["Left out: constituent trees"] += sentence.tree is not None
    return {key: value for key, value in fields.items() if value}


def _is_found_again(sentence: Sentence, shown: str, table: Table) -> bool:
    """Say whether a reader finds each word in its place, and not among letters outside tokens."""
    if shown == sentence.text:
        return True
    again = replace(table)
    return again.align(sentence.text) is None and list(again.spans) == list(table.spans)


def _add_frames(
    sentence: Sentence, table: Table, note: Record, losses: Counter[str], noted: Counter[str]
) -> list[str]:
    """Put a sentence's frames into MISC, and return the line of its note if it has one."""
    placed = [attributes_of(instance, table) for instance in sentence.frames]
    order = sorted(range(len(placed)), key=lambda position: placed[position][0])
    misc = table.columns["MISC"] = list(table.columns["MISC"])
    ranks: dict[int, int] = defaultdict(int)
    extras = []
    for index, position in enumerate(order):
        (word, attributes), instance = placed[position], sentence.frames[position]
        ranks[word] += 1
        misc[word] = with_attributes(misc[word], attributes, ranks[word])
        if extra := beyond_attributes(instance, _general(instance.provenance, losses)):
            noted.update(extra.keys())
        extras.append(extra if index == position else extra | {"position": position})
    if any(extras):
        note["frames"] = extras
    if "tokens" in note or "non_targets" in note:
        note["text"] = sentence.text  # their offsets are checked against it
    return [note_line(note, table, [placed[position] for position in order])] if note else []


def _general(values: Mapping[str, Any], losses: Counter[str]) -> Record:
    if not values:
        return {}
    general = {key: value for key, value in values.items() if key not in METADATA_KEYS}
    losses["Left out: details of other formats"] += len(general) + (KEY in values) < len(values)
    return general


def _rows(table: Table) -> str:
    columns = table.columns | {"DEPREL": with_small_root(table.columns["DEPREL"])}
    block = block_of([columns[name] for name in NAMES])
    if not table.others:
        return block
    lines = block.split("\n")
    # A multiword token stands before its first word, and after the empty nodes there.
    for row in sorted(table.others, key=_place)[::-1]:
        lines.insert(min(_place(row)[0], len(table)), "\t".join(row))
    return "\n".join(lines)


def _place(row: Row) -> tuple[int, bool]:
    is_range = "-" in row[0]
    return int(row[0].partition("-" if is_range else ".")[0]) - is_range, is_range


write_conllu = partial(_write, _conllu_blocks)
write_conll2009 = partial(_write, conll2009_blocks)
write_sesame = partial(_write, sesame_blocks)
