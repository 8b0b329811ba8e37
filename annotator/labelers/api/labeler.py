from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from rest_framework import serializers as s

from annotator.annotations.api.record_shapes import AnnotationSerializer, MarkedSerializer
from annotator.annotations.api.records import Marked, current_records, marked_records
from annotator.annotations.models import Revision
from annotator.annotations.services.content import Content
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, identifiers, page_of
from annotator.labelers.models import latest_version, training_options_of
from annotator.labelers.services import options
from annotator.labelers.services.examples import source_projects_of
from annotator.labelers.views.training import model_download
from annotator.proposals.services import quality
from expansion.errors import InputError

_SCORES = (
    "`instances`, `frame_accuracy`, and role `precision`, `recall` and `f1` in percent. The latest "
    "version also has `worst_frames`, `role_confusions` and `frame_confusions`."
)


class VersionSerializer(Output):
    number = s.IntegerField()
    created = s.DateTimeField()
    instances = s.IntegerField(help_text="The project’s annotations that it learnt from.")
    borrowed = s.IntegerField(help_text="Those of FrameNet and of other projects.")
    held_out = s.DictField(allow_null=True, help_text=_SCORES)
    test = s.DictField(allow_null=True, help_text="The same, on the test set.")
    trial = s.DictField(allow_null=True, help_text="Of training on unreviewed proposals.")


class BandSerializer(Output):
    """All but `count` are in percent."""

    low, high = s.FloatField(), s.FloatField()
    count = s.IntegerField()
    expected, right, accepted = s.FloatField(), s.FloatField(), s.FloatField()


class TestSetSerializer(Output):
    sentences, labelled = s.IntegerField(), s.IntegerField()


class QualitySerializer(Output):
    version = VersionSerializer(allow_null=True, help_text="The labeler in use.")
    test_set = TestSetSerializer()
    acceptance = BandSerializer(many=True, help_text="Of proposals, by their confidence.")


class DisputeSerializer(Output):
    annotation = AnnotationSerializer()
    preferred = MarkedSerializer(help_text="The labeler’s answer.")


class LenderSerializer(Output):
    id = s.IntegerField()
    name = s.CharField()


class RegimenSerializer(Output):
    uses_framenet, tries_proposals = s.BooleanField(), s.BooleanField()
    lenders = s.ListField(child=s.IntegerField())
    possible_lenders = LenderSerializer(many=True)


class RegimenChangeSerializer(Input):
    uses_framenet = s.BooleanField(help_text="For English alone.")
    tries_proposals = s.BooleanField(help_text="Unreviewed ones, where they help.")
    lenders = identifiers(help_text="Other projects to learn from.")


class TestSizeSerializer(Input):
    size = s.ChoiceField(options.TEST_SIZES)


def _test_set(call: Call) -> dict[str, int]:
    sentences, labelled = quality.progress_of_test_set(call.project)
    return {"sentences": sentences, "labelled": labelled}


def _training_options(call: Call) -> dict[str, Any]:
    config = training_options_of(call.project)
    possible = options.possible_source_projects(call.project)
    return {
        "uses_framenet": config.uses_framenet,
        "tries_proposals": config.tries_proposals,
        "lenders": [source.pk for source in source_projects_of(config)],
        "possible_lenders": list(possible.values("id", "name")),
    }


@operation(QualitySerializer)
def get_quality(call: Call) -> object:
    """How good the labeler and its confidence are"""
    version, bands = latest_version(call.project), quality.acceptance(call.project)
    return SimpleNamespace(version=version, test_set=_test_set(call), acceptance=bands)


@operation(page_of(VersionSerializer), query=Paged)
def list_versions(call: Call) -> object:
    """The scores of every training, the newest first"""
    return call.page(call.project.versions.defer("disputes", "state").order_by("-number"))


@operation(page_of(DisputeSerializer), query=Paged)
def list_disputes(call: Call) -> object:
    """Annotations for which the labeler is sure of another answer"""

    def records(shown: Sequence[tuple[Revision, Content]]) -> list[object]:
        own = current_records(revision.instance_id for revision, _ in shown)
        other = marked_records([Marked(r.instance.sentence, answer, None) for r, answer in shown])
        return [{"annotation": a, "preferred": b} for a, b in zip(own, other, strict=True)]

    return call.page(quality.disputes(call.project, latest_version(call.project)), records)


@operation(TestSetSerializer, body=TestSizeSerializer, status=201, locks=False)
def draw_test_set(call: Call) -> object:
    """Set random, untouched sentences aside as the test set, once"""
    options.draw_test_set(call.actor, call.body["size"])
    return _test_set(call)


@operation(RegimenSerializer)
def get_regimen(call: Call) -> object:
    """What the labeler learns from beside the project"""
    return _training_options(call)


@operation(RegimenSerializer, body=RegimenChangeSerializer)
def change_regimen(call: Call) -> object:
    """Change what the labeler learns from"""
    wanted = _training_options(call) | call.body
    if not set(wanted["lenders"]) <= {other["id"] for other in wanted["possible_lenders"]}:
        raise InputError("A lender has this project’s language, and all of its members.")
    if wanted["uses_framenet"] and call.project.language != "en":
        raise InputError("FrameNet’s examples are English, and this project is not.")
    options.set_training_options(
        call.actor,
        uses_framenet=wanted["uses_framenet"],
        source_ids=map(str, wanted["lenders"]),
        tries_proposals=wanted["tries_proposals"],
    )
    return _training_options(call)


@operation("application/octet-stream")
def download_model(call: Call) -> object:
    """The labeler as a file, for `frameloom label`

    404 until one has been trained.
    """
    return model_download(call.project)
