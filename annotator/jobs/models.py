from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.db import fields
from annotator.projects.models import Project


class State(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.WAITING, State.RUNNING)
# These kinds finish what people have seen happen, so they are not cancelled and never give up.
IRREVOCABLE = ("tidy", "purge", "index")


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    kind = models.CharField(max_length=20)  # a key of settings.JOB_STEPS
    title = fields.TextField()
    arguments = fields.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    worker = models.PositiveSmallIntegerField(default=0)  # the number of the one that took it
    cancel_requested = models.BooleanField(default=False)
    dismissed = models.BooleanField(default=False)
    failure = fields.TextField(blank=True)  # a waiting job has one if it is to try again

    stage = fields.TextField(blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    stage_ends = models.DateTimeField(null=True)  # an estimate

    created = models.DateTimeField(auto_now_add=True)
    due = models.DateTimeField(default=timezone.now)  # not before then, and in that order
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["project", "state", "kind"]),
            models.Index(fields=["project", "finished"]),
            models.Index(fields=["state", "due"], name="jobs_in_order"),
        ]

    @property
    def can_be_cancelled(self) -> bool:
        return not self.cancel_requested and self.kind not in IRREVOCABLE

    @property
    def time_left(self) -> str:
        if self.stage_ends is None:
            return ""
        seconds = max(1, round((self.stage_ends - timezone.now()).total_seconds()))
        return f"{seconds} s" if seconds < 90 else f"{round(seconds / 60)} min"


def last_training_time(project: Project) -> timedelta:
    last = project.jobs.filter(kind="train", state=State.DONE).order_by("-pk").first()
    return last.finished - last.started if last and last.finished and last.started else timedelta()
