"""Write sentences in the columns of CoNLL-2009, with roles as heads or as open-sesame's spans."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from expansion.formats.conll.arguments import TARGET, role_name, unit_of
from expansion.formats.conll.attributes import marks_of, unit_attribute, with_attributes
from expansion.formats.conll.blocks import EMPTY, Column
from expansion.formats.conll.details import KEY, depths, kept_under, table_of
from expansion.formats.conll.table import Table, block_of, tidy
from expansion.lexicon import Usage
from expansion.sentences import Instance, Sentence, Spans

_LEFT_OUT = "Left out: "


def conll2009_blocks(
    sentences: Iterable[Sentence], losses: Counter[str], usage: Usage
) -> Iterator[str]:
    for sentence, table in _tables(usage.noting(sentences), losses):
        words = _Words(table, losses)
        losses[_LEFT_OUT + "sentences' ids"] += 1
        # A word has room for one frame. Each further one gets a copy of the sentence.
        blocks: list[dict[int, Instance]] = [{}]
        for instance in sentence.frames:
            if (word := words.heads_of(instance.target)[0]) in blocks[0]:
                blocks.append({word: instance})
            else:
                blocks[0][word] = instance
        losses["Repeated: sentences, for a further frame on one word"] += len(blocks) - 1
        for block in blocks:
            marks, flags, frames, arguments = [EMPTY] * len(table), {}, {}, []
            for word, instance in sorted(block.items(), key=lambda item: item[0]):
                marks[word] = with_attributes(EMPTY, marks_of(instance))
                flags[word], frames[word] = "Y", _spelled(instance.frame or None, _cell, losses)
                arguments.append(_heads_column(instance, words, losses))
                is_implied = (instance.lu or "") in ("", unit_of(table, [word]))
                losses[_LEFT_OUT + "lexical units that the lemma does not tell"] += not is_implied
                is_one_word = instance.target == (table.spans[word],)
                losses["Reduced to their head word: targets"] += not is_one_word
            features = table.columns["FEATS"]
            predicates = [words.column(flags), words.column(frames), *arguments]
            yield block_of([*words.before, features, marks, *words.after, *predicates])


def sesame_blocks(
    sentences: Iterable[Sentence], losses: Counter[str], usage: Usage
) -> Iterator[str]:
    for number, (sentence, table) in enumerate(_tables(usage.noting(sentences), losses)):
        if not sentence.frames:
            losses[_LEFT_OUT + "sentences without a frame"] += 1
            continue
        words = _Words(table, losses)
        losses["Replaced by numbers: sentences' ids"] += sentence.id != str(number)
        losses[_LEFT_OUT + "sentences' morphological features"] += {*table.columns["FEATS"]} != {
            "_"
        }
        for instance in sentence.frames:
            target = sorted({word for run in words.runs(instance.target) for word in run})
            name = _unit(instance, table, target, losses)
            exact = {} if name == instance.lu else unit_attribute(instance)
            marks = words.column({target[0]: with_attributes(EMPTY, exact | marks_of(instance))})
            unit = words.column(dict.fromkeys(target, name))
            cell = _spelled(instance.frame or None, _cell, losses)
            frame = words.column(dict.fromkeys(target, cell))
            numbers, roles = [str(number)] * len(table), _spans_column(instance, words, losses)
            yield block_of([*words.before, numbers, marks, *words.after, unit, frame, roles])


class _Words:
    def __init__(self, table: Table, losses: Counter[str]) -> None:
        self.table, self._losses = table, losses
        cells = table.columns
        tags = cells["XPOS"]
        if EMPTY in tags:
            tags = [pos if t == EMPTY else t for t, pos in zip(tags, cells["UPOS"], strict=True)]
        # Gold and predicted columns are both filled, as programs read one or the other.
        self.before = [cells["FORM"], cells["LEMMA"], cells["LEMMA"], tags, tags]
        self.after = [cells["HEAD"], cells["HEAD"], cells["DEPREL"], cells["DEPREL"]]
        self._heads: list[int] | None = None
        self._depths: list[int] = []

    def column(self, cells: dict[int, str], blank: str = EMPTY) -> Column:
        column = [blank] * len(self.table)
        for word, cell in cells.items():
            column[word] = cell
        return column

    def runs(self, spans: Spans) -> list[range]:
        """Return the words of each span. A span of mere spaces goes to its neighbour."""
        runs = []
        for span in spans:
            run = self.table.covered(span)
            if not run or self.table.span(run) != span:
                self._losses["Moved to the bounds of words: spans"] += 1
            nearest = min(run.start, len(self.table) - 1)
            runs.append(run or range(nearest, nearest + 1))
        return runs

    def heads_of(self, spans: Spans) -> list[int]:
        """Return the highest word of each span that does not depend on another of them."""
        runs = self.runs(spans)
        if len(runs) == 1 == len(runs[0]):
            return [runs[0].start]
        if self._heads is None:
            self._heads = self.table.heads() or []
            self._depths = depths(self._heads)
        if not self._heads:
            self._losses["Given by their last word, for want of a parse: spans"] += len(runs)
            return list(dict.fromkeys(run[-1] for run in runs))
        forms, heads = self.table.columns["FORM"], self._heads
        tops = []
        for run in runs:
            top = min(run, key=self._depths.__getitem__)
            if not forms[top].isalnum():  # punctuation often hangs higher than its phrase
                worded = (word for word in run if any(map(str.isalnum, forms[word])))
                top = min(worded, key=self._depths.__getitem__, default=top)
            tops.append(top)
        free = [t for t in tops if heads[t] == t or not any(heads[t] in run for run in runs)]
        return list(dict.fromkeys(free or tops))


def _tables(
    sentences: Iterable[Sentence], losses: Counter[str]
) -> Iterator[tuple[Sentence, Table]]:
    document = None
    for sentence in sentences:
        table, _ = table_of(sentence, losses)
        losses[_LEFT_OUT + "documents' names"] += sentence.document != document
        document = sentence.document
        if not table:
            losses[_LEFT_OUT + "sentences without a word"] += 1
            continue
        _count_sentence(sentence, table, losses)
        for instance in sentence.frames:
            _count_instance(instance, losses)
        yield sentence, table


def _heads_column(instance: Instance, words: _Words, losses: Counter[str]) -> Column:
    imported = kept_under(instance.provenance).get("labels")
    cells: dict[int, str] = {}
    for role in instance.overt_roles:
        name = _spelled(role.name, _role_cell, losses)
        losses["Reduced to their head words: roles"] += 1
        for part, word in enumerate(words.heads_of(role.spans)):
            label = "C-" + name if part else name
            if isinstance(imported, dict):
                was = imported.get(str(words.table.spans[word][0]))
                label = was if was in (name, f"C-{name}", f"R-{name}") else label
            cells[word] = f"{cells[word]}|{label}" if word in cells else label
    return words.column(cells)


def _spans_column(instance: Instance, words: _Words, losses: Counter[str]) -> Column:
    cells: dict[int, str] = {}
    for role in instance.overt_roles:
        name = _spelled(role.name, _role_cell, losses)
        for run in words.runs(role.spans):
            if not cells.keys().isdisjoint(run):
                losses[_LEFT_OUT + "spans of roles that overlap an earlier one"] += 1
                continue
            cells.update(dict.fromkeys(run, f"I-{name}"))
            cells[run.start] = f"B-{name}" if len(run) > 1 else f"S-{name}"
    return words.column(cells, "O")


def _unit(instance: Instance, table: Table, target: list[int], losses: Counter[str]) -> str:
    """Return a unit's name with a suffix, which open-sesame needs to find its targets."""
    spelled = " ".join(table.columns["FORM"][word].lower() for word in target)
    unit = tidy(instance.lu or unit_of(table, target) or spelled, " ")
    unit = unit if "." in unit else f"{unit}.idio"
    losses["Made up or respelled: lexical units"] += unit != instance.lu
    return unit


