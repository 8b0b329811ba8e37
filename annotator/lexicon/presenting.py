"""Frames as the editor needs them: core roles first, each with a colour and a key."""

from collections.abc import Iterable
from string import ascii_lowercase, digits
from typing import Any

from annotator.lexicon.models import Frame

COLOURS = 24  # as in static/style/roles.css


def frame_data(frame: Frame) -> dict[str, Any]:
    # Roles added by hand choose last, so that adding one changes no key that hands have learnt.
    by_claim = sorted(frame.roles.all(), key=lambda r: 2 if r.source_id is None else not r.is_core)
    free = dict.fromkeys(ascii_lowercase + digits)
    shown = []
    for position, role in enumerate(by_claim):
        key = next((letter for letter in (*role.name.lower(), *free) if letter in free), "")
        free.pop(key, None)
        shown.append(
            {
                "id": role.pk,
                "name": role.name,
                "definition": role.definition,
                "core": role.is_core,
                "colour": position % COLOURS,
                "key": key,
            }
        )
    shown.sort(key=lambda role: not role["core"])
    return {"id": frame.pk, "name": frame.name, "definition": frame.definition, "roles": shown}


def frames_data(ids: Iterable[int | None]) -> dict[int, dict[str, Any]]:
    frames = Frame.objects.filter(pk__in=set(ids) - {None}).prefetch_related("roles")
    return {frame.pk: frame_data(frame) for frame in frames}
