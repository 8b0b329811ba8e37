"""Which rows belong to a project, and which of them its archive holds."""

from annotator.db.layouts import Derived
from annotator.texts.models import SentenceId

# Each model's way to its project. A row points to nothing later in this list, but for an
# instance's current revision.
ARCHIVED = {
    "projects.Event": "project",
    "lexicon.SemanticType": "project",
    "lexicon.Frame": "project",
    "lexicon.FrameRole": "frame__project",
    "lexicon.LexicalUnit": "frame__project",
    "lexicon.RoleRule": "role__frame__project",
    "lexicon.CoreSetMember": "role__frame__project",
    "lexicon.FrameRelation": "parent__project",
    "lexicon.RoleRelation": "relation__parent__project",
    "lexicon.Guideline": "project",
    "lexicon.Forwarding": "event__project",
    "lexicon.ForwardedRole": "forwarding__event__project",
    "texts.Source": "project",
    "corpora.Corpus": "project",
    "texts.Document": "project",
    "texts.DocumentText": "document__project",
    "texts.Sentence": "project",
    "texts.FormerSentence": "document__project",
    "annotations.Instance": "project",
    "annotations.Revision": "instance__project",
    "annotations.Filling": "revision__instance__project",
    "annotations.Completion": "document__project",
    "annotations.CoreferenceChain": "document__project",
    "discussion.Thread": "instance__project",
    "discussion.Comment": "thread__instance__project",
    "learning.Regimen": "project",
    "learning.Version": "project",
    "review.Run": "project",
    "review.Proposal": "run__project",
    "review.SeedCheck": "revision__instance__project",
    "review.Verdict": "revision__instance__project",
    "review.Recheck": "revision__instance__project",
    "review.ProposedUnit": "frame__project",
    "annotations.Hold": "sentence__project",
    "team.Assignment": "project",
    "team.Assignee": "assignment__project",
    "team.Item": "assignment__project",
    "team.Lease": "item__assignment__project",
    "team.Mark": "lease__item__assignment__project",
    "team.Dispute": "item__assignment__project",
    "crowd.Campaign": "project",
    "crowd.Question": "campaign__project",
    "crowd.Item": "campaign__project",
    "crowd.Worker": "campaign__project",
    "crowd.Lease": "worker__campaign__project",
    "crowd.Answer": "lease__worker__campaign__project",
    "exchange.Import": "project",
    "exchange.Export": "event__project",
}
# These may hold ids of rows that have been deleted, which need new ids too.
MENTIONING = ("texts.FormerSentence", "review.ProposedUnit", "team.Item", "projects.Event")
# The labeler is trained anew, and a former sentence's number is no foreign key.
LAYOUTS = {
    "learning.Version.state": Derived,
    "learning.Version.disputes": Derived,
    "texts.FormerSentence.number": SentenceId,
}
