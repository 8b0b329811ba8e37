"""Find stored records that the engine cannot use, so that jobs can leave them out."""

from annotator.texts.models import Sentence
from expansion.formats import Invalid, check_heads
from expansion.sentences import Instance

LEFT_OUT = "It is left out of training, since "


def has_sound_parse(row: Sentence) -> bool:
    try:
        check_heads([token.head for token in row.parse])
        return all(0 <= token.start <= token.end <= len(row.text) for token in row.parse)
    except (Invalid, TypeError):
        return False


def defect_of(row: Sentence, instance: Instance) -> str:
    """Tell an annotator why an annotation cannot be used, or return "" if it can."""
    if not has_sound_parse(row):
        return f"{LEFT_OUT}the parse of its sentence is damaged."
    spans = [*instance.target, *(span for role in instance.roles for span in role.spans)]
    if not (instance.target and all(0 <= start < end <= len(row.text) for start, end in spans)):
        return f"{LEFT_OUT}a part of it lies outside its sentence. Label it again."
    return ""
