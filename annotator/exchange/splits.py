"""What must stay on one side when an export is split for training and testing."""

from collections.abc import Hashable, Iterator, Mapping

from annotator.annotations.models import Revision
from annotator.exchange.selecting import Selection
from annotator.review.models import Proposal
from annotator.texts.models import sentences_of


def split_selection(
    selection: Selection, shares: Mapping[str, int], *, by_document: bool
) -> dict[str, list[int]]:
    """The ids of each part's sentences. The project's own test set goes to `test`."""
    from expansion.splitting import split, wording_of  # the server starts sooner without SciPy

    sentences, chosen = sentences_of(selection.project), set(selection.ids)
    ties: list[tuple[Hashable, Hashable]] = [*selection.links, *selection.proposal_seeds()]
    ties += _lineage(selection)
    tied = {end for tie in ties for end in tie}
    wordings, for_test = {}, set()
    columns = "pk", "text", "document__name", "key", "is_test"
    for pk, text, document, key, is_test in sentences.values_list(*columns).iterator():
        if pk in chosen:
            wordings[pk] = wording_of(text)
            ties += [(pk, document)] * by_document
        # A seed that is left out still ties its copies to what came from it.
        if pk in tied or (document, key) in tied:
            ties += (pk, wording_of(text)), (pk, (document, key))
        if is_test:
            for_test.add(pk)
    assigned = split(wordings, ties, shares, for_test)
    wanted = (part for part, share in shares.items() if share)
    return {part: [pk for pk in selection.ids if assigned[pk] == part] for part in wanted}


def _lineage(selection: Selection) -> Iterator[tuple[int, Hashable]]:
    """Each projection's sentence with its seed's, also where that happened in another project."""
    current = Revision.objects.filter(current_of__project=selection.project)
    yield from current.exclude(seed=None).values_list(
        "instance__sentence", "seed__instance__sentence"
    )
    imported = current.filter(imported_provenance__icontains='"seed"')
    proposed = Proposal.objects.filter(run__project=selection.project).exclude(
        imported_provenance=None
    )
    for pk, facts in (
        *imported.values_list("instance__sentence", "imported_provenance"),
        *proposed.values_list("sentence", "imported_provenance"),
    ):
        while isinstance(facts, dict):
            if "seed" in facts:
                yield pk, (str(facts.get("seed_document")), str(facts["seed"]))
            facts = facts.get("imported") or facts.get("proposed")
