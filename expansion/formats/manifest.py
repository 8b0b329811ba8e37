"""A manifest says what an export holds. Nothing in it depends on when or where it was made."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from expansion.sentences import Sentence

MANIFEST = "manifest.json"


class Tally:
    def __init__(self) -> None:
        self.sentences = self.roles = 0
        self.documents: set[str] = set()
        self.statuses: Counter[str] = Counter()
        self.origins: Counter[str] = Counter()
        self.frames: Counter[str] = Counter()
        self.annotators: Counter[str] = Counter()

    def counting(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            self.sentences += 1
            self.documents.add(sentence.document)
            for instance in sentence.frames:
                self.roles += len(instance.roles)
                self.statuses[instance.status] += 1
                self.origins[str(instance.provenance.get("origin") or "import")] += 1
                self.frames[instance.frame or ""] += 1
                self.annotators[str(instance.provenance.get("annotator") or "")] += 1
            yield sentence

    def add(self, other: "Tally") -> None:
        self.sentences, self.roles = self.sentences + other.sentences, self.roles + other.roles
        for name in ("documents", "statuses", "origins", "frames", "annotators"):
            getattr(self, name).update(getattr(other, name))

    def record(self) -> dict[str, Any]:
        return {
            "documents": len(self.documents),
            "sentences": self.sentences,
            "annotations": self.statuses.total(),
            "roles": self.roles,
            **{
                name: {key: count for key, count in sorted(getattr(self, name).items()) if key}
                for name in ("statuses", "origins", "annotators", "frames")
            },
        }


def file_entry(path: Path, tally: Tally, losses: Sequence[str]) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": path.name}
    if path.is_file():
        with path.open("rb") as file:
            entry["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()
    return entry | {"counts": tally.record(), "not_held": list(losses)}


def manifest_of(
    format: str, tally: Tally, files: Sequence[dict[str, Any]], credits: Iterable[str], **more: Any
) -> dict[str, Any]:
    return {
        "frameloom": version("frameloom"),
        "format": format,
        **more,
        "credits": list(dict.fromkeys(credits)),
        "counts": tally.record(),
        "files": list(files),
    }


def manifest_bytes(manifest: dict[str, Any]) -> bytes:
    return json.dumps(manifest, ensure_ascii=False, indent=2).encode() + b"\n"
