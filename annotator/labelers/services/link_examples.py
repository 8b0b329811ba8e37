"""A project's work as the linker's lessons: with the sentences around each link, and the chains."""

from annotator.annotations.services.chains import Coreference
from annotator.annotations.services.defects import has_sound_parse
from annotator.annotations.services.discourse import in_discourse, is_running_text
from annotator.db.batches import batches
from annotator.labelers.services.examples import Work
from annotator.texts.services.places import windows_around
from expansion.implicit import AFTER, BEFORE
from expansion.sentences import NOT_RECOVERABLE, Sentence


def link_examples(work: Work) -> list[Sentence]:
    """In document order. A neighbour in the test set comes without its annotations."""
    rows, frames, decided = {}, {}, []
    for sentence in (sentence for sentence in work.training if sentence.frames):
        row = work.sentences[sentence.frames[0].provenance["revision"]]
        rows[row.pk], frames[row.pk] = row, sentence.frames
        roles = (role for instance in sentence.frames for role in instance.roles)
        is_decided = any(role.antecedent or NOT_RECOVERABLE in role.flags for role in roles)
        if is_decided and is_running_text(row.document.name):
            decided.append((row.document_id, row.start))
    for places in batches(decided):
        for window in windows_around(places, BEFORE, AFTER):
            new = (row for row in window if row.pk not in rows and has_sound_parse(row))
            rows |= {row.pk: row for row in new if row.parse}
    coreference = Coreference(row.document_id for row in rows.values())
    in_order = sorted(rows.values(), key=lambda row: (row.document_id, row.start))
    return [in_discourse(row, frames.get(row.pk, ()), coreference) for row in in_order]
