"""Compare a FrameNet release with our export of it, through our reader and through NLTK's."""

import re
import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lxml import etree

from expansion import formats
from expansion.lexicon import Extras, Lexicon

View = Counter[tuple[bytes, bytes]]
"""How often NLTK sees each annotation, by digests of its text and of what it says."""


def round_trip(release: Path, export: Path) -> tuple[int, tuple[str, ...]]:
    """How many sentences and entries come back changed. Also the defects of the release."""
    sentences, report = formats.scan(release, release.name, formats.Options())
    formats.write(sentences, export, format="framenet", lexicon=report.lexicon)
    returned, again = formats.scan(export, export.name, formats.Options())
    changed = sum(before != after for before, after in zip_longest(sentences, returned))
    before, after = _entries(report.lexicon), _entries(again.lexicon)
    changed += len(before.keys() ^ after.keys())
    for key in before.keys() & after.keys():
        # An export fills in what the schemas demand, so there may be more details than before.
        (entry, extras), (new_entry, new_extras) = before[key], after[key]
        changed += entry != new_entry or any(new_extras.get(k) != v for k, v in extras.items())
    return changed, report.defects


def nltk_view(folder: Path) -> tuple[View, float]:
    """Also the seconds that NLTK took to read all frames, examples and full text."""
    import nltk
    from nltk.corpus.reader import FramenetCorpusReader

    nltk.data.path.append(str(folder))
    view: View = Counter()
    started, ours = time.process_time(), 0.0
    full_text = set()
    for is_example, sentences in _nltk_files(FramenetCorpusReader(str(folder), [])):
        paused = time.process_time()
        for sentence in sentences:
            text = _digest(sentence.text.rstrip())
            # A copy of a full-text sentence has no tags of its own.
            is_copy = is_example and text in full_text
            for annotation in sentence.annotationSet[is_copy:]:
                view[text, _digest(repr((is_example, _said(annotation))))] += 1
            if not is_example:
                full_text.add(text)
        ours += time.process_time() - paused
    return view, time.process_time() - started - ours


def unlisted_differences(before: View, after: View, release: Path, defects: Iterable[str]) -> int:
    """The annotations that only one view has, in sentences that no defect points at."""
    lines = defaultdict(list)
    for defect in defects:
        if found := re.match(r"[^/]*/((?:lu|fulltext)/.*?\.xml), line (\d+):", defect):
            lines[found[1]].append(int(found[2]))
    listed = set()
    for name, numbers in lines.items():
        sentences: list[Any] = list(etree.parse(release / name).iter("{*}sentence"))
        for number in numbers:
            sentence = sentences[bisect_right(sentences, number, key=lambda s: s.sourceline) - 1]
            listed.add(_digest(sentence.findtext("{*}text").rstrip()))
    different = (before - after) + (after - before)
    return sum(count for (text, _), count in different.items() if text not in listed)


def _nltk_files(reader: Any) -> Iterator[tuple[bool, list[Any]]]:
    for document in reader.docs_metadata():
        yield False, reader.doc(document.ID).sentence
    for frame in reader.frames():
        for unit in frame.lexUnit.values():
            yield True, list(unit.exemplars)
            del unit["exemplars"], unit["subCorpus"]  # together they would take gigabytes


def _said(annotation: Any) -> object:
    frame, unit = annotation.get("frame"), annotation.get("LU")
    layers = sorted(
        (
            layer.name,
            layer.rank,
            label.name,
            *(str(label.get(k)) for k in ("start", "end", "itype")),
        )
        for layer in annotation.layer
        for label in layer.label
    )
    roles = [annotation.get(rank, ([], {})) for rank in ("FE", "FE2", "FE3")]
    return (
        frame and frame.name,
        unit and unit.name,
        annotation.status,
        annotation.get("Target"),
        [(overt, sorted(missing.items())) for overt, missing in roles],
        layers,
    )


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=8).digest()


def _entries(lexicon: Lexicon) -> dict[object, tuple[object, Extras]]:
    entries: dict[object, tuple[object, Extras]] = {
        "types": (lexicon.semantic_types, {}),
        **{relation: (relation, relation.extras) for relation in lexicon.relations},
    }
    for frame in lexicon.frames:
        entries[frame.name] = (frame, frame.examples), frame.extras
        entries |= {(frame.name, role.name): (role, role.extras) for role in frame.roles}
        entries |= {(frame.name, unit.name): (unit, unit.extras) for unit in frame.units}
    return entries
