"""Tell the features above this one of a correction or a reshaping.

Each appends its functions in its `handlers.py`. They are called inside the change's transaction,
so an error in one undoes all of it. The hooks of a save are in saves.py.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from annotator.annotations.models import Revision
from annotator.annotations.services.forwardings import Route
from annotator.lexicon.models import Frame, LexicalUnit
from annotator.lexicon.services.journal import Journal
from annotator.texts.models import Sentence


class PendingWork(NamedTuple):
    """What an imported proposal, a team's open version or a crowd's question uses."""

    role_ids: set[int]
    unit: str = ""


after_correction: list[Callable[[Sequence[Sentence], Sequence[Sentence]], str]] = []
"""Each gets the old sentences, before they go, and the new ones. It returns a note for History."""

after_carrying: list[Callable[[Sequence[Revision]], None]] = []
"""Each gets the revisions that a reshaping has appended."""

after_rerouting: list[Callable[[Journal, Frame, Route, Collection[LexicalUnit] | None], None]] = []
"""Each gets the route of a frame's work, and the units concerned, or None for all."""

after_removal: list[Callable[[Iterable[int]], None]] = []
"""Each gets the ids of frames that leave the lexicon, or lose a role or a unit."""

find_pending_work: list[Callable[[Frame], Iterable[PendingWork]]] = []
"""Each gives the work that may become annotations of a frame."""
