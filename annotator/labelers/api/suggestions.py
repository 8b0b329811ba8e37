from django.http import Http404
from rest_framework import serializers as s

from annotator.annotations.api.record_shapes import (
    AnnotationSerializer,
    ProposalSerializer,
    SuggestionSerializer,
    spans,
)
from annotator.annotations.api.records import proposal_records, revision_records, suggestion_records
from annotator.annotations.api.sentences import sentence_of
from annotator.annotations.models import Revision
from annotator.annotations.views.hints import hints_in, targets_at
from annotator.api.routes import Call, operation
from annotator.api.shapes import Output
from annotator.labelers.services.suggestions import suggestion_for
from annotator.lexicon.services.frame_data import outlines
from expansion.sentences import overlap
from expansion.syntax import all_phrases, likely_roles


class HintsSerializer(Output):
    proposals = ProposalSerializer(many=True, help_text="What waits in the review queue.")
    suggestions = SuggestionSerializer(many=True, help_text="For the other open words.")


class ReadingSerializer(Output):
    target = spans()
    lu, frame = s.CharField(), s.CharField()


class WordSerializer(Output):
    target = spans()
    lu = s.CharField(help_text="The likeliest unit, listed or not.")
    readings = ReadingSerializer(many=True, help_text="What the lexicon allows.")
    phrases = spans()
    likely_roles = spans()
    suggestion = SuggestionSerializer(allow_null=True, help_text="The labeler’s, if there is one.")
    annotations = AnnotationSerializer(many=True, help_text="Of any status, withdrawn ones too.")


@operation(HintsSerializer)
def suggest_for_sentence(call: Call, sentence_id: int) -> object:
    """Proposals and the labeler’s suggestions for a sentence’s open words

    Suggestions are not stored. A sentence of the test set gets none.
    """
    sentence = sentence_of(call, sentence_id)
    proposals, guesses = hints_in(call.project, [sentence] if sentence.parse else [])
    return {
        "proposals": proposal_records([proposal.pk for proposal in proposals]),
        "suggestions": suggestion_records(guesses),
    }


@operation(WordSerializer)
def suggest_for_word(call: Call, sentence_id: int, word: int) -> object:
    """All that helps to label one word

    `word` is its place in the sentence’s `tokens`, from 0.
    """
    project, sentence = call.project, sentence_of(call, sentence_id)
    if word >= len(sentence.parse):
        raise Http404
    target, units = targets_at(project, sentence, word)
    frames = outlines(project, (unit.frame_id for unit, _ in units))
    guess = suggestion_for(project, sentence, word)
    place = sentence.parse[word].start, sentence.parse[word].end
    current = Revision.objects.filter(current_of__sentence=sentence).order_by("current_of")
    return {
        "target": target.spans,
        "lu": target.unit,
        "readings": [
            {"target": its, "lu": unit.name, "frame": frames[unit.frame_id]["name"]}
            for unit, its in units
            if unit.frame_id in frames
        ],
        "phrases": all_phrases(sentence.graph, target.node),
        "likely_roles": likely_roles(sentence.graph, target.node),
        "suggestion": suggestion_records([guess])[0] if guess else None,
        "annotations": [
            record for record in revision_records(current) if overlap(record["target"], (place,))
        ],
    }
