from uuid import uuid4

import pytest

from tests.app.api.conftest import SALE
from tests.writing import market

BAKER, HE = {"sentence": "s3", "spans": [[6, 11]]}, {"sentence": "s4", "spans": [[0, 2]]}


@pytest.fixture
def story(new_api):
    api = new_api("ada")
    api.add(*market("Buyer", "Money"))
    return api


def test_a_script_works_through_the_queue(story):
    buyer, money = story.all("queues/links/")
    annotation = buyer["annotation"]
    path, base = f"annotations/{annotation['id']}/link/", annotation["revision"]
    asking = f"sentences/{annotation['sentence']['id']}/candidates/"
    candidates = story.post(asking, **annotation, role=money["role"], before=1)["candidates"]
    assert "He" in [each["text"] for each in candidates]
    assert "s3" not in [each["sentence"] for each in candidates]

    story.post(path, base=base, role="Money", antecedent=candidates[0])
    story.post(path, expect=409, base=base, role="Money", antecedent=HE)
    story.post(path, expect=422, base=base, role="Seller", antecedent=HE)
    story.post(path, expect=422, base=base, role="Buyer", antecedent=HE | {"spans": [[0, 99]]})
    saved = story.post(path, base=base, role="Buyer", not_recoverable=True)
    link = {key: candidates[0][key] for key in ("sentence", "spans")}
    assert saved["roles"][2:] == [
        {"name": "Buyer", "null": "DNI", "flags": ["not recoverable"]},
        {"name": "Money", "null": "DNI", "antecedent": link},
    ]
    assert story.all("queues/links/") == []


def test_a_whole_save_can_say_not_recoverable_but_only_of_a_dni(story):
    [annotation] = story.all("annotations/")
    path, base = f"annotations/{annotation['id']}/", annotation["revision"]
    buyer = {"name": "Buyer", "null": "DNI", "flags": ["not recoverable"]}
    story.send("PUT", path, expect=422, base=base, **SALE | {"roles": [buyer | {"null": "INI"}]})
    assert story.send("PUT", path, base=base, **SALE | {"roles": [buyer]})["roles"] == [buyer]


def test_chains_are_joined_listed_detached_and_undone(story, new_api):
    path, token = f"documents/{story.all('documents/')[0]['id']}/chains/", str(uuid4())
    story.post(path, mentions=[HE, BAKER])
    joined = [{"name": "1", "mentions": [BAKER | {"text": "baker"}, HE | {"text": "He"}]}]
    assert story.all(path) == joined
    story.post(f"{path}detach/", mention=HE, token=token)
    assert story.all(path) == []
    story.post(f"{path}detach/", expect=422, mention=HE)
    story.post(f"{path}undo/", change=token)
    assert story.all(path) == joined
    new_api("eve").post(path, expect=404, mentions=[HE, BAKER])
