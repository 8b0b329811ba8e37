"""Pipelines and corpora that other people publish, fetched on first need into one cache."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

import platformdirs
from filelock import FileLock

from expansion.errors import MissingResource
from expansion.progress import Progress, silent

SPACY_RELEASES = "https://github.com/explosion/spacy-models/releases/download"
# NLTK changes its files in place, so a checksum holds only for one commit.
_NLTK_COMMIT = "444941def3726b7d12605b5cfdbf2f906af152a9"
NLTK_CORPORA = f"https://raw.githubusercontent.com/nltk/nltk_data/{_NLTK_COMMIT}/packages/corpora"
CONDA_CLIENTS = ("micromamba", "mamba", "conda")
MEGABYTE = 1 << 20

# As spaCy states them: `checksum_whl` in meta/ of explosion/spacy-models.
_WHEELS = {
    "en_core_web_md-3.8.0": "5e6329fe3fecedb1d1a02c3ea2172ee0fede6cea6e4aefb6a02d832dba78a310",
    "de_core_news_md-3.8.0": "b903f59220f1e76dd672acdaa7fa454d6703fe056c5ccd6457820e70874116d0",
}
# NLTK states only MD5 for these. Ours are `_files_sha256` of the unpacked corpora of that commit.
_CORPORA = {
    "framenet_v17": "891304bd6177994d4a835f9d79757795b18af26ef8a3bd1f5499bc9babaa90d4",
    "wordnet": "cb3a0b733c9b523adbf0e137f0079c9feb210f1f524c0ba556a067da0498da1c",
    "propbank": "e454b944c323dd7fe86506ba4690ea28610bcde21877f610c4ac0d17c30fe67c",
    "nombank.1.0": "11357d2422d9c06378ddb42a8f925442859901f40bcd56a4bfe9f882284bc624",
}


@dataclass(frozen=True)
class Resource:
    title: str
    folder: str  # its name inside the maker's archive, the conda package and our cache
    landmark: str  # a file that the folder must hold
    url: str
    conda_package: str  # whose checksum the conda client takes from its channel
    archive_sha256: str = ""  # of the maker's archive
    files_sha256: str = ""  # of all that it holds, once unpacked


def pipeline(name: str, version: str = "3.8.0") -> Resource:
    release = f"{name}-{version}"
    url = f"{SPACY_RELEASES}/{release}/{release}-py3-none-any.whl"
    package, checksum = f"spacy-model-{name}={version}", _WHEELS.get(release, "")
    return Resource(f"spaCy's {name}", release, "config.cfg", url, package, archive_sha256=checksum)


def _corpus(title: str, name: str, landmark: str) -> Resource:
    url = f"{NLTK_CORPORA}/{name}.zip"
    return Resource(title, name, landmark, url, "nltk_data", files_sha256=_CORPORA[name])


FRAMENET = _corpus("FrameNet 1.7", "framenet_v17", "frameIndex.xml")
WORDNET = _corpus("WordNet 3.0", "wordnet", "data.noun")
PROPBANK = _corpus("PropBank", "propbank", "prop.txt")
NOMBANK = _corpus("NomBank 1.0", "nombank.1.0", "nombank.1.0")


def cache_folder() -> Path:
    chosen = os.environ.get("FRAMELOOM_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("frameloom", appauthor=False)


def is_cached(resource: Resource) -> bool:
    return (cache_folder() / resource.folder / resource.landmark).is_file()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(resource: Resource, progress: Progress = silent) -> Path:
    """Return the resource's folder, which appears in the cache whole or not at all."""
    cache = cache_folder()
    if not is_cached(resource):
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "download.lock"):
            _fetch_alone(resource, cache, progress)
    return cache / resource.folder


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Explain the failure of another library to read a download, whatever it raises."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        # We do not delete it: somebody without a network may have put it there.
        is_ours = folder.is_relative_to(cache_folder())
        advice = " Delete that folder, and it is fetched again." * is_ours
        raise MissingResource(
            f"{folder} cannot be loaded, and may be damaged ({type(error).__name__}).{advice}"
        ) from error


