"""spaCy's pipelines: best parses, further parses, and word vectors."""

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from threadpoolctl import threadpool_limits

from expansion import resources
from expansion.errors import InputError
from expansion.languages import settings_file, settings_of
from expansion.progress import Progress, silent
from expansion.sentences import Parse, Spans, Token

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BATCH = 128


class Words(NamedTuple):
    """A text that somebody has cut into words."""

    text: str
    spans: Spans


def has_pipeline(language: str) -> bool:
    return bool(settings_of(language).pipeline)


def no_pipeline(language: str) -> str:
    return (
        f"There is no parser for the language '{language}'. Supply Universal Dependencies "
        "parses, as CoNLL-U or as 'tokens' in JSON Lines, or name a spaCy pipeline in "
        f"{settings_file()}."
    )


def fetch_pipeline(language: str, progress: Progress = silent) -> Path:
    name = settings_of(language).pipeline
    if not name:
        raise InputError(no_pipeline(language))
    if Path(name).is_absolute() and Path(name, "config.cfg").is_file():
        return Path(name)
    if not re.fullmatch(r"[a-z]+(_[a-z]+)+", name):
        raise InputError(
            f"{settings_file()}: '{name}' is neither a pipeline's folder nor a name such as "
            "nl_core_news_md."
        )
    return resources.fetch(resources.pipeline(name), progress)


def load_pipeline(language: str, progress: Progress = silent) -> "Language":
    return _load(str(fetch_pipeline(language, progress)))


@cache
def _load(folder: str) -> "Language":
    import spacy  # a second's work, which commands that parse nothing are spared
    from thinc.api import NumpyOps

    with resources.loading(Path(folder)):
        nlp = spacy.load(folder, exclude=["ner", "senter"])
    # NumPy's matrix products are faster than those of BLIS, the default, and give the same parses.
    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        if model := getattr(component, "model", None):
            for layer in model.walk():
                layer.ops = ops
    return nlp


# The matrices are small: threads only get in each other's way.
_one_thread = partial(threadpool_limits, limits=1, user_api="blas")


def best_parses(texts: Sequence[str | Words], language: str) -> list[Parse]:
    nlp = load_pipeline(language)
    docs = nlp.pipe((_one_sentence(nlp, text) for text in texts), batch_size=BATCH)
    plain = (text if isinstance(text, str) else text.text for text in texts)
    with _one_thread():
        return [_tokens(text, doc) for text, doc in zip(plain, docs, strict=True)]


def parse_tokens(text: str, tokens: Parse, language: str) -> Parse:
    """Return the best parse of tokens that somebody has cut."""
    return best_parses([_words_of(text, tokens)], language)[0]


def further_parses(
    texts: Sequence[str], best: Sequence[Parse], language: str, width: int
) -> list[list[Parse]]:
    """Return up to `width` beam parses of each text, likeliest first, with the tags of `best`."""
    nlp = load_pipeline(language)
    parser: Any = nlp.get_pipe("parser")
    encoder: Any = nlp.get_pipe("tok2vec")
    with _one_thread():
        docs = list(encoder.pipe(map(partial(_cut_like, nlp), texts, best)))
        beams = parser.beam_parse(docs, beam_width=width)
    found = []
    for doc, tokens, beam in zip(docs, best, beams, strict=True):
        parses: dict[Parse, None] = {}
        for _, arcs in sorted(parser.moves.get_beam_parses(beam), key=lambda pair: -pair[0]):
            heads, labels = list(range(len(doc))), ["ROOT"] * len(doc)
            for head, child, label in arcs:
                heads[child], labels[child] = head, label
            _deprojectivize(heads, labels)
            arcs = zip(tokens, heads, labels, strict=True)
            parses[tuple(t._replace(head=head, dep=label) for t, head, label in arcs)] = None
        found.append(list(parses))
    return found


def _deprojectivize(heads: list[int], labels: list[str]) -> None:
    """A label "a||b" means: my true head is the nearest node labelled b below my present head."""
    for node, decorated in enumerate(labels):
        labels[node], _, wanted = decorated.partition("||")
        below = [heads[node]] if wanted else []
        for parent in below:
            children = [c for c, h in enumerate(heads) if h == parent and c not in (h, node)]
            matches = [child for child in children if labels[child] == wanted]
            if matches:
                heads[node] = matches[0]
                break
            below += children


def _words_of(text: str, tokens: Parse) -> Words:
    return Words(text, tuple((token.start, token.end) for token in tokens))


def _cut_like(nlp: "Language", text: str, tokens: Parse) -> "Doc":
    """Cut a text into the tokens, by the tokenizer if it agrees, which adds their normal forms."""
    doc = _one_sentence(nlp, text)
    if [word.text for word in doc] == [text[token.start : token.end] for token in tokens]:
        return doc
    return _one_sentence(nlp, _words_of(text, tokens))


def _one_sentence(nlp: "Language", text: str | Words) -> "Doc":
    """Make a Doc without sentence breaks or white-space tokens, which the parser handles badly."""
    from spacy.tokens import Doc

    if isinstance(text, Words):
        words = [text.text[start:end] for start, end in text.spans]
        gaps = [text.text[end : end + 1].isspace() for _, end in text.spans]
        firsts: list[Any] = [number == 0 for number in range(len(words))]
        return Doc(nlp.vocab, words=words, spaces=gaps, sent_starts=firsts)
    doc = nlp.make_doc(" ".join(text.split()))
    starts: list[Any] = [number == 0 for number in range(len(doc))]
    spaces = [bool(token.whitespace_) for token in doc]
    whole = Doc(nlp.vocab, words=[token.text for token in doc], spaces=spaces, sent_starts=starts)
    return whole.from_array(["NORM"], doc.to_array(["NORM"]))  # type: ignore[arg-type]


def _tokens(text: str, doc: "Doc") -> Parse:
    tokens = []
    end = 0
    for token in doc:
        word = token.text
        start = text.index(word, end)
        end = start + len(word)
        tokens.append(
            Token(start, end, token.lemma_, token.pos_, token.head.i, token.dep_, token.tag_)
        )
    return tuple(tokens)
