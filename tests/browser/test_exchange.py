import json
import zipfile

from playwright.sync_api import expect

TABLE = "Interviews\n\nquestion;answer\nWho sold the old bike?;Mia sold the old bike.\n"


def test_a_table_is_previewed_imported_archived_and_undone(person):
    page, table = person.page, person.folder / "talk.csv"
    table.write_text(TABLE, encoding="cp1252")
    person.new_project(name="Talks")
    person.go("Texts")
    page.get_by_label("Files").set_input_files(table)
    person.press("Upload")
    page.get_by_label("Column with the text").select_option("answer")
    expect(page.locator(".samples")).to_have_text("Mia sold the old bike.")
    page.get_by_label("Source and licence").fill("Our interviews, CC0")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported talk.csv: 1 sentence")).to_be_visible()
    expect(page.locator(".preview")).to_have_count(0)

    person.go("Export")
    page.get_by_text("Narrow it").click()
    page.get_by_label("Include sentences without annotations").check()
    for button, name in (("Download", "corpus.zip"), ("Download the archive", "archive.zip")):
        with page.expect_download() as download:
            page.get_by_role("button", name=button, exact=True).click()
        download.value.save_as(person.folder / name)
    with zipfile.ZipFile(person.folder / "corpus.zip") as corpus:
        assert json.loads(corpus.read("manifest.json"))["credits"] == ["Our interviews, CC0"]

    page.goto(person.server.url)
    page.get_by_text("Restore a project").click()
    page.get_by_label("Project archive").set_input_files(person.folder / "archive.zip")
    page.get_by_role("button", name="Restore").click()
    person.go("Texts")
    expect(page.get_by_role("link", name="talk", exact=True)).to_be_visible()
    page.get_by_role("link", name="Undo: Imported talk.csv").click()
    expect(page.get_by_text("1 document: talk")).to_be_visible()
    person.press("Undo the import")
    person.go("Texts")
    expect(page.get_by_text("No text yet")).to_be_visible()


def test_a_corpus_gives_sentences_to_label_and_can_be_removed(person):
    page, text = person.page, person.folder / "news.txt"
    text.write_text(
        "".join(f"The farmer sold {n} cows.\nIt rained {n} times.\n" for n in range(40))
    )
    person.new_project("Commerce_sell", name="News")
    person.go("Texts")
    page.get_by_text("Add a large corpus").click()
    page.get_by_label("Corpus", exact=True).set_input_files(text)
    person.press("Add corpus")
    expect(page.get_by_text("80 sentences, all parsed")).to_be_visible()
    page.get_by_role("link", name="20 drawn").click()
    expect(page.get_by_role("link", name="news.txt, sentence 1", exact=True)).to_be_visible()
    page.get_by_text("Remove…").click()
    person.press("Remove news.txt")
    expect(page.get_by_role("heading", name="No text yet")).to_be_visible()
