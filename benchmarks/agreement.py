"""The two English annotators of Johannsen, Martínez Alonso and Søgaard 2015, and our speed."""

import tarfile
import tempfile
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks import sets
from benchmarks.figures import Figure, seconds
from expansion import formats
from expansion.evaluation.agreement import Judged, agreement, rival_groups
from expansion.sentences import Instance


def measure() -> dict[str, Figure]:
    items = english_items(sets.SCRIPTS.parent / "data")
    targets = [(text, group) for text, judged in items for group in rival_groups(judged)]
    result = agreement(targets)
    of_both = agreement((text, group) for text, group in targets if all(group.values()))
    many = list(islice(cycle(targets), 10_000))
    shares = {
        "observed": result.frames.observed,
        "cohen_kappa": result.by_pair[0].cohen_kappa,
        "fleiss_kappa": result.frames.fleiss_kappa,
        "krippendorff_alpha": result.frames.krippendorff_alpha,
        "observed_on_targets_of_both": of_both.frames.observed,
        "cohen_kappa_on_targets_of_both": of_both.by_pair[0].cohen_kappa,
        "roles_exact": result.roles.exact,
        "roles_overlap": result.roles.overlap,
    }
    return {
        "sentences": Figure(len(items)),
        "targets": Figure(result.frames.targets),
        "targets_of_both": Figure(of_both.frames.targets),
        "roles": Figure(result.roles.roles),
        **{f"percent_{name}": Figure(100 * (share or 0)) for name, share in shares.items()},
        "seconds_for_10000_items": Figure(seconds(lambda: agreement(many)), at_most=1),
    }


def english_items(data: Path) -> list[tuple[str, Judged]]:
    """Read the sentences that both annotated, from a file for each sentence and person."""
    items: dict[str, tuple[str, dict[str, Sequence[Instance]]]] = {}
    with (
        tarfile.open(data / "multilingual-frames.tar.xz") as archive,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for member in archive:
            name = Path(member.name)
            if name.parent.name.startswith("en_out") and (file := archive.extractfile(member)):
                (path := Path(scratch, name.name)).write_bytes(file.read())
                [sentence] = formats.read(path).sentences
                _, judged = items.setdefault(name.name, (sentence.text, {}))
                judged[name.parent.name] = sentence.frames
    return [(text, judged) for text, judged in items.values() if len(judged) > 1]
