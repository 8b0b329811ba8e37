from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from django.test import Client

from tests.app.api.conftest import new_api  # noqa: F401
from tests.writing import annotate, parse

_BEFORE = "😀/SYM/1/dep It/PRON/2/nsubj rained/VERB/2/root"
_WAKING = "{0}/PROPN/1/nsubj woke/VERB/1/root in/ADP/4/case the/DET/4/det barn/NOUN/1/obl"
_WALKING = "{0}/PROPN/1/nsubj walked/VERB/1/root/walk to/ADP/4/case the/DET/4/det mill/NOUN/1/obl"


def story(name, is_approved=False):
    """Three sentences, of which the last has the target."""
    *before, walked = (parse(each.format(name)) for each in (_BEFORE, _WAKING, _WALKING))
    if is_approved:
        walked = annotate(walked, "walked", "Walking", "walk.v", Walker=name, Goal="to the mill")
    return [replace(sentence, document="=diary") for sentence in (*before, walked)]


def marks_for(task, *answers):
    """From words of the text; the questions that are left get "not stated"."""
    words = [word for word, _ in task["words"]]

    def run(wanted):
        first = next(n for n in range(len(words)) if words[n : n + len(wanted)] == wanted)
        return [first, first + len(wanted) - 1]

    marks = [answer and run(answer.split()) for answer in answers]
    return marks + [None] * (len(task["questions"]) - len(marks))


class Worker:
    def __init__(self, link, **parameters):
        self.path, self.client = urlsplit(link).path, Client(enforce_csrf_checks=True)
        self.secret = self.post("join/", parameters=parameters)["worker"]

    def post(self, path, expect=200, **body):
        response = self.client.post(self.path + path, body, "application/json")
        assert response.status_code == expect, response.text
        return response.json()

    def step(self, **body):
        return self.post("work/", worker=self.secret, **body)

    def answer(self, *answers, task=None, **options):
        task = task or self.step()["task"]
        return self.step(lease=task["lease"], marks=marks_for(task, *answers), **options)

    def answer_all(self, *answers):
        step = self.step()
        while step["task"]:
            step = self.answer(*answers, task=step["task"])
        return step


class Campaign:
    def __init__(self, api, *, is_open=True, **settings):
        settings = {"title": "Walks", "names": ["walking"], "gold_every": 0} | settings
        self.api, self.path = api, f"campaigns/{api.post('campaigns/', **settings)['id']}/"
        api.work()
        self.link = is_open and self.post("open/")["link"]
        self.page = f"/projects/{api.project}/crowds/{self.path.split('/')[1]}/"

    def get(self, path="", **query):
        return self.api.get(self.path + path, **query)

    def all(self, path):
        return self.get(path)["results"]

    def post(self, path):
        return self.api.post(self.path + path)

    def join(self, **parameters):
        return Worker(self.link, **parameters)

    def exclude(self, worker_id, is_excluded=True):
        self.api.send("PUT", f"{self.path}workers/{worker_id}/", is_excluded=is_excluded)


@pytest.fixture
def walks(new_api):  # noqa: F811
    """Makes a project with so many open targets, and so many approved ones."""

    def make(items=1, gold=1):
        api = new_api("ada")
        stories = (story(f"Walker{number}", number < gold) for number in range(gold + items))
        api.add(*(sentence for each in stories for sentence in each))
        for name in ("Source", "Path", "Place"):
            api.post(f"frames/{api.all('frames/')[0]['id']}/roles/", name=name)
        api.pages = Client()
        api.pages.force_login(api.user)
        return api

    return make
