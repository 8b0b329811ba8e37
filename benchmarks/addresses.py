"""For each kind of page, addresses drawn from what a project holds. Large things come up often."""

import random
from collections.abc import Callable
from urllib.parse import urlencode

from annotator.annotations.models import Filling, Instance
from annotator.lexicon.models import FrameRelation
from annotator.proposals.models import Proposal
from annotator.texts.models import Sentence

DRAWS = 40
_FIXED = (
    "", "history/", "jobs/", "lexicon/add/", "lexicon/names/", "texts/", "review/", "suggested/",
    "recheck/", "review/cards/", "review/cards/?sort=score", "bulk/", "bulk/?by=pattern", "units/",
    "quality/", "training/", "export/", "label/?test=1", "links/", "links/cards/",
)  # fmt: skip


def addresses() -> dict[str, list[str]]:
    draw = random.Random(0)
    overt = Filling.objects.exclude(spans=[]).filter(revision__status="approved")
    ids = list(overt.exclude(revision__unit=None).values_list("pk", flat=True))
    fillings = [Filling.objects.get(pk=pk) for pk in draw.sample(ids, DRAWS)]
    sentences, annotations = Sentence.objects.count(), Instance.objects.count()
    seeds = sorted(
        set(Proposal.objects.exclude(seed=None).values_list("seed__instance", flat=True))
    )
    relations = list(FrameRelation.objects.order_by("pk"))

    def sentence(filling: Filling) -> Sentence:
        return filling.revision.instance.sentence

    def word(filling: Filling) -> str:
        graph = sentence(filling).graph
        return graph.word(draw.randrange(len(graph)))

    def filler(filling: Filling) -> str:
        (start, end), offset = filling.spans[0], sentence(filling).start
        return draw.choice(sentence(filling).text[start - offset : end - offset].split() or ["a"])

    def search(**fields: object) -> str:
        return f"search/?{urlencode(fields)}"

    def frame(filling: Filling) -> str:
        return f"lexicon/frames/{filling.role.frame_id}/"

    def unit(filling: Filling) -> str:
        return f"lexicon/units/{filling.revision.unit_id}/"

    def relation(_: Filling) -> str:
        drawn = draw.choice(relations)
        return f"lexicon/frames/{drawn.child_id}/relations/{drawn.pk}/"

    def other_frame(filling: Filling) -> str:
        return draw.choice(
            [f.role.frame.name for f in fillings if f.role.frame != filling.role.frame]
        )

    kinds: dict[str, Callable[[Filling], str]] = {
        "lexicon": lambda f: f"lexicon/?order=most&page={draw.randint(1, 3)}",
        "lexicon search": lambda f: f"lexicon/?{urlencode({'q': f.role.frame.name[:3]})}",
        "frame search": lambda f: f"lexicon/search/?{urlencode({'q': f.role.frame.name[:3]})}",
        "frame": frame,
        "role": lambda f: f"{frame(f)}roles/{f.role_id}/",
        "relation": relation,
        "merge preview": lambda f: f"{frame(f)}reshape/?action=merge&name={other_frame(f)}",
        "unit concordance": unit,
        "unit, not labelled": lambda f: f"{unit(f)}?open=1",
        "unit report": lambda f: f"{unit(f)}annotated/",
        "unit valence": lambda f: f"{unit(f)}valence/",
        "unit form": lambda f: f"{unit(f)}edit/",
        "document": lambda f: f"texts/{sentence(f).document_id}/?sentence={sentence(f).pk}",
        "label": lambda f: f"label/?page={draw.randint(1, sentences // 25)}",
        "label search": lambda f: f"label/?{urlencode({'q': word(f)})}",
        "word": lambda f: f"sentences/{sentence(f).pk}/words/0/?frame={f.role.frame_id}",
        "word history": lambda f: f"sentences/{sentence(f).pk}/words/0/history/",
        "seeds": lambda f: f"seeds/?page={draw.randint(1, annotations // 30)}",
        "seed": lambda f: f"seeds/{draw.choice(seeds)}/",
        "search by word": lambda f: search(word=word(f)),
        "search by lemma": lambda f: search(lemma=draw.choice(sentence(f).parse).lemma),
        "search by frame": lambda f: search(frame=f.role.frame.name),
        "search by role": lambda f: search(role=f.role.name),
        "search by filler": lambda f: search(filler=filler(f)),
        "search by annotator": lambda f: search(annotator="ada", page=draw.randint(1, 5000)),
        "search by status": lambda f: search(
            status="any", origin="import", page=draw.randint(1, 5000)
        ),
        "search by several": lambda f: search(word=word(f), role=f.role.name, filler=filler(f)),
    }
    fixed = {path or "overview": [path] * DRAWS for path in _FIXED}
    return fixed | {name: [address(f) for f in fillings] for name, address in kinds.items()}
