"""Classify each file of an archive or folder as part of a release, a companion, or data."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from expansion.errors import InputError
from expansion.formats.archives import Files
from expansion.formats.files import natural, stem
from expansion.formats.limits import MEGABYTE
from expansion.formats.recognition import format_of_root, root_of
from expansion.formats.source import Findings
from expansion.formats.zips import reporting_damage

_IN_RELEASE = re.compile(r"(?i)(|.*/)(?:frame|lu|fulltext)/[^/]*\.xml")
_RELEASE_TABLES = ("framerelations", "semtypes", "frameindex", "luindex", "fulltextindex")
_SCAFFOLD = re.compile(r"(?i).*\.(xslt?|xsd|dtd|css|js)")
_DOCUMENTATION = re.compile(r"(?i)(docs?|schemas?|miscXML)/")
_ABOUT = re.compile(r"(?i)(.*/)?(readme|licen[cs]e|copying|notice|changelog)(\.(txt|md|rst))?")
_NO_TEXT = re.compile(
    r"(?i).*\.(xslt?|xsd|dtd|css|js|py|pl|sh|bat|java|log|ini|cfg|toml|ya?ml|properties|ser|ttl)"
)
_PROJECT = re.compile(
    r"(|.*/)(exportedproject[^/]*\.json|(annotation|curation)_ser/[^/]+/[^/]+\.ser)"
)


@dataclass
class Classified:
    releases: list[tuple[str, Files]] = field(default_factory=list)  # with their folders
    others: Files = field(default_factory=dict)
    is_our_export: bool = False


def classify_files(files: Files, name: str, findings: Findings) -> Classified:
    files = {key: files[key] for key in sorted(files, key=natural)}
    result = Classified(is_our_export=_take_manifests(files, findings))
    _narrow_inception_projects(files, name, findings)
    releases = _take_releases(files)
    loose: Files = {}
    for key, source in files.items():
        folder = _nearest_folder(key, releases)
        path = key.removeprefix(folder or "")
        if folder is not None and (_SCAFFOLD.fullmatch(path) or _ABOUT.fullmatch(path)):
            continue  # part of the format, and no data
        if folder is not None and _DOCUMENTATION.match(path):
            findings.skip(name, "the files in the release's folders docs and miscXML")
        elif _NO_TEXT.fullmatch(key) or (_ABOUT.fullmatch(key) and len(files) > 1):
            findings.defects.append(f"{source.name}: skipped, as it is no text of the corpus")
        elif (root := _xml_root(key, files)) in _RELEASE_TABLES and folder is not None:
            releases[folder][path] = source
        elif root in _RELEASE_TABLES or format_of_root(root) == "framenet":
            loose[key] = source
        else:
            result.others[key] = source
    result.releases += releases.items()
    if any(_is_framenet(key, files) for key in loose):
        result.releases.append(("", loose))
    else:
        result.others |= loose
    return result


def distinct_names(keys: list[str]) -> dict[str, str]:
    """Name each file's document by its stem, or by as much of its path as tells it apart."""
    names = {key: stem(key) for key in keys}
    for longer in (lambda key: re.sub(r"\.[^./]*$", "", key), str):
        uses = Counter(names.values())
        names = {key: longer(key) if uses[name] > 1 else name for key, name in names.items()}
    return names


def _xml_root(key: str, files: Files) -> str:
    with reporting_damage(files[key].name):
        return root_of(files[key]) if key.lower().endswith(".xml") else ""


def _is_framenet(key: str, files: Files) -> bool:
    return format_of_root(_xml_root(key, files)) == "framenet"


def _take_releases(files: Files) -> dict[str, Files]:
    candidates = defaultdict(list)
    for key in files:
        if match := _IN_RELEASE.fullmatch(key):
            candidates[match[1]].append(key)
    return {
        folder: {key.removeprefix(folder): files.pop(key) for key in keys}
        for folder, keys in candidates.items()
        if any(_is_framenet(key, files) for key in keys)
    }


def _take_manifests(files: Files, findings: Findings) -> bool:
    found = False
    for key in [key for key in files if key.rpartition("/")[2] == "manifest.json"]:
        with reporting_damage(files[key].name):
            data = files[key].read_bytes() if files[key].size < 50 * MEGABYTE else b""
        try:
            manifest = json.loads(data)
        except (ValueError, RecursionError):
            continue
        if isinstance(manifest, dict) and "frameloom" in manifest:
            found = True
            if manifest.get("offsets_only"):
                findings.defects.append(f"{files[key].name}: this export was made without its text")
            del files[key]
            if isinstance(credits := manifest.get("credits"), list):
                texts = (credit for credit in credits if isinstance(credit, str))
                findings.credits += (text.encode(errors="replace").decode() for text in texts)
    return found


class _Stage(IntEnum):
    SOURCE = 0
    INITIAL = 1  # the source, as INCEpTION read it
    ANNOTATED = 2
    CURATED = 3


class _Version(NamedTuple):
    document: str
    stage: _Stage
    is_readable: bool


def _narrow_inception_projects(files: Files, name: str, findings: Findings) -> None:
    """Keep only the latest stage of each text in an INCEpTION or WebAnno project, or fail."""
    tops = {match[1] for key in files if (match := _PROJECT.fullmatch(key))}
    versions: dict[str, _Version | None] = {}
    for key in files if tops else ():
        if (top := _nearest_folder(key, tops)) is not None:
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


def _nearest_folder(path: str, folders: Container[str]) -> str | None:
    """Return the innermost of these folders that holds the path. The top one has no name."""
    above = ["", *(path[: slash.end()] for slash in re.finditer("/", path))]
    return next((folder for folder in reversed(above) if folder in folders), None)
