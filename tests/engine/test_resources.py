import hashlib
import os
import sys
import zipfile
from dataclasses import replace

import pytest

from expansion import resources
from expansion.errors import MissingResource
from expansion.languages import settings_of
from tests.rigs.downloads import breaking_off_once


@pytest.fixture
def resource(tmp_path, monkeypatch):
    """Its maker is a file, and there is no conda client."""
    made = replace(resources.WORDNET, url=(tmp_path / "wordnet.zip").as_uri(), files_sha256="")
    monkeypatch.setenv("FRAMELOOM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    return made


def test_a_download_is_unpacked_once_with_progress(resource, tmp_path):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        archive.writestr("package/wordnet/data.noun", "nouns")
    stages = []
    folder = resources.fetch(resource, lambda stage, done, total: stages.append(stage))
    (tmp_path / "wordnet.zip").unlink()
    assert (folder / "data.noun").read_text() == "nouns"
    assert resources.fetch(resource) == folder
    assert stages[0].startswith("Downloading WordNet")


def test_a_broken_download_leaves_nothing_and_says_what_to_do(resource, tmp_path):
    (tmp_path / "wordnet.zip").write_bytes(b"PK half an archive")
    with pytest.raises(MissingResource) as failure:
        resources.fetch(resource)
    assert resource.url in str(failure.value)
    assert str(tmp_path / "cache") in str(failure.value)
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]


@pytest.mark.parametrize("field", ["archive_sha256", "files_sha256"])
def test_a_download_with_another_checksum_is_not_kept(resource, tmp_path, field):
    def publish(nouns):
        with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
            archive.writestr(zipfile.ZipInfo("wordnet/data.noun"), nouns)
        return (tmp_path / "wordnet.zip").read_bytes()

    listing = f"{hashlib.sha256(b'nouns').hexdigest()}  wordnet/data.noun\n".encode()
    checked = {"archive_sha256": publish("nouns"), "files_sha256": listing}[field]
    pinned = replace(resource, **{field: hashlib.sha256(checked).hexdigest()})
    publish("verbs")
    with pytest.raises(MissingResource, match="wrong checksum"):
        resources.fetch(pinned)
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]
    publish("nouns")
    assert (resources.fetch(pinned) / "data.noun").read_text() == "nouns"


def test_whatever_we_choose_to_download_has_a_checksum():
    ours = [each for each in vars(resources).values() if isinstance(each, resources.Resource)]
    ours += [resources.pipeline(settings_of(code).pipeline) for code in ("en", "de")]
    assert {len(each.archive_sha256 or each.files_sha256) for each in ours} == {64}


def test_an_interrupted_download_is_named_and_the_next_succeeds(resource):
    with breaking_off_once() as served:
        with pytest.raises(MissingResource, match=r"broke off after [\d,]+ of [\d,]+ bytes"):
            resources.fetch(served)
        assert (resources.fetch(served) / "data.noun").is_file()


@pytest.mark.skipif(os.name == "nt", reason="the stand-in client is a script")
def test_conda_is_the_second_source(resource, tmp_path):
    client = tmp_path / "micromamba"
    client.write_text(
        f"#!{sys.executable}\nimport pathlib, sys\n"
        "folder = pathlib.Path(sys.argv[sys.argv.index('--prefix') + 1], 'lib/wordnet')\n"
        "folder.mkdir(parents=True)\n(folder / 'data.noun').write_text(sys.argv[-1])\n"
        "(folder / 'data.noun').chmod(0o664)\n"
    )
    client.chmod(0o755)
    fetched = resources.fetch(resource) / "data.noun"
    assert (fetched.read_text(), fetched.stat().st_mode & 0o022) == ("nltk_data", 0)
