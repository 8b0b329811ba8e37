"""FRAMELOOM_API_EXAMPLES=50 makes a longer run of it."""

import os

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi.checks import (
    ignored_auth,
    negative_data_rejection,
    positive_data_acceptance,
)

from annotator.api.views import openapi_schema

EXAMPLES = int(os.environ.get("FRAMELOOM_API_EXAMPLES", 3))


@pytest.fixture
def application():
    """Within the test's transaction, as for Django's test client."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_the_schema_is_valid_and_nothing_in_it_was_guessed():
    validate_schema(openapi_schema())
    assert not GENERATOR_STATS


def test_every_operation_answers_as_the_schema_says(api, ids, application):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, headers=api.headers)
    failures = []
    for result in schema.get_all_operations():
        operation = result.ok()
        place = {name: pk for name, pk in ids.items() if f"{{{name}}}" in operation.path}
        modes = [GenerationMode.POSITIVE] + [GenerationMode.NEGATIVE] * bool(
            operation.body or operation.query
        )
        for mode in modes:
            try:
                _try(
                    operation.as_strategy(generation_mode=mode, path_parameters=place), api.headers
                )
            except FailureGroup as found:
                failures.append(f"{operation.label}: {found}")
    assert not failures, "\n".join(failures)


def _try(cases, headers):
    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(cases)
    def check(case):
        with transaction.atomic():
            response = case.call(headers=headers)
            transaction.set_rollback(True)
        # A schema cannot say which names a lexicon has, and test_access.py sends no token.
        excluded = [positive_data_acceptance, ignored_auth]
        if case.media_type == "multipart/form-data":  # in which a number arrives as text
            excluded.append(negative_data_rejection)
        case.validate_response(response, excluded_checks=excluded)

    check()
