"""Pages and the API hold an annotation to the same rules: in the corpus, a version or a ruling."""

import pytest

from annotator.annotations.models import Revision, Status
from annotator.annotations.services.messages import EditedAnnotation, EditedRole, SaveMessage
from annotator.lib.json_requests import parsed
from annotator.teams.models import Dispute, Lease, Mark
from expansion.errors import InputError
from tests.app.teams.test_team import GOODS, SELLER, hand_out, mark, take, team  # noqa: F401
from tests.writing import sale

pytestmark = pytest.mark.usefixtures("no_training")


def faults(bench, words):
    """Give each fault's message, and the annotation in the editor's and in the API's notation."""
    row, frame = bench.sentence(words), bench.frame()
    edited = {"target": [[1, 1]], "frame": frame.pk, "unit": "sell.v"}
    record = {"target": [[4, 8]], "frame": frame.name, "lu": "sell.v"}
    for message, fault in (("no flag", {"flags": ["odd"]}), ("A note", {"note": "x" * 2001})):
        yield message, edited | fault, record | fault
    role = {"id": frame.roles.get(name="Goods").pk, "runs": [], "null": "DNI"}
    role["link"] = [[row.start + 4, row.start + 8]]
    named = {"name": "Goods", "null": "DNI", "antecedent": {"sentence": row.key, "spans": [[4, 8]]}}
    yield "its own target", edited | {"roles": [role]}, record | {"roles": [named]}


def through_api(bench, method, path, **body):
    return getattr(bench.client, method)(f"/api/v1{bench.url}{path}", body, "application/json")


def test_every_way_to_save_refuses_the_same_faults(team):  # noqa: F811
    ada, bea, cem = team
    work = hand_out(ada, copies=2)
    for person, role in ((bea, SELLER), (cem, GOODS)):
        take(person, work)
        mark(person, "Tom", role)
        take(person, work)
    ada.add(sale("Zed", "hat"), name="more.jsonl")
    free, dispute = ada.sentence("hat").pk, Dispute.objects.get().pk
    lease = Lease.objects.get(user=bea.user, item__text__contains="Mia").pk
    stored = Revision.objects.count(), Mark.objects.count()

    def check(message, page, api):
        assert (page.status_code, api.status_code) == (400, 422)
        assert page.json()["error"] == api.json()["error"]
        assert message in page.json()["error"]

    for message, edited, record in faults(ada, "hat"):
        api = through_api(ada, "post", "annotations/", sentence=free, **record)
        check(message, ada.save("hat", edited), api)
    for message, edited, record in faults(ada, "carMia"):
        api = through_api(bea, "put", f"leases/{lease}/", annotations=[record])
        check(message, bea.save("carMia", edited), api)
    for message, edited, record in faults(ada, "carTom"):
        api = through_api(ada, "post", f"disputes/{dispute}/ruling/", annotations=[record])
        check(message, ada.send(dispute=dispute, annotations=[edited]), api)
    assert (Revision.objects.count(), Mark.objects.count()) == stored


def test_the_api_refuses_a_doubled_annotation_and_a_null_role(team):  # noqa: F811
    ada, bea, _ = team
    take(bea, hand_out(ada, copies=2))
    path = f"leases/{Lease.objects.get(item__text__contains='Mia').pk}/"
    record = {"target": [[4, 8]], "frame": "Commerce_sell"}
    assert through_api(bea, "put", path, annotations=[record, record]).status_code == 409
    answer = through_api(bea, "put", path, annotations=[record | {"roles": [None]}])
    assert (answer.status_code, answer.json()["problems"][0]["field"]) == (
        400,
        "annotations.0.roles.0",
    )
    assert not Mark.objects.exists()


def test_a_message_is_read_by_the_types_of_its_fields():
    annotation = {"target": [[1, 1]], "frame": 3, "roles": [{"id": 5, "runs": [], "null": ""}]}
    sent = {"token": "0" * 32, "sentence": "7", "status": "approved", "annotation": annotation}
    message = parsed(SaveMessage, sent | {"reason": "", "base": None, "unknown": 1})
    assert (message.sentence, message.edition, message.base) == (7, 0, None)
    assert message.status is Status.APPROVED
    assert message.annotation == EditedAnnotation([[1, 1]], 3, roles=[EditedRole(5, [], "")])
    for fault in ({"note": None}, {"target": [[1]]}, {"frame": -1}):
        with pytest.raises(InputError, match="expected form: annotation"):
            parsed(SaveMessage, sent | {"annotation": annotation | fault})
