"""Count what CoNLL-2009 and open-sesame, which have no comments and no MISC, cannot hold."""

from collections import Counter

from expansion.formats.conll.details import KEY, kept_under
from expansion.formats.conll.table import Table
from expansion.sentences import Instance, Sentence

LEFT_OUT = "Left out: "


def count_sentence(sentence: Sentence, table: Table, losses: Counter[str]) -> None:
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
    _add(counts, losses)


def count_instance(instance: Instance, losses: Counter[str]) -> None:
    counts = {
        "annotations' flags": len(instance.flags),
        "labels on further layers": len(instance.labels),
        "annotators' notes": bool(instance.note),
        "annotations' provenance": len(instance.provenance) > (KEY in instance.provenance),
    }
    _add(counts, losses)
    for role in instance.roles:
        if role.null or not role.spans:
            losses[LEFT_OUT + "null instantiations and other roles without words"] += 1
        if role.antecedent or role.candidates or role.mentions or role.flags:
            losses[LEFT_OUT + "roles' links and flags"] += 1


def _add(counts: dict[str, int], losses: Counter[str]) -> None:
    for what, count in counts.items():
        if count:
            losses[LEFT_OUT + what] += count
