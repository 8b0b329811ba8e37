"""An INCEpTION or WebAnno project holds each text many times. Its most finished form is read."""

import re
from enum import IntEnum
from typing import NamedTuple

from expansion.errors import InputError
from expansion.formats.archives import Files
from expansion.formats.files import folders_above
from expansion.formats.source import Findings

_PROJECT = re.compile(
    r"(|.*/)(exportedproject[^/]*\.json|(annotation|curation)_ser/[^/]+/[^/]+\.ser)"
)


class _Stage(IntEnum):
    SOURCE = 0
    INITIAL = 1  # the source, as INCEpTION read it
    ANNOTATED = 2
    CURATED = 3


class _Version(NamedTuple):
    document: str
    stage: _Stage
    is_readable: bool


def narrow_inception_projects(files: Files, name: str, findings: Findings) -> None:
    """Keep only each document's latest stage in `files`, and fail if that cannot be read."""
    tops = {match[1] for key in files if (match := _PROJECT.fullmatch(key))}
    versions: dict[str, _Version | None] = {}
    for key in files if tops else ():
        if (top := next((top for top in folders_above(key) if top in tops), None)) is not None:
            versions[key] = _version(top, key.removeprefix(top))
    known = sorted(filter(None, versions.values()))
    best = {document: stage for document, stage, is_readable in known if is_readable}
    unread = {
        document.rpartition("/")[2]: None
        for document, stage, _ in known
        if stage > max(best.get(document, _Stage.SOURCE), _Stage.INITIAL)
    }
    if unread:
        more = f" and {len(unread) - 1:,} more" * (len(unread) > 1)
        raise InputError(
            f"{name}: this backup has the work on {next(iter(unread))}{more} in INCEpTION's own"
            " .ser files, but not as XMI; in INCEpTION, open Settings and Export, set Secondary"
            " format to UIMA CAS XMI, and export the backup archive again"
        )
    for key, version in versions.items():
        if not (version and version.is_readable):
            findings.skip(name, "INCEpTION's settings, logs and annotations that are not in XMI")
        elif version.stage < best[version.document]:
            findings.skip(name, "earlier stages of documents that were annotated or curated")
        else:
            continue
        del files[key]


def _version(top: str, path: str) -> _Version | None:
    folder, document, rest = [*path.split("/", 2), "", ""][:3]
    if folder == "source":
        return _Version(top + document, _Stage.SOURCE, True)
    is_xmi = folder in ("annotation", "curation") and rest.lower().endswith(".xmi")
    if not is_xmi and folder not in ("annotation_ser", "curation_ser"):
        return None
    stage = _Stage.INITIAL if "INITIAL_CAS" in rest else _Stage.ANNOTATED
    return _Version(top + document, _Stage.CURATED if "curation" in folder else stage, is_xmi)
