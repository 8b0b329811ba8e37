"""Give our parser the words of a file that is tokenised but not parsed, to take as they are."""

from collections import Counter

from expansion.formats.conll.details import KEY, table_of
from expansion.sentences import Sentence
from expansion.syntax.pipeline import Words


def to_be_parsed(sentence: Sentence) -> str | Words:
    if KEY in sentence.metadata:
        table, is_made_up = table_of(sentence, Counter())
        if not is_made_up:
            return Words(sentence.text, tuple((a, b) for a, b in table.spans if a < b))
    return sentence.text
