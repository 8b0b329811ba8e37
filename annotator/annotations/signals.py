"""How this feature tells those above it of a change. They connect in their `receivers.py`.

Each signal is sent inside the change's transaction, so a receiver's error undoes all of it.
"""

from collections.abc import Iterator
from typing import Any

from django.dispatch import Signal

sentences_corrected = Signal()
"""With the `old` and the `new` rows, before the old ones go. Returns a note for History."""

annotations_carried = Signal()
"""With the `revisions` that a reshaping has appended."""

frame_rerouted = Signal()
"""With the reshaping's `journal`, the `frame`, its `route`, and the `units` concerned, or None."""

entry_removed = Signal()
"""With the `frame_id` of a frame, role or unit that leaves the lexicon."""

pending_work_wanted = Signal()
"""With a `frame`. Returns a `PendingWork` for each thing that may become an annotation of it."""


def answers_to(signal: Signal, **facts: object) -> Iterator[Any]:
    """Send the signal, and give what its receivers return."""
    return (answer for _, answer in signal.send(None, **facts))