def _spelled(name: str | None, spell: Callable[[str], str], losses: Counter[str]) -> str:
    if name is None:
        return EMPTY
    if (cell := spell(name)) != name:
        losses["Respelled: names that the columns cannot hold"] += 1
    return cell


@lru_cache(maxsize=1 << 14)
def _cell(name: str) -> str:
    cell = tidy(name, "_").replace("|", "_").replace("*", "_")
    return f"{cell}_" if cell in (EMPTY, "-") else cell


@lru_cache(maxsize=1 << 14)
def _role_cell(name: str) -> str:
    """Spell a role so that it is not read as the target, a part of a role or a span's tag."""
    cell = _cell(name)
    is_taken = (
        cell in (TARGET, "O") or role_name(cell) != cell or cell[:2] in ("B-", "I-", "E-", "S-")
    )
    return f"_{cell}" if is_taken else cell


def _count_sentence(sentence: Sentence, table: Table, losses: Counter[str]) -> None:
    """Count what these dialects, which have no comments and no MISC, cannot hold."""
    details, cells = kept_under(sentence.metadata), table.columns
    counts = {
        "texts' exact spacing": sentence.text != " ".join(cells["FORM"]),
        "sentences' universal tags, beside finer ones": any(t.tag for t in sentence.tokens),
        "tokens' values that a column cannot hold": not table.is_exact,
        "multiword tokens and empty nodes": len(table.others),
        "sentences' comments, DEPS and MISC": bool(details.keys() & {"comments", "DEPS", "MISC"}),
        "marks that a sentence is complete": sentence.complete,
        "words that are marked as no target": len(sentence.non_targets),
        "mentions in coreference chains": len(sentence.coreference),
        "constituent trees": sentence.tree is not None,
        "sentences' metadata": len(sentence.metadata) > (KEY in sentence.metadata),
    }
    losses.update({_LEFT_OUT + what: count for what, count in counts.items() if count})


def _count_instance(instance: Instance, losses: Counter[str]) -> None:
    counts = {
        "annotations' flags": len(instance.flags),
        "labels on further layers": len(instance.labels),
        "annotators' notes": bool(instance.note),
        "annotations' provenance": len(instance.provenance) > (KEY in instance.provenance),
    }
    losses.update({_LEFT_OUT + what: count for what, count in counts.items() if count})
    for role in instance.roles:
        if role.null or not role.spans:
            losses[_LEFT_OUT + "null instantiations and other roles without words"] += 1
        if role.antecedent or role.candidates or role.mentions or role.flags:
            losses[_LEFT_OUT + "roles' links and flags"] += 1
