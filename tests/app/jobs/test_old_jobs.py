"""Jobs that an earlier release has left waiting still get done."""

from importlib import import_module

from django.apps import apps

from annotator.jobs.services.queue import start_job


def test_the_waiting_renewals_of_frames_become_one_expansion(bench):
    bench.post("expand/", per_seed="3")
    for frame in ("Commerce_sell", "Commerce_buy"):
        start_job(bench.actor, "frame", f"Proposing anew for {frame}", frame=frame, unit="sell.v")
    migration = import_module("annotator.jobs.migrations.0005_frame_jobs_become_expansions")
    migration.expand_instead(apps, None)
    job = bench.project.jobs.get(state="waiting")
    assert (job.kind, job.arguments) == ("expand", {"per_seed": 3})
    bench.work()
    assert not bench.project.jobs.exclude(state="done").exists()
    assert len(bench.cards()) == 3
