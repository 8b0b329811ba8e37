from playwright.sync_api import expect

from tests.writing import annotate, labelled_sale, roles_of, sale


def test_the_card_marks_what_the_labeler_changed(person):
    # The parse has "the car" as one phrase, so a projection cannot leave the article out.
    seeds = [
        annotate(sale(name, thing), "sold", "Commerce_sell", Seller=name, Goods=thing)
        for name, thing in (("Mia", "bike"), ("Ann", "van"), ("Bo", "hat"), ("Eve", "lamp"))
    ]
    person.expand(*seeds, sale("Tom", "car"))
    expect(person.page.locator(".changes")).to_have_text("changed Goods from “the car”")
    expect(person.page.locator(".new .changed")).to_have_text("car")
    expect(person.page.locator(".card-head")).to_contain_text("Alignment score")


def test_one_key_takes_the_suggestion_for_a_word(person):
    person.expand(labelled_sale("Mia", "bike"), sale("Tom", "car"))
    person.go("Label")
    person.page.locator("#sentences .word", has_text="sold").last.click()
    expect(person.page.locator(".suggestion .tag")).to_have_text(["Seller", "Goods"])
    person.keys("Space", "Enter")
    _, sentence = person.exported()
    assert roles_of(sentence, sentence.frames[0]) == {"Seller": "Tom", "Goods": "the car"}
    assert sentence.frames[0].provenance["labeler_version"] == 1


def test_in_a_recheck_skipping_and_undoing_lose_nothing(person):
    page = person.page
    person.expand(labelled_sale("Mia", "bike"), sale("Tom", "car"), sale("Zoe", "hat"))
    person.keys("a", "a")
    person.wait_until_saved()
    person.go("Label")
    person.word("sold", "#sentences").click()
    person.press("Remove")
    person.wait_until_saved()
    person.go("Review")
    page.get_by_role("link", name="Recheck them").click()
    expect(page.locator("#remaining")).to_have_text("2 to go")
    person.keys("s", "r", "u", "a")
    expect(page.get_by_text("Only what you skipped is left")).to_be_visible()
    person.wait_until_saved()
    page.reload()
    expect(page.locator("#remaining")).to_have_text("1 to go")
    assert len(person.exported()) == 2