def _fetch_alone(resource: Resource, cache: Path, progress: Progress) -> None:
    for interrupted in cache.glob("download-*"):
        shutil.rmtree(interrupted, ignore_errors=True)
    failures = []
    for source in (_from_maker, _from_conda):
        if is_cached(resource):
            return
        with tempfile.TemporaryDirectory(prefix="download-", dir=cache) as scratch:
            try:
                for found, folder in _uncached_in(
                    source(resource, Path(scratch), progress), resource
                ):
                    _install(folder, cache / found.folder)
            except (OSError, HTTPException, zipfile.BadZipFile, zlib.error) as error:
                failures.append(str(error))
    if not is_cached(resource):
        raise MissingResource(
            f"{resource.title} could not be fetched ({'; '.join(failures)}). Try again, or "
            f"download {resource.url}, unzip it, and put its folder {resource.folder} into {cache}."
        )


def _install(folder: Path, destination: Path) -> None:
    # NLTK refuses files that a group may write, as conda and many a umask make them.
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    shutil.rmtree(destination, ignore_errors=True)
    folder.rename(destination)


def _from_maker(resource: Resource, scratch: Path, progress: Progress) -> Path:
    archive = scratch / "archive.zip"
    with urllib.request.urlopen(resource.url, timeout=30) as response, archive.open("wb") as out:
        size = int(response.headers.get("Content-Length", 0))
        while block := response.read(MEGABYTE):
            out.write(block)
            done = out.tell() // MEGABYTE
            progress(f"Downloading {resource.title} (MB)", done, size // MEGABYTE)
        if out.tell() < size:
            raise OSError(f"the download broke off after {out.tell():,} of {size:,} bytes")
    if resource.archive_sha256 and sha256_of(archive) != resource.archive_sha256:
        raise OSError("the download has the wrong checksum")
    unpacked = scratch / "unpacked"
    with zipfile.ZipFile(archive) as unzipped:
        members = unzipped.infolist()
        for done, member in enumerate(members, 1):
            unzipped.extract(member, unpacked)
            progress(f"Unpacking {resource.title}", done, len(members))
    if resource.files_sha256:
        progress(f"Checking {resource.title}", 0, 0)
        if _files_sha256(unpacked) != resource.files_sha256:
            raise OSError("the download has the wrong checksum")
    return unpacked


def _files_sha256(folder: Path) -> str:
    """Hash what `sha256sum` prints for all the folder's files, in the order of their names."""
    names = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
    listing = "".join(f"{sha256_of(folder / name)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()


def _from_conda(resource: Resource, scratch: Path, progress: Progress) -> Path:
    client = next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)
    if client is None:
        raise OSError("no conda client on PATH")
    prefix = scratch / "environment"
    command = [client, "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
    command += ["--override-channels", "--channel", "conda-forge", resource.conda_package]
    if Path(client).stem == "conda":
        command.append("python")  # it places no pipeline without one
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as conda:
        try:
            while conda.poll() is None:
                waited = int(time.monotonic() - started)
                progress(f"Fetching {resource.title} from conda-forge (seconds)", waited, 0)
                time.sleep(0.2)
        finally:
            conda.kill()
    if conda.returncode:
        raise OSError(f"{Path(client).name} could not install {resource.conda_package}")
    # Conda makes hard links into its own cache, and NLTK will not read those.
    for other, folder in _uncached_in(prefix, resource):
        progress(f"Copying {other.title}", 0, 0)
        shutil.copytree(folder, scratch / "copied" / other.folder)
    return scratch / "copied"


def _uncached_in(unpacked: Path, wanted: Resource) -> list[tuple[Resource, Path]]:
    """Find all uncached resources, since one conda package holds both FrameNet and WordNet."""
    return [
        (resource, landmark.parent)
        for resource in {each.folder: each for each in (FRAMENET, WORDNET, wanted)}.values()
        if not is_cached(resource)
        and (landmark := next(unpacked.glob(f"**/{resource.folder}/{resource.landmark}"), None))
    ]
