"""docs/tutorial.md, step by step."""

import os
from pathlib import Path

from playwright.sync_api import expect

from expansion import formats
from tests.writing import roles_of

FOLDER = Path(__file__).parents[2] / "docs" / "tutorial"


def test_the_tutorial_leads_from_a_folder_of_text_to_a_corpus(person):
    page, keys = person.page, person.keys

    def picture(name):
        if os.environ.get("FRAMELOOM_SCREENSHOTS"):
            expect(page.locator(".job")).to_have_count(0)
            page.mouse.move(0, 0)
            page.wait_for_timeout(1000)
            page.screenshot(path=FOLDER / f"{name}.png")

    def follow(name):
        page.get_by_role("main").get_by_role("link", name=name).first.click()
        page.wait_for_load_state()

    person.new_project(name="Garden")
    follow("Add text")
    page.get_by_label("Files").set_input_files(sorted((FOLDER / "garden").iterdir()))
    person.press("Upload")
    expect(page.get_by_role("button", name="Import all 3")).to_be_visible()
    picture("texts")
    person.press("Import all 3")
    expect(page.get_by_text("Imported")).to_have_count(3)

    follow("spring")
    person.open("planted")
    page.keyboard.press("Shift+P")
    page.keyboard.type("lanting_out")
    expect(page.get_by_role("button", name="Create the new frame")).to_contain_text(
        "“Planting_out”"
    )
    keys("Enter")
    expect(page.locator(".creates:focus")).to_contain_text("Create")
    keys("Enter")
    for number, role in enumerate(("Gardener", "Plant", "Location"), 1):
        expect(page.locator(".role-finder")).to_be_empty()
        keys(str(number), ".", "r", *role, "Enter", "Enter")
        expect(page.locator(".role-row")).to_have_count(number)
    picture("editor")
    keys("Enter")

    person.go("Lexicon")
    follow("Planting_out")
    page.get_by_label("New unit").fill("sow.v")
    person.press("Add unit")
    follow("plant.v")
    follow("Not labelled yet")
    for count in (1, 2):
        keys("Enter", *"1g2p3l", "Enter")
        expect(page.locator(".label:not(.faint)")).to_have_count(count)
    picture("concordance")

    person.go("Review")
    person.press("Expand seeds")
    expect(page.locator("#remaining")).to_contain_text("to go")
    picture("card")
    keys("a", "a")
    person.wait_until_saved()

    person.go("Bulk review")
    page.get_by_label("Group by").select_option("Valence pattern")
    person.press("Show")
    expect(page.locator(".group .slot").first).to_be_visible()
    picture("bulk")
    keys("a")
    person.wait_until_saved()

    person.go("Search")
    page.get_by_label("Role").fill("Location")
    keys("Enter")
    expect(page.locator(".line").first).to_be_visible()
    picture("search")
    corpus = formats.read(person.export("FrameNet XML", "garden.zip", alone=False)).sentences
    found = [roles_of(sentence, instance) for sentence in corpus for instance in sentence.frames]
    assert len(found) > 12
    for roles in (
        {"Gardener": "My neighbour", "Plant": "three apple trees", "Location": "along the fence"},
        {"Gardener": "I", "Plant": "garlic", "Location": "in the empty bed"},
    ):
        assert roles in found
    assert {instance.lu for s in corpus for instance in s.frames} == {"plant.v", "sow.v"}
