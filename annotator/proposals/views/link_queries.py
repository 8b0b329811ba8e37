"""A question about an annotation that somebody is working on, and whether they may have help."""

from django.db.models import Exists, OuterRef, Q

from annotator.annotations.models import Hold
from annotator.annotations.services.content import Content
from annotator.lexicon.services.frame_data import outlines, role_names
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from annotator.proposals.services.antecedents import Question
from annotator.teams.models import Lease, Phase
from annotator.texts.models import Sentence, texts_under_test
from annotator.texts.services.tokens import holds
from expansion.errors import InputError


def question_about(
    actor: Actor, sentence: Sentence, content: Content, unit: str, role_id: int
) -> Question:
    frame = outlines(actor.project, [content.frame_id]).get(content.frame_id or 0)
    if not frame or role_id not in role_names(frame):
        raise InputError("That is no role of the annotation’s frame.")
    if not holds(sentence, content.spans()):
        raise InputError("The sentence has been split since, and a role lies in its other half.")
    is_aided = sentence.text not in texts_under_test(actor.project)
    is_aided = is_aided and not _is_kept_from(actor, sentence, content)
    return Question(sentence, content, unit, role_id, is_aided)


def _is_kept_from(actor: Actor, sentence: Sentence, content: Content) -> bool:
    """On words that are handed out, guesses are for those whose item shows them, and the ruling."""
    is_own = Exists(Lease.objects.filter(item__hold=OuterRef("pk"), user=actor.user))
    allowed = Q(is_own, item__is_aided=True)
    if actor.rank >= Rank.CURATOR:
        allowed |= Q(item__phase=Phase.DISPUTED)
    start, end = content.target[0][0], content.target[-1][1]
    holding = Hold.objects.filter(sentence=sentence, start__lt=end, end__gt=start)
    return holding.exclude(allowed).exists()
