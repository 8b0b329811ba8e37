"""After the labeler: decide which missing roles are definite, and give those their candidates."""

from collections.abc import Sequence
from dataclasses import replace

from expansion.implicit.examples import is_settled
from expansion.implicit.queries import Gap, documents, gaps_in
from expansion.implicit.ranker import Ranker
from expansion.implicit.rolesets import try_to_fetch
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Role, Sentence

_DECIDED = "nulls_by_labeler"


def with_candidates(
    linker: Ranker,
    given: Sequence[Sentence],
    labelled: Sequence[Sentence],
    progress: Progress = silent,
) -> list[Sentence]:
    """Add antecedents to `labelled`, which was made of `given`. Given links and candidates stay."""
    if linker.links:
        try_to_fetch(labelled, linker.language, progress)
    sentences = list(labelled)
    if linker.names_missing_roles:
        _name_missing_roles(linker, sentences)
    asked = {
        (number, place, role.name)
        for number, sentence in enumerate(given if linker.decides else ())
        for place, instance in enumerate(sentence.frames)
        for role in instance.roles
        if role.null == "unknown"
    }

    def wanted(number: int, place: int, instance: Instance) -> list[Role]:
        return [
            role
            for role in instance.roles
            if role.null in ("DNI", "unknown") or (number, place, role.name) in asked
            if not (role.spans or role.candidates or is_settled(role))
        ]

    done, whole = list(sentences), linker.reads_whole_documents
    for document in documents(sentences):
        for gap in gaps_in(sentences, document, linker.language, wanted, whole=whole):
            progress("Finding antecedents", gap.sentence, len(sentences))
            is_open = (
                gap.role.null == "unknown" or (gap.sentence, gap.place, gap.role.name) in asked
            )
            ranking = linker.answer(linker.case(gap.query), is_definite=not is_open)
            found = tuple(candidate.mention for candidate in ranking.candidates)
            if not is_open or linker.is_worth_linking(ranking):
                role = replace(gap.role, null="DNI", candidates=found)
            else:
                role = replace(gap.role, null="CNI" if gap.role.null == "CNI" else "INI")
            done[gap.sentence] = _with_role(done[gap.sentence], gap, role, is_open)
    return done


def _name_missing_roles(linker: Ranker, sentences: list[Sentence]) -> None:
    def unasked(number: int, place: int, instance: Instance) -> list[Role]:
        return [Role("")] if instance.frame and not any(r.null for r in instance.roles) else []

    for document in documents(sentences):
        for gap in gaps_in(sentences, document, linker.language, unasked, whole=True):
            instance = gap.query.instance
            named = {role.name for role in instance.roles}
            missing = [r for r in linker.missing_roles(gap.query) if r.name not in named]
            instance = replace(instance, roles=(*instance.roles, *missing))
            sentences[gap.sentence] = _with_instance(sentences[gap.sentence], gap.place, instance)


def _with_role(sentence: Sentence, gap: Gap, role: Role, is_decided: bool) -> Sentence:
    instance = sentence.frames[gap.place]
    instance = replace(instance, roles=tuple(role if r is gap.role else r for r in instance.roles))
    if is_decided and instance.status != "proposed":  # it must not pass for the annotator's
        names = instance.provenance.get(_DECIDED)
        decided = {role.name, *(map(str, names) if isinstance(names, list) else ())}
        instance = replace(instance, provenance={**instance.provenance, _DECIDED: sorted(decided)})
    return _with_instance(sentence, gap.place, instance)


def _with_instance(sentence: Sentence, place: int, instance: Instance) -> Sentence:
    frames = sentence.frames
    return replace(sentence, frames=(*frames[:place], instance, *frames[place + 1 :]))
