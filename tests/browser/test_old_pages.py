"""A page that has been open for a while, beside changes and failures on the server."""

import pytest
from playwright.sync_api import expect

from tests.rigs.databases import execute
from tests.writing import labelled_sale, proposed, roles_of


@pytest.fixture
def reviewer(person):
    cards = (labelled_sale("Tom", "car"), labelled_sale("Zoe", "hat"))
    person.load(labelled_sale("Mia", "bike"), *map(proposed, cards))
    return person


def test_a_draft_follows_a_unit_that_was_renamed_while_it_lay(reviewer):
    page = reviewer.page
    reviewer.go("Label")
    reviewer.open("sold")
    page.get_by_label("Lexical unit").fill("")
    page.keyboard.press("Escape")
    reviewer.keys("Enter")
    expect(page.get_by_text("Give the lexical unit a name")).to_be_visible()
    page.get_by_label("Lexical unit").fill("sell.v")
    page.keyboard.press("Escape")
    reviewer.word("bike").click()
    reviewer.keys("Backspace")

    project = page.locator("body").get_attribute("data-project-url")
    api = f"{reviewer.server.url}/api/v1{project}"
    [unit] = page.request.get(f"{api}units/").json()["results"]
    page.request.post(
        f"{api}frames/{unit['frame']}/reshape/",
        data={"action": "rename", "unit": unit["id"], "name": "vend.v"},
        headers={"X-CSRFToken": reviewer.token},
    )
    page.reload()
    expect(page.get_by_text("This is a draft")).to_be_visible()
    reviewer.keys("Enter")
    expect(page.get_by_text("Saved as vend.v in Commerce_sell")).to_be_visible()
    assert [u["name"] for u in page.request.get(f"{api}units/").json()["results"]] == ["vend.v"]


def test_a_decision_that_meets_a_bug_stays_queued_and_holds_up_no_other(reviewer):
    page, first = reviewer.page, []

    def fail_the_first(route):
        first.append(route.request.post_data)
        route.fulfill(status=500) if first[-1] == first[0] else route.continue_()

    reviewer.review()
    page.route("**/decisions/", fail_the_first)
    reviewer.keys("a", "a")
    expect(page.get_by_text("a fault of its own")).to_be_visible()
    expect(page.locator("#save-state")).to_have_text("1 not saved yet")
    page.unroute("**/decisions/")
    page.reload()
    assert len(reviewer.exported()) == 3


def test_a_removed_member_is_told_so(reviewer):
    reviewer.review()
    latest = "(SELECT max(id) FROM projects_project)"
    execute(reviewer.server.home, f"DELETE FROM projects_membership WHERE project_id = {latest}")
    reviewer.keys("a")
    expect(reviewer.page.get_by_text("no longer a member of this project. They")).to_be_visible()


def test_an_undo_in_bulk_review_brings_the_row_back_as_it_was_edited(reviewer):
    reviewer.go("Bulk review")
    reviewer.keys("e")
    expect(reviewer.page.locator(".role-row").first).to_be_visible()
    reviewer.word("Tom").click()
    reviewer.keys("Backspace", "Enter", "u", "a")
    assert [roles_of(s, s.frames[0]) for s in reviewer.exported()[1:]] == [
        {"Goods": "the car"},
        {"Seller": "Zoe", "Goods": "the hat"},
    ]


def test_a_missing_role_is_not_linked_to_its_target(reviewer):
    reviewer.go("Label")
    reviewer.open("sold")
    reviewer.word("bike").click()
    reviewer.keys("Backspace", "Shift+G")
    reviewer.word("sold", ".passage").click()
    reviewer.keys("Space")
    expect(reviewer.page.get_by_text("cannot be linked to its own target")).to_be_visible()


def test_a_cards_labels_stay_on_one_line(reviewer):
    reviewer.review()
    heights = reviewer.page.evaluate(
        """() => ["new", "labeler"].map((text) => {
          const label = document.querySelector(".card-row > :first-child");
          label.textContent = text;
          return [label.offsetHeight, label.scrollWidth <= label.clientWidth];
        })"""
    )
    assert heights[0] == heights[1]


def test_a_double_click_makes_one_project(person):
    page = person.page
    page.goto(f"{person.server.url}/projects/new/")
    page.get_by_label("Name", exact=True).fill("Twice")
    page.get_by_label("Empty:").check()
    page.evaluate(
        """() => {
          const form = document.querySelector("form.panel");
          const send = () => fetch("", { method: "POST", body: new FormData(form) });
          return Promise.all([send(), send(), send()]);
        }"""
    )
    page.get_by_role("button", name="Create project").dblclick()
    expect(page.get_by_role("heading", name="Twice")).to_be_visible()
    made = execute(person.server.home, "SELECT id FROM projects_project WHERE name = 'Twice'")
    assert len(made) == 1


def test_a_draft_for_a_sentence_that_has_gone_is_discarded(reviewer):
    page = reviewer.page
    reviewer.go("Label")
    reviewer.open("sold")
    latest = "(SELECT max(id) FROM texts_document)"
    execute(reviewer.server.home, f"UPDATE texts_document SET ready = FALSE WHERE id = {latest}")
    reviewer.keys("Enter")
    reviewer.press("Edit it again")
    expect(page.get_by_text("That sentence is no longer in this project")).to_be_visible()
    reviewer.wait_until_saved()


def test_the_second_click_of_a_double_click_presses_nothing_on_the_next_page(person):
    page = person.page
    page.goto(f"{person.server.url}/api/tokens/")
    for name in ("first", "second"):
        page.locator("input[name=name]").fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_text(name, exact=True).first).to_be_visible()
    buttons = page.get_by_role("button", name="Revoke")
    before = buttons.count()
    buttons.first.click()
    expect(buttons).to_have_count(before - 1)
    buttons.first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(200)
    page.reload()
    expect(buttons).to_have_count(before - 1)
