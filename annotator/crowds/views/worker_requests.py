"""The shapes of what a worker's browser sends."""

from rest_framework import serializers as s

from annotator.lib.json_requests import Shape


class Joining(Shape):
    parameters = s.DictField(child=s.CharField(allow_blank=True))  # those of the link
    passes = s.ListField(child=s.CharField(), default=list)  # that this browser was given before


class Working(Shape):
    """An answer is a lease and, for each question, its first and last word or null."""

    worker = s.CharField()
    lease = s.UUIDField(required=False)
    marks = s.ListField(
        child=s.ListField(child=s.IntegerField(), min_length=2, max_length=2, allow_null=True),
        default=list,
    )
