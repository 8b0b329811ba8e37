import os

from playwright.sync_api import expect

from tests.app.crowds.conftest import story
from tests.browser.test_finish import _SERIOUS

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def test_two_workers_answer_by_touch_and_by_key_and_their_result_is_reviewed(person, browser, axe):
    page = person.page

    def check(shown, name):
        shown.evaluate(axe)
        assert shown.evaluate(_SERIOUS) == []
        assert shown.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if folder := os.environ.get("SHOTS"):
            shown.screenshot(path=f"{folder}/{name}.png")

    def tap(*names):
        for name in names:
            phone.get_by_role("button", name=name, exact=True).last.tap()

    person.load(*story("Al", is_approved=True), *story("Mia"))
    person.go("Crowds")
    page.get_by_role("link", name="New campaign").click()
    page.get_by_label("Frames or units").fill("walk.v")
    page.get_by_label("Title, which workers see").fill("<b>Walks</b>")
    page.get_by_label("Completion code").fill("C0DE")
    page.get_by_label("Judgments an item").fill("2")
    page.get_by_label("One gold item in").fill("0")
    person.press("Create draft")
    page.get_by_role("link", name="Edit Walking").click()
    page.get_by_label("Question", exact=True).first.fill("Who?")
    page.keyboard.press("Enter")  # which must not open the campaign
    expect(page.get_by_role("heading", level=1)).to_contain_text("Draft")
    expect(page.get_by_text("The questions are saved.")).to_be_visible()
    page.get_by_label("Question", exact=True).first.fill("Who goes there?")
    check(page, "questions")
    person.press("Open to workers")
    link = page.get_by_label("Link for workers").input_value()
    check(page, "campaign")

    phone = browser.new_page(**PHONE)
    phone.goto(f"{link}?PROLIFIC_PID=p1")
    expect(phone.get_by_role("heading", level=1)).to_have_text("<b>Walks</b>")
    expect(phone.get_by_role("navigation")).to_have_count(0)
    tap("Start")
    expect(phone.locator(".context")).to_contain_text("It rained Mia woke in the barn Mia walked")
    expect(phone.locator(".question")).to_have_text("Who goes there?")
    tap("Mia", "Next", "the", "mill")
    expect(phone.locator(".gap")).to_have_text(["Mia", "the mill"])
    check(phone, "phone")
    phone.context.set_offline(True)
    tap("Send")
    expect(phone.get_by_role("alert")).to_contain_text("Your answer is kept")
    phone.route("**/work/", lambda route: route.fulfill(status=500, body="<h1>"), times=1)
    phone.context.set_offline(False)
    expect(phone.get_by_role("alert")).to_contain_text("on the server. Your answer is kept")
    phone.reload()
    expect(phone.locator(".code")).to_have_text("C0DE")

    phone.goto(f"{link}?workerId=m2")  # somebody else on the same device
    check(phone, "instructions")
    tap("Start")
    expect(phone.locator(".context .predicate")).to_be_focused()
    for key in ["n", *["ArrowRight"] * 2, "Space", "ArrowRight", "Space", "Enter"]:
        phone.keyboard.press(key)
    expect(phone.locator(".code")).to_have_text("C0DE")

    page.get_by_role("link", name="Workers", exact=True).click()
    expect(page.get_by_role("row")).to_contain_text(["Worker", "p1", "m2"])
    check(page, "workers")
    page.get_by_role("link", name="Report").click()
    expect(page.get_by_role("row", name="Exact match")).to_contain_text("0.50")
    check(page, "report")
    person.review()
    person.keys("a")
    walked = person.exported()[-1]
    assert [walked.words(role.spans) for role in walked.frames[0].roles] == ["to the mill"]

    person.go("Crowds")
    page.get_by_role("link", name="Walks").click()
    page.get_by_role("link", name="Workers", exact=True).click()
    page.get_by_role("row", name="p1").get_by_role("button").click()
    expect(page.get_by_role("button", name="Let back in")).to_be_visible()
    phone.goto(f"{link}?PROLIFIC_PID=p1")
    expect(phone.get_by_role("status")).to_contain_text("You have been excluded")
    check(phone, "excluded")
    phone.goto(link)
    tap("Start")
    expect(phone.get_by_role("status")).to_contain_text("who used this browser has been excluded")
    phone.close()
