import pytest
from playwright.sync_api import expect

from tests.rigs.server import PASSWORD, USERNAME
from tests.writing import labelled_sale, roles_of, sale


@pytest.fixture
def reviewer(person):
    person.expand(labelled_sale("Mia", "bike"), sale("Tom", "car"), sale("Zoe", "hat"))
    return person


def test_decisions_outlive_a_killed_server_and_a_closed_tab(reviewer):
    page, address = reviewer.page, reviewer.page.url
    reviewer.server.kill()
    try:
        reviewer.keys("a", "a")
        expect(page.locator("#save-state")).to_have_text("2 not saved yet")
        reviewer.page = page.context.new_page()
        page.close()
    finally:
        reviewer.server.start()  # the other tests share it
    reviewer.page.goto(address)
    assert len(reviewer.exported()) == 3


def test_decisions_wait_for_a_new_login(reviewer):
    page = reviewer.page
    page.context.clear_cookies()
    reviewer.keys("a")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Log in again").click()
    opened.value.get_by_label("Username").fill(USERNAME)
    opened.value.get_by_label("Password").fill(PASSWORD)
    opened.value.get_by_role("button", name="Log in").click()
    assert len(reviewer.exported()) == 2


def test_a_second_tab_is_told_of_the_conflict(reviewer):
    other = reviewer.page.context.new_page()
    other.route("**/jobs/", lambda route: route.abort())  # it learns nothing new meanwhile
    other.goto(reviewer.page.url)
    expect(other.locator(".card")).to_be_visible()
    reviewer.keys("a")
    reviewer.wait_until_saved()
    other.keyboard.press("r")
    expect(other.get_by_text("perhaps in another tab")).to_be_visible()
    other.get_by_role("button", name="Discard mine").click()
    assert len(reviewer.exported()) == 2


def test_leaving_the_page_saves_the_open_annotation(reviewer):
    reviewer.go("Label")
    reviewer.word("sold", "#sentences").click()
    reviewer.word("bike").click()
    reviewer.keys("g")
    expect(reviewer.page.locator("#save-state")).to_have_text("A draft is not saved yet")
    reviewer.go("Seeds")
    expect(reviewer.page.get_by_text("Import, corrected")).to_be_visible()


def test_an_unsaved_edit_survives_a_reload(reviewer):
    reviewer.go("Label")
    reviewer.word("sold", "#sentences").click()
    reviewer.word("bike").click()
    reviewer.keys("g")
    reviewer.page.reload()
    expect(reviewer.page.get_by_text("This is a draft")).to_be_visible()
    reviewer.keys("Enter")
    [sentence] = reviewer.exported()
    assert roles_of(sentence, sentence.frames[0]) == {"Seller": "Mia", "Goods": "bike"}


def test_undo_brings_a_card_back_as_it_was_edited(reviewer):
    reviewer.keys("e")
    reviewer.press("Clear Goods")
    reviewer.keys("Enter", "u")
    expect(reviewer.page.locator(".new .tag")).to_have_text(["Seller"])
    reviewer.keys("a")
    _, sentence = reviewer.exported()
    assert list(roles_of(sentence, sentence.frames[0])) == ["Seller"]


def test_a_card_whose_target_was_moved_does_not_return(reviewer):
    reviewer.keys("e")
    reviewer.word("the").click()
    reviewer.press("Make it the target")
    reviewer.keys("Enter")
    reviewer.wait_until_saved()
    reviewer.page.reload()
    expect(reviewer.page.locator("#remaining")).to_have_text("1 to go")


def test_looking_at_a_frame_saves_nothing_and_a_save_can_be_undone(reviewer):
    reviewer.go("Label")
    reviewer.word("hat", "#sentences").click()
    reviewer.page.get_by_label("Find a frame").press_sequentially("Commerce")
    reviewer.keys("Enter")
    expect(reviewer.page.locator(".editor-head")).to_contain_text("Commerce_sell")
    reviewer.word("sold", "#sentences").click()
    reviewer.press("None of this project’s frames")
    reviewer.press("Undo")
    [sentence] = reviewer.exported()
    assert roles_of(sentence, sentence.frames[0]) == {"Seller": "Mia", "Goods": "the bike"}
