"""Saves from old views, in any order with corrections, reshapings, undos, purges and removals."""

import os
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import count
from uuid import uuid4

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotator.labelers.services.options import draw_test_set
from annotator.lexicon.models import LexicalUnit
from annotator.projects.models import Project
from annotator.teams.models import Lease
from annotator.texts.models import sentences_of
from expansion.errors import InputError
from tests.app.teams.test_team import colleague
from tests.writing import annotate, parse, proposed

pytestmark = pytest.mark.usefixtures("no_training", "own_encodings")

EXAMPLES = int(os.environ.get("FRAMELOOM_TEST_EXAMPLES", 15))
REFUSED = (400, 403, 404, 409, 422)
picks = st.integers(0, 59)  # among whatever there is at the time


def sale(number):
    """No word occurs twice in the project, so the words of a span say which characters it has."""
    n = "abcdefg"[number] * (1 + number % 3)
    words = f"Al{n}/PROPN/1/nsubj sold{n}/VERB/1/root/sell the{n}/DET/3/det hat{n}/NOUN/1/obj"
    plain = replace(parse(words), document=f"doc{number // 4}")
    labelled = annotate(plain, f"sold{n}", "Selling", "sell.v", Seller=f"Al{n}", Goods=f"hat{n}")
    return (labelled, proposed(labelled), plain)[number % 3]


def one_of(things, pick):
    things = list(things)
    return things[pick % len(things)] if things else None


def quoted(sentence, runs):
    [(first, last, skipped, dropped)] = [(*run, 0, 0)[:4] for run in runs]
    *inner, (word, _) = sentence["words"][first : last + 1]
    text = "".join(each + gap for each, gap in inner) + word
    return text[skipped : len(text) - dropped]


