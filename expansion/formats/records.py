"""Turn sentences into JSON records of the interchange format, and leave out what is empty."""

from typing import Any

from expansion.sentences import Instance, Label, Mention, Role, Sentence, Token

Record = dict[str, Any]


def sentence_record(sentence: Sentence) -> Record:
    record: Record = {}
    if sentence.id:
        record["id"] = sentence.id
    if sentence.document:
        record["document"] = sentence.document
    record["text"] = sentence.text
    if sentence.tokens:
        record["tokens"] = [*map(_token_record, sentence.tokens)]
    if sentence.frames:
        record["frames"] = [*map(instance_record, sentence.frames)]
    if sentence.complete:
        record["complete"] = True
    if sentence.non_targets:
        record["non_targets"] = sentence.non_targets
    if sentence.coreference:
        record["coreference"] = [{"chain": c.chain, "spans": c.spans} for c in sentence.coreference]
    if sentence.metadata:
        record["metadata"] = dict(sentence.metadata)
    if sentence.tree is not None:
        record["tree"] = dict(sentence.tree)
    return record


def instance_record(instance: Instance) -> Record:
    record: Record = {"target": instance.target} if instance.target else {}
    if instance.lu:
        record["lu"] = instance.lu
    if instance.frame:
        record["frame"] = instance.frame
    if instance.roles:
        record["roles"] = [*map(role_record, instance.roles)]
    # A confidence without a status would be read as a proposal.
    if instance.status != "approved" or instance.confidence is not None:
        record["status"] = instance.status
    if instance.confidence is not None:
        record["confidence"] = float(instance.confidence)
    if instance.flags:
        record["flags"] = instance.flags
    if instance.labels:
        record["labels"] = [*map(_label_record, instance.labels)]
    if instance.note:
        record["note"] = instance.note
    if instance.provenance:
        record["provenance"] = dict(instance.provenance)
    return record


def role_record(role: Role) -> Record:
    record: Record = {"name": role.name}
    if role.spans:
        record["spans"] = role.spans
    if role.null:
        record["null"] = role.null
    if role.antecedent:
        record["antecedent"] = _mention_record(role.antecedent)
    if role.mentions:
        record["mentions"] = [*map(_mention_record, role.mentions)]
    if role.candidates:
        record["candidates"] = [*map(_mention_record, role.candidates)]
    if role.flags:
        record["flags"] = role.flags
    return record


def _token_record(token: Token) -> Record:
    start, end, lemma, pos, head, dep, tag = token
    record = {"start": start, "end": end, "lemma": lemma, "pos": pos, "head": head, "dep": dep}
    if tag:
        record["tag"] = tag
    return record


def _mention_record(mention: Mention) -> Record:
    return {"sentence": mention.sentence, "spans": mention.spans}


def _label_record(label: Label) -> Record:
    record: Record = {"layer": label.layer, "name": label.name}
    if label.spans:
        record["spans"] = label.spans
    if label.rank != 1:
        record["rank"] = label.rank
    return record


def as_record(value: object) -> Record:
    """Return a stored value if it is an object, and an empty one in place of anything else."""
    return value if isinstance(value, dict) else {}
