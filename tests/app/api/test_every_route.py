"""Every address, with every method, as every kind of visitor."""

import json
import re
from copy import deepcopy
from itertools import product
from urllib.parse import urlencode
from uuid import uuid4

from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from annotator.api.views import openapi_schema
from annotator.projects.models import Membership, Rank
from tests.app.api.conftest import SALE, operations
from tests.app.api.least_roles import API, OUTSIDE_PROJECTS, PAGES

RANKS = {rank.label.lower(): rank for rank in Rank}
LEAST = {
    (method, prefix + path.removeprefix(".")): least
    for prefix, table in [
        ("", OUTSIDE_PROJECTS),
        ("/projects/N/", PAGES),
        ("/api/v1/projects/N/", API),
    ]
    for (method, least), paths in table.items()
    for path in paths.split()
}
METHODS = "GET", "POST", "PUT", "PATCH", "DELETE"
NOT_THERE = "/model/", "/welcome/N/", "/reset/N/", "/invitation/N/"  # no labeler, and no such link
# What is not in the project is taken to be gone already, and nothing happens.
FORGIVING = "/projects/N/jobs/N/cancel/", "/projects/N/jobs/N/dismiss/", "/projects/N/units/N/"
JSON_PAGES = "/N/decisions/", "/N/tokens/", "/comments/new/"
UPLOAD = '--B\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nHi.\r\n--B--'
# Well-formed enough for every page to get as far as asking for the role.
FORM = {
    "name": "Trade", "action": "rename", "text": "Hi.", "rank": Rank.VIEWER.value, "lexicon": "all",
    "relation": "child Inheritance", "core_type": "Core",
}  # fmt: skip
SPECIAL_FORMS = {
    "/projects/N/lexicon/frames/": {"name": "X"},
    "/projects/N/lexicon/frames/N/clone/": {"name": "X"},
    "/projects/N/lexicon/frames/N/reshape/": {"name": "X"},
}


def addresses(patterns, prefix="/"):
    for each in patterns:
        here = prefix + re.sub(r"<\w+:(\w+)>", r"{\1}", str(each.pattern))
        if hasattr(each, "url_patterns"):
            yield from addresses(each.url_patterns, here)
        elif "^" not in here:  # the answer to addresses that the API lacks
            yield here


def key_of(address):
    return re.sub(r"{\w+}", "N", address)


def bodies(ids):
    """A well-formed body for each operation of the API."""
    based = {"base": str(uuid4()), "revision": str(uuid4())}
    sale = SALE | {"sentence": ids["sentence_id"], "confidence": 0.5}
    known = {
        **sale, **based, "name": "X", "flags": [], "lexicon": "all", "text": "Hi.", "unit": "x.v",
        "complete": True, "edition": 0, "keep": True, "model": "m", "proposals": [sale],
        "status": "approved", "decisions": [{"proposal": 1, "status": "approved"}], "size": 50,
        "decision": "add", "confirm": "purge", "kind": "Using", "action": "tag", "title": "X",
        "parent": ids["frame_id"], "child": ids["frame_id"] + 1, "annotations": [], "link": "x",
        "rank": "viewer", "questions": [], "is_excluded": True, "account": 1, "password": "x",
        "new_password": "x", "role": "Seller", "mentions": [], "change": str(uuid4()),
        "mention": {"sentence": "1", "spans": [[0, 3]]}, "people": [],
    }  # fmt: skip
    renaming = {"action": "rename", "name": "X"}
    special = {
        "reshape": renaming,
        "preview_reshaping": renaming,
        "adopt_frame": {"name": "Theft"},
        "change_relation": {"roles": []},
        "hand_out": {"kind": "review"},
    }
    shapes, found = openapi_schema()["components"]["schemas"], {}
    for method, path, operation in operations():
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        shape = shapes[content["schema"]["$ref"].rpartition("/")[2]] if content else {}
        usual = {key: known[key] for key in shape.get("required", ())}
        found[method.upper(), path] = special.get(operation["operationId"], usual)
    return found


class Walk:
    def __init__(self, ids):
        unusable = {"token": "x", "secret": "x"}
        self.ids = ids | unusable | {"node": ids["word"], "instance_id": ids["annotation_id"]}
        self.bodies = bodies(ids)

    def ask(self, client, method, address, **other_ids):
        """The status, which is 401 where the login page would come next. Nothing is kept."""
        ids, key = self.ids | other_ids, key_of(address)
        if key.endswith("/undo/"):
            ids["event_id"] = ids["others_event_id"]
        url = address.format(**ids) + "?word=sold" * key.endswith("search/words/")
        if method == "POST" and key in (
            "/api/v1/projects/N/imports/",
            "/api/v1/projects/N/corpora/",
        ):
            kind, body = "multipart/form-data; boundary=B", UPLOAD
        elif key.startswith(("/api/v1/", "/crowd/")) or key.endswith(JSON_PAGES):
            kind, body = "application/json", json.dumps(self.bodies.get((method, address), {}))
        else:
            kind = "application/x-www-form-urlencoded"
            body = urlencode(FORM | SPECIAL_FORMS.get(key, {}))
        cookies = deepcopy(client.cookies)
        with transaction.atomic():
            response = client.generic(method, url, body * (method != "GET"), kind)
            transaction.set_rollback(True)
        client.cookies = cookies
        to_login = response.status_code == 302 and response.url.startswith("/login/?next")
        return 401 if to_login else response.status_code


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def outcome(status, key):
    if status in (401, 403, 405) or status >= 500:
        return status
    return 404 if status == 404 and not key.endswith(NOT_THERE) else "let in"


def wanted_for(visitor, least):
    if least == "anybody":
        return "let in"
    if visitor == "logged out":
        return 401
    if least not in RANKS:
        others = {"account": "let in", "administrator": 403, "owner": 404}
        return "let in" if least == "owner" and visitor != "non-member" else others[least]
    if visitor == "non-member":
        return 404
    return "let in" if RANKS[visitor] >= RANKS[least] else 403


def test_every_route_admits_whom_the_table_says_and_nobody_else(api, ids, new_api, framenet):
    walk, found, stranger = Walk(ids), list(addresses(get_resolver().url_patterns)), new_api("eve")
    assert set(map(key_of, found)) == {key for _, key in LEAST}, "see least_roles.py"
    member, wrong = logged_in(api.user), []
    visitors = {"logged out": Client(), "non-member": logged_in(stranger.user)}
    for visitor, client in (visitors | dict.fromkeys(RANKS, member)).items():
        Membership.objects.filter(user=api.user).update(rank=RANKS.get(visitor, Rank.MANAGER))
        for address, method in product(found, METHODS):
            if least := LEAST.get((method, key := key_of(address))):
                wanted = wanted_for(visitor, least)
            elif visitor == "manager":
                wanted = 405
            else:
                continue
            if visitor == "non-member" and least in RANKS:
                got = [walk.ask(client, method, address)]
                if address.count("{") > 1 and key not in FORGIVING:  # our ids in their own project
                    got.append(walk.ask(client, method, address, project_id=stranger.project))
            else:
                got = [outcome(walk.ask(client, method, address), key)]
            if set(got) != {wanted}:
                wrong.append(f"{visitor}: {method} {address} gave {got}, not {wanted}")
    assert not wrong, "\n".join(wrong)


def test_the_schema_has_every_route_of_the_api():
    routes = {each for each in addresses(get_resolver().url_patterns) if "/api/v1/" in each}
    assert routes - {path for _, path, _ in operations()} == {"/api/v1/schema/"}