class Interleaving(RuleBasedStateMachine):
    def __init__(self, bench, bea, seen):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.bench, self.bea, self.seen, self.names = bench, bea, seen, count()
        # What is cached under the project's key is of the last example, which was rolled back.
        Project.objects.update(key=uuid4())
        bench.project.refresh_from_db()
        # For each acknowledged annotation, the words of its target and of its roles.
        self.corpus = self.exported()[0]
        self.views, self.undoable, self.marked, self.steps = [], [], {}, 0
        self.look()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def api(self, method, path, **body):
        send = getattr(self.bench.client, method)
        return send(f"/api/v1{self.bench.url}{path}", body, content_type="application/json")

    def exported(self):
        sentences = self.bench.exported(with_unlabelled="on")
        instances = [(s, i) for s in sentences for i in s.frames]
        corpus = {
            s.words(i.target): sorted(s.words(r.spans) for r in i.roles) for s, i in instances
        }
        assert len(corpus) == len(instances)
        return corpus, sentences

    def view(self, kinds, pick):
        """Mostly a recent one, and each only once: most others are refused for their base alone."""
        if not any(view[0] in kinds for view in self.views):
            self.look()
        view = one_of((each for each in reversed(self.views) if each[0] in kinds), pick // 8)
        self.views = [each for each in self.views if each is not view or pick % 4 == 0]
        return view

    def acknowledged(self, kind, answer, target, fillers, token):
        """Without `fillers`, it was withdrawn."""
        assert answer.status_code in (200, 201, *REFUSED), answer.text
        self.seen[kind, answer.status_code] += 1
        assert LexicalUnit.objects.count() == self.units  # no save brings an old name back
        if answer.status_code < 300:
            self.undoable.append((token, target, self.corpus.pop(target, None)))
            self.corpus |= {} if fillers is None else {target: sorted(fillers)}

    @rule()
    def look(self):
        """All that pages and scripts can read now, for later."""
        bench, as_of = self.bench, self.bench.project.lexicon_as_of.isoformat()
        for sentence in bench.get("label/").context["data"]["sentences"]:
            shown = [{"annotation": each, "base": each["base"]} for each in sentence["annotations"]]
            self.views += [("page", sentence, each | {"as_of": as_of}) for each in shown]
        for card in bench.cards():
            source = {key: card[key] for key in ("proposal", "origin", "annotation")}
            self.views.append(("card", card["sentence"], source | {"as_of": as_of}))
        for kind, path in (("put", "annotations/"), ("verdict", "queues/review/")):
            records = self.api("get", path).json()["results"]
            self.views += [(kind, each["sentence"], each) for each in records]

    @rule(pick=picks, roles=st.integers(0, 2), way=st.sampled_from(["save", "bulk", "remove"]))
    def save_from_a_page(self, pick, roles, way):
        if not (view := self.view(("page", "card"), pick)):
            return
        _, sentence, source = view
        annotation = source["annotation"] | {"roles": source["annotation"]["roles"][:roles]}
        status = "withdrawn" if way == "remove" and "base" in source else "approved"
        message = source | {"annotation": annotation, "status": status, "token": str(uuid4())}
        message |= {"sentence": sentence["id"], "edition": sentence["edition"]}
        is_bulk = way == "bulk" and "proposal" in source
        answer = self.bench.send(**{"decisions": [message]} if is_bulk else message)
        if answer.status_code == 200 and "Left out" in answer.json()["remark"]:
            return
        fillers = [quoted(sentence, role["runs"]) for role in annotation["roles"]]
        target = quoted(sentence, annotation["target"])
        kept = fillers if status == "approved" else None
        self.acknowledged("page", answer, target, kept, None if is_bulk else answer.token)

    @rule(pick=picks, roles=st.integers(0, 2))
    def save_from_a_script(self, pick, roles):
        if not (view := self.view(("put", "verdict"), pick)):
            return
        kind, sentence, read = view
        given = {key: read[key] for key in ("target", "frame", "lu")}
        given, token = given | {"roles": read["roles"][:roles]}, str(uuid4())
        if kind == "put":
            path, base = f"annotations/{read['id']}/", read["revision"]
            answer = self.api("put", path, base=base, token=token, **given)
        else:
            path = f"proposals/{read['id']}/decision/"
            answer = self.api("post", path, status="approved", annotation=given, token=token)
        marked = [given["target"], *(role["spans"] for role in given["roles"])]
        target, *fillers = (sentence["text"][start:end] for [[start, end]] in marked)
        self.acknowledged("script", answer, target, fillers, token)

    @precondition(lambda self: self.undoable)
    @rule(pick=picks)
    def undo_a_save(self, pick):
        token, target, before = self.undoable.pop(-1 - pick // 20 % len(self.undoable))
        if token:
            answer = self.bench.send(undo=token)
            self.acknowledged("undo", answer, target, before, answer.token)

    @rule(
        pick=picks,
        word=picks,
        action=st.sampled_from(
            ["join sentences", "join sentences", "split sentence", "split word", "join words"]
        ),
    )
    def correct(self, pick, word, action):
        if row := one_of(sentences_of(self.bench.project).order_by("pk"), pick):
            wanted = {"action": action, "edition": row.edition, "word": word % len(row.parse)}
            answer = self.api("post", f"sentences/{row.pk}/corrections/", at=1, **wanted)
            assert answer.status_code in (200, 422), answer.text
            self.seen["correction", answer.status_code] += 1

    @rule(pick=picks, action=st.sampled_from(["unit", "role", "frame", "split", "merge"]))
    def reshape(self, pick, action):
        project, name = self.bench.project, f"N{next(self.names)}"
        unit = one_of(LexicalUnit.objects.filter(frame__project=project), pick)
        other = project.frames.exclude(pk=unit.frame_id).first()
        body = {
            "unit": {"action": "rename", "unit": unit.pk, "name": f"{name}.v"},
            "role": {"action": "rename", "role": unit.frame.roles.first().pk, "name": name},
            "frame": {"action": "rename", "name": name},
            "split": {"action": "split", "units": [unit.pk], "name": name},
            "merge": {"action": "merge", "name": other.name if other else name},
        }[action]
        answer = self.api("post", f"frames/{unit.frame_id}/reshape/", **body)
        self.seen["reshaping", answer.status_code] += 1

    @rule()
    def undo_a_reshaping(self):
        events = self.bench.project.events.filter(is_upheaval=True, is_undone=False)
        if event := events.filter(kind="lexicon", token__isnull=False).order_by("pk").last():
            assert self.api("post", f"events/{event.pk}/undo/").status_code in (200, 422)

    @precondition(lambda self: self.steps > 5)  # or little else could happen
    @rule()
    def draw_the_test_set(self):
        try:
            draw_test_set(self.bench.actor, self.untouched())
        except InputError:
            return
        self.seen["test set", 200] += 1

    def untouched(self):
        rows = sentences_of(self.bench.project).filter(instance=None, hold=None)
        return max(1, sum("sold" in row.text for row in rows))

    @precondition(lambda self: self.steps > 10 and self.bench.project.documents.count() > 1)
    @rule()
    def purge(self):
        document = self.bench.project.documents.get(name="doc1")
        text = "\n".join(document.sentences.values_list("text", flat=True))
        answer = self.api("post", f"documents/{document.pk}/purge/", confirm="purge")
        assert answer.status_code < 300, answer.text
        self.bench.work()
        gone = set(text.split())
        for kept in (self.corpus, self.marked):
            for target in gone & kept.keys():
                del kept[target]
        self.seen["purge", 200] += 1

    @rule()
    def work_on_handed_out_words(self):
        bench, bea = self.bench, self.bea
        if not bench.project.assignments.exists():
            bench.post("team/assign/", kind="review", twice=0, at_most=1)
        if not (assignment := bench.project.assignments.first()):
            return
        if bea.post(work := f"work/{assignment.pk}/").status_code != 302:
            return
        self.hand_in()
        for sentence in bea.get(work).context["data"]["sentences"]:
            for guess in (each["annotation"] for each in sentence["suggestions"]):
                place = {"sentence": sentence["id"], "edition": sentence["edition"]}
                saved = bea.send(
                    status="approved", annotation=guess, assignment=assignment.pk, **place
                )
                if saved.status_code == 200:
                    fillers = sorted(quoted(sentence, role["runs"]) for role in guess["roles"])
                    self.marked[quoted(sentence, guess["target"])] = fillers

    def hand_in(self):
        self.corpus, self.marked = self.corpus | self.marked, {}

    @precondition(lambda self: Lease.objects.exists())
    @rule()
    def let_the_leases_run_out(self):
        Lease.objects.filter(standing="held").update(until=timezone.now() - timedelta(minutes=1))
        self.bench.get("team/")
        self.hand_in()

    @precondition(lambda self: self.marked)
    @rule()
    def remove_the_colleague(self):
        self.bench.post(f"members/{self.bea.user.pk}/remove/")
        self.seen["removal", 200] += 1
        self.marked = {}

    @invariant()
    def nothing_is_wrong_or_lost(self):
        self.steps, self.units = self.steps + 1, LexicalUnit.objects.count()
        corpus, sentences = self.exported()
        assert corpus == self.corpus

        under_test = sentences_of(self.bench.project).filter(is_test=True)
        assert not under_test.filter(instance__current__score__isnull=False).exists()

        counts = self.api("get", "overview/").json()["counts"]
        by_frame = Counter(i.frame for s in sentences for i in s.frames)
        assert (counts["sentences"], counts["approved"]) == (len(sentences), len(corpus))
        assert self.api("get", "annotations/", limit=1).json()["count"] == len(corpus)
        frames = self.api("get", "frames/").json()["results"]
        assert +Counter({each["name"]: each["annotations"] for each in frames}) == by_frame


def test_every_acknowledged_annotation_keeps_its_characters(new_bench):
    bench, seen = new_bench(), Counter()
    bench.add(*map(sale, range(7)))
    bea = colleague(bench, "bea")
    run_state_machine_as_test(
        lambda: Interleaving(bench, bea, seen),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=20,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    wanted = [(kind, status) for kind in ("page", "script") for status in (200, 409)]
    wanted += [
        (kind, 200) for kind in ("undo", "correction", "reshaping", "purge", "test set", "removal")
    ]
    assert [each for each in wanted if not seen[each]] == []
