"""Say which jobs may run side by side. Those of different projects always may."""

from enum import Flag, IntEnum, auto
from typing import NamedTuple

from annotator.jobs.models import Job


class Part(Flag):
    """Only one job at a time works on each of these parts of a project."""

    CONTENTS = auto()  # its texts and its lexicon, and what is found in them
    LABELER = auto()  # and what follows each new version of it
    PREVIEWS = auto()
    CORPORA = auto()
    NEW_SEEDS = auto()


class Duration(IntEnum):
    """How long a kind of job runs. One worker is kept free for each shorter duration."""

    SHORT = 0
    LONG = 1
    ENDLESS = 2


class Kind(NamedTuple):
    parts: Part = Part.CONTENTS
    duration: Duration = Duration.LONG
    trains: bool = False  # so it may read the text of another project that it learns from
    erases: bool = False  # so it must outlast every job that has read the text
    is_urgent: bool = False  # so it does not wait to keep the order of jobs
    recurs: bool = False  # so it is the same work each time, whatever its title


_KINDS = {
    "preview": Kind(Part.PREVIEWS, Duration.SHORT),
    "train": Kind(Part.LABELER, Duration.SHORT, trains=True, recurs=True),
    "seed": Kind(Part.NEW_SEEDS, Duration.SHORT, is_urgent=True, recurs=True),
    "links": Kind(Part.LABELER, Duration.SHORT),
    "guess": Kind(Part.LABELER, Duration.SHORT),
    # These share the labeler and the review queue with a retraining, by the locks in resources.py.
    "expand": Kind(trains=True),
    "units": Kind(trains=True),
    "index": Kind(Part.CONTENTS | Part.LABELER),
    "demo": Kind(Part.CONTENTS | Part.LABELER, trains=True),
    "corpus": Kind(Part.CORPORA, Duration.ENDLESS),
    "purge": Kind(~Part(0), erases=True),
}


def kind_of(job: Job) -> Kind:
    return _KINDS.get("preview" if job.arguments.get("only_preview") else job.kind, Kind())
