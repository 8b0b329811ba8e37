"""Read a FrameNet release, a part of one, or a single file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from expansion.errors import InputError
from expansion.formats.files import Members, reporting_failures
from expansion.formats.framenet.annotations import AnnotationReader
from expansion.formats.framenet.release import Release
from expansion.formats.framenet.xml_file import CHUNK, File
from expansion.formats.source import Findings, Source
from expansion.garbage import collecting_seldom
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Sentence


def read_unit(path: Path) -> list[Sentence]:
    """Return the example sentences of one lu/luNNN.xml file, without the format's details."""
    with reporting_failures(path.name):
        file = File([path.read_bytes()], path.name)
    return [sentence for _, sentence in AnnotationReader(file, [], None).sentences()]


def exemplars_of(folder: Path, unit_id: int | None) -> list[Sentence]:
    """Return a unit's sentences with their finished annotations that have a role."""
    path = folder / "lu" / f"lu{unit_id}.xml"
    return [
        Sentence(sentence.text, sentence.id, frames=instances)
        for sentence in (read_unit(path) if path.exists() else ())
        if (
            instances := tuple(
                i for i in sentence.frames if i.status == "approved" and i.overt_roles
            )
        )
    ]


def read_file(source: Source, findings: Findings) -> Iterator[Sentence]:
    release = Release({}, source.name, source.progress, findings)
    yield from release.sentences_in(File(_chunks(source), source.name))
    findings.add_lexicon(release.inventory.lexicon())


def read_release(
    members: Members, name: str, progress: Progress, findings: Findings
) -> Iterator[Sentence]:
    release = Release(members, name, progress, findings)
    with collecting_seldom():
        release.read_lexicon(alone=False)
        yield from release.sentences()
    if not release.is_recognised:
        raise InputError(f"{name}: holds no FrameNet XML (frame, lu or fulltext files)")
    findings.add_lexicon(release.inventory.lexicon())


@collecting_seldom()
def read_release_lexicon(members: Members, name: str, progress: Progress) -> Lexicon:
    release = Release(members, name, progress, Findings())
    release.read_lexicon(alone=True)
    if not release.is_recognised:
        raise InputError(f"{name}: holds no FrameNet frames (frame/*.xml)")
    return release.inventory.lexicon()


def _chunks(source: Source) -> Iterator[bytes]:
    with reporting_failures(source.name), source.open() as file:
        for number, chunk in enumerate(iter(partial(file.read, CHUNK), b"")):
            source.progress("Reading", min(number * CHUNK, source.size), source.size)
            yield chunk
