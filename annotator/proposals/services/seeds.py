"""The project's approved annotations as seeds. Parse selection is done once for each revision."""

from collections.abc import Sequence
from dataclasses import replace

from annotator.annotations.models import Instance
from annotator.annotations.services import corpus
from annotator.annotations.services.defects import defect_of
from annotator.db.batches import batches
from annotator.projects.models import Project
from annotator.proposals.models import SeedCheck
from annotator.texts.models import texts_under_test
from expansion import Seed
from expansion.progress import Progress
from expansion.sentences import Token
from expansion.syntax import Graph, map_instance, select_parses


def checked_seeds(
    project: Project, progress: Progress, *, frames: Sequence[int] | None = None
) -> dict[int, Seed]:
    """Return a seed for the id of each approved revision outside the test set."""
    among, checks = None, SeedCheck.objects.filter(revision__current_of__project=project)
    if frames is not None:
        among = list(Instance.objects.filter(frame__in=frames).values_list("pk", flat=True))
        checks = SeedCheck.objects.filter(revision__current_of__frame__in=frames)
    instances = corpus.approved_instances(project, among)
    chosen = dict(checks.values_list("revision", "tokens"))
    under_test = texts_under_test(project)
    seeds, new, supplied, defects = {}, {}, [], {}
    for done, row in enumerate(corpus.sentences_by_id(instances)):
        progress("Reading annotations", done, len(instances))
        found = instances[row.pk] if row.tokens and row.text not in under_test else ()
        for revision_id, instance in found:
            if defect := defect_of(row, instance):
                defects[revision_id] = defect
                continue
            sentence = corpus.plain_sentence(row)
            if revision_id in chosen:
                tokens = chosen[revision_id]
                graph = Graph(row.text, tuple(map(Token._make, tokens))) if tokens else row.graph
                seeds[revision_id] = Seed(sentence, instance, map_instance(graph, instance))
            else:
                new[revision_id] = replace(sentence, tree=row.tree), instance
                supplied.append(row.has_own_tokens)

    mappings = select_parses(list(new.values()), supplied, project.language, progress)
    rows = []
    for (revision_id, (sentence, instance)), mapping in zip(new.items(), mappings, strict=True):
        seeds[revision_id] = seed = Seed(sentence, instance, mapping)
        other = None if mapping.graph.tokens == sentence.tokens else mapping.graph.tokens
        rows.append(SeedCheck(revision_id=revision_id, tokens=other, problem=seed.problem or ""))
    for batch in batches(rows):
        SeedCheck.objects.bulk_create(batch, ignore_conflicts=True)
    for revision_id, defect in defects.items():
        SeedCheck.objects.update_or_create({"problem": defect}, revision_id=revision_id)
    return dict(sorted(seeds.items()))
