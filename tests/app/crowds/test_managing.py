"""The manager's pages: what a second click does, and one on a page that has gone stale."""

import lxml.html
import pytest

from tests.app.crowds.conftest import Campaign


class Page:
    """It sends what a browser would, however often a button is pressed."""

    def __init__(self, campaign, path=""):
        self.client, self.path = campaign.api.pages, campaign.page + path
        self.html = lxml.html.fromstring(self.client.get(self.path).text)

    def press(self, label, **typed):
        """The notices of errors on the page that follows."""
        [button] = self.html.xpath("//button[normalize-space() = $label]", label=label)
        [form] = self.html.xpath("//form[@id = $id]", id=button.get("form", "")) or button.xpath(
            "ancestor::form"
        )
        values = (
            dict(form.form_values()) | typed | {button.get("name", ""): button.get("value", "")}
        )
        self.response = self.client.post(form.action or self.path, values, follow=True)
        assert self.response.status_code == 200
        following = lxml.html.fromstring(self.response.text)
        return following.xpath(
            "//main/p[@class='notice error']/text() | //form/p[@role='alert']/text()"
        )


def questions_page(campaign):
    return Page(campaign, f"templates/{campaign.all('templates/')[0]['frame']}/")


def first_question(campaign):
    return campaign.all("templates/")[0]["questions"][0]["text"]


def history(campaign):
    return [event["summary"] for event in campaign.api.all("events/", kind="crowd")]


@pytest.mark.parametrize(("button", "stage"), [("Open to workers", "open"), ("Preview", "draft")])
def test_a_button_above_edited_questions_saves_them_once(walks, button, stage):
    campaign = Campaign(walks(), is_open=False)
    page = questions_page(campaign)
    for _ in range(2):
        assert page.press(button, **{"form-0-text": "From where?"}) == []
    assert (first_question(campaign), campaign.get()["stage"]) == ("From where?", stage)
    assert len(history(campaign)) == len(set(history(campaign)))


def test_opening_saves_edited_settings_and_closing_does_too(walks):
    campaign = Campaign(walks(), is_open=False)
    page = Page(campaign)
    for _ in range(2):
        assert page.press("Open to workers", judgments=3, requires_id="on") == []
    page = Page(campaign)
    for _ in range(2):
        assert page.press("Close", code="C0DE") == []
    found = campaign.get()
    stored = [found[name] for name in ("judgments", "requires_id", "code", "stage")]
    assert stored == [3, True, "C0DE", "closed"]


def test_what_cannot_be_saved_stays_on_the_page_and_opens_nothing(walks):
    campaign = Campaign(api := walks(), is_open=False)
    Campaign(api, title="Taken")
    page = questions_page(campaign)
    assert page.press("Open to workers", **{"form-0-text": "", "form-1-text": "Whither?"})
    assert "Whither?" in page.response.text
    page = Page(campaign)
    assert page.press("Open to workers", title="Taken", instructions="Take your time.")
    assert "Take your time." in page.response.text
    assert campaign.get()["stage"] == "draft"


def test_a_stale_page_overwrites_nothing_that_was_not_edited_on_it(walks):
    campaign = Campaign(walks(), is_open=False)
    questions, settings = questions_page(campaign), Page(campaign)
    questions_page(campaign).press("Save questions", **{"form-0-text": "From where?"})
    Page(campaign).press("Save settings", code="C0DE", judgments=3, requires_id="on")
    assert questions.press("Open to workers") == settings.press("Open to workers") == []
    assert "in a draft" in questions.press("Save questions", **{"form-0-text": "Whence?"})[0]
    assert "in a draft" in settings.press("Save settings", judgments=4)[0]
    found = campaign.get()
    assert (found["code"], found["judgments"], found["requires_id"]) == ("C0DE", 3, True)
    assert first_question(campaign) == "From where?"


def test_a_second_click_replaces_excludes_and_deletes_nothing_more(walks):
    campaign = Campaign(walks())
    campaign.join()
    page = Page(campaign)
    assert page.press("Replace it") == []
    link = campaign.get()["link"]
    assert page.press("Replace it") == []
    assert campaign.link != link == campaign.get()["link"]
    campaign.post("close/")
    for path, button in (("workers/", "Exclude"), ("workers/", "Let back in"), ("", "Delete it")):
        page = Page(campaign, path)
        assert page.press(button) == page.press(button) == []
    assert len(history(campaign)) == len(set(history(campaign))) == 8


def test_the_link_is_under_the_name_that_the_server_was_given(walks, settings):
    settings.NAMED_ORIGIN = "http://lab.test:8321"
    campaign = Campaign(walks())
    assert campaign.link.startswith("http://lab.test:8321/crowd/")
    assert Page(campaign).html.xpath("//input[@readonly]/@value") == [campaign.link]


def test_workers_from_prolific_without_a_common_code_are_pointed_out(walks):
    campaign, warning = Campaign(walks()), "Prolific knows none of their codes"
    assert warning not in Page(campaign).html.text_content()
    campaign.join(PROLIFIC_PID="p1")
    page = Page(campaign)
    assert warning in page.html.text_content()
    page.press("Save settings", code="C0DE")
    assert warning not in page.response.text
