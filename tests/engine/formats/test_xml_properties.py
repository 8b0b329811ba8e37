"""What the SALSA and XMI readers and writers must hold for any input."""

import random
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from lxml import etree

from expansion.errors import InputError
from expansion.formats import read, write
from expansion.formats.salsa.reader import read_corpus
from expansion.formats.xmi.reader import read_xmi
from tests.engine.formats.samples import CORPUS
from tests.engine.formats.test_round_trip import corpora
from tests.engine.formats.xml_samples import SALSA, XMI, read_with

READERS = {"salsa": read_corpus, "xmi": read_xmi}
SAMPLES = {"salsa": SALSA.replace("ISO-8859-1", "UTF-8"), "xmi": XMI}
ROUNDS = 60
both = pytest.mark.parametrize("format", READERS)
quick = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def exported(sentences, format):
    with tempfile.TemporaryDirectory() as folder:
        write(sentences, Path(folder, "out.xml"), format=format)
        return Path(folder, "out.xml").read_bytes()


def assert_comes_back(sentences, format):
    assert read_with(READERS[format], exported(sentences, format)) == (tuple(sentences), [])


@quick
@given(sentences=corpora())
def test_any_corpus_survives_xmi(sentences):
    assert_comes_back(sentences, "xmi")


def spoiled(value, chance):
    """A JSON value with some of its parts replaced by junk."""
    if chance.random() < 0.03:
        return chance.choice([None, 1, -3, True, "", "x y", "\x00", [], [[1]], {}, {"<": "x"}])
    if isinstance(value, dict):
        return {key: spoiled(inner, chance) for key, inner in value.items()}
    return [spoiled(inner, chance) for inner in value] if isinstance(value, list) else value


def spoiled_values(values, chance):
    return values and {key: spoiled(value, chance) for key, value in values.items()}


@quick
@given(seed=st.integers(0, 10**6))
def test_junk_in_trees_and_details_does_no_harm(seed):
    chance = random.Random(seed)
    sentences = [
        replace(
            sentence,
            tree=spoiled_values(sentence.tree, chance) if seed % 2 else sentence.tree,
            metadata=spoiled_values(sentence.metadata, chance),
            frames=tuple(
                replace(instance, provenance=spoiled_values(instance.provenance, chance))
                for instance in sentence.frames
                if chance.random() < 0.9
            ),
        )
        for sentence in read_with(read_corpus, SAMPLES["salsa"].encode())[0]
    ]
    assert_comes_back(sentences, "salsa")


def mutated(data, chance):
    """Mostly well-formed, since the parser alone refuses the rest."""
    if chance.random() < 0.15:
        at = chance.randrange(len(data))
        return data[:at] + chance.randbytes(chance.randrange(3)) + data[at + chance.randrange(9) :]
    root = etree.fromstring(data)
    nodes = list(root.iterdescendants())
    elements = [node for node in nodes if isinstance(node.tag, str)]
    values = [value for e in elements for value in e.attrib.values()] + ["", "-1", "9" * 30, "²"]
    for _ in range(chance.randint(1, 4)):
        node, other, action = chance.choice(nodes), chance.choice(elements), chance.random()
        if not isinstance(node.tag, str):
            node.text = re.sub(r"\d+|true", chance.choice(["[]", "0", "null"]), node.text, count=1)
        elif action < 0.6 and node.attrib:
            node.set(chance.choice(node.keys()), chance.choice(values))
        elif action < 0.7 and node.attrib:
            del node.attrib[chance.choice(node.keys())]
        elif action < 0.8:
            node.tag = other.tag
        elif node is not other and node not in other.iterancestors():
            other.append(node)
    return etree.tostring(root)


@both
def test_a_damaged_file_gives_an_error_or_sentences_that_can_be_exported(format):
    chance, results = random.Random(5), 0
    for data in (SAMPLES[format].encode(), exported(CORPUS, format)):
        for _ in range(ROUNDS):
            with suppress(InputError):
                sentences, _ = read_with(READERS[format], mutated(data, chance))
                results += 1
                exported(sentences, format)
    assert results > ROUNDS


def with_doctype(format, declarations, used):
    head, _, rest = SAMPLES[format].partition("\n")
    word = "Jörg" if format == "salsa" else "A bike"
    return f"{head}<!DOCTYPE root {declarations}>{rest.replace(word, used)}".encode()


@both
def test_external_entities_and_dtds_are_never_loaded(tmp_path, format):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "private.dtd").write_text('<!ENTITY e "private">')
    text, dtd = ((tmp_path / f"private.{end}").as_uri() for end in ("txt", "dtd"))
    entity = f'[<!ENTITY e SYSTEM "{text}">]'
    for data in (
        with_doctype(format, entity, "&e;"),
        re.sub(rb"(</[\w:]+>)$", rb"&e;\1", with_doctype(format, entity, "Nobody")),
        with_doctype(format, f'SYSTEM "{dtd}"', "&e;"),
        with_doctype(format, f'[<!ENTITY % p SYSTEM "{dtd}"> %p;]', "&e;"),
    ):
        with pytest.raises(InputError, match=r"(?i)upload, line \d+: .*entity"):
            read_with(READERS[format], data)
    assert read_with(READERS[format], with_doctype(format, f'SYSTEM "{dtd}"', "Nobody"))[0]


@both
def test_entity_expansion_and_deep_nesting_are_refused_quickly(format):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    deep = re.sub(r"</[\w:]+>$", "<a>" * 100_000, SAMPLES[format]).encode()
    start = time.process_time()
    for data in (with_doctype(format, f'[<!ENTITY e0 "ha">{laughs}]', "&e10;"), deep):
        with pytest.raises(InputError, match="broken XML"):
            read_with(READERS[format], data)
    assert time.process_time() - start < 2


def annotation(sentences):
    """What every format holds: all but the details that only one has a place for."""
    return [
        (s.id, s.document, s.text, s.tokens, [replace(i, provenance={}) for i in s.frames])
        for s in sentences
    ]


@pytest.mark.parametrize(
    "name",
    [
        "inception/english.xmi",
        "salsa-xml/semeval1010-en-sample.xml",
        "salsa-xml/tiger-sample-complexframe.xml",
        "salsa-xml/tiger-sample-noncontiguousframe.xml",
    ],
)
def test_public_files_keep_their_annotation_across_both_formats(shared_data, name):
    sentences = original = read(shared_data / name).sentences
    for format in ("xmi", "salsa", "xmi"):
        sentences, listed = read_with(READERS[format], exported(sentences, format))
        assert (annotation(sentences), listed) == (annotation(original), [])
