import os

from playwright.sync_api import expect

from tests.browser.test_finish import _SERIOUS
from tests.rigs.databases import execute
from tests.rigs.server import PASSWORD
from tests.writing import labelled_sale, roles_of, sale

_COLLEAGUE = (
    """
INSERT INTO auth_user (id, password, is_superuser, username, first_name, last_name, email, is_staff,
    is_active, date_joined)
SELECT 900, password, FALSE, 'dora', '', '', '', FALSE, TRUE, date_joined
FROM auth_user WHERE id = 1 ON CONFLICT DO NOTHING
""",
    """
INSERT INTO projects_membership (rank, project_id, user_id)
SELECT 2, max(id), 900 FROM projects_project
""",
)


def test_two_annotate_blindly_and_a_curator_rules_by_keyboard(person, browser, axe):
    page, keys = person.page, person.keys

    def check(who, name):
        who.page.evaluate(axe)
        assert who.page.evaluate(_SERIOUS) == []
        if folder := os.environ.get("SHOTS"):
            who.page.screenshot(path=f"{folder}/{name}.png")

    person.load(
        labelled_sale("Al", "hat"), sale("Mia", "bike"), sale("Tom", "car"), sale("Zoe", "van")
    )
    for statement in _COLLEAGUE:
        execute(person.server.home, statement)
    person.go("My work")
    page.get_by_role("link", name="Hand out work").click()
    page.get_by_label("Which units").fill("sell.v")
    page.get_by_label("People who see each item").fill("2")
    check(person, "assign")
    person.press("Hand out")
    expect(page.get_by_text("0 of 3 settled")).to_be_visible()

    dora = type(person)(browser.new_page(viewport=page.viewport_size), person.server, person.folder)
    dora.page.goto(page.url)
    dora.page.get_by_label("Username").fill("dora")
    dora.page.get_by_label("Password").fill(PASSWORD)
    dora.press("Log in")
    for who, answers in ((dora, ["1s2g", "1s2g", "1s"]), (person, ["1s2g", "2g", None])):
        who.go("My work")
        who.press("Work on sell.v")
        expect(who.page.locator(".line")).to_have_count(3)
        expect(who.page.locator(".label")).to_have_count(0)
        for count, answer in enumerate(answers, 1):
            who.keys(*(["Enter", *answer, "Enter"] if answer else "x"))
            expect(who.page.locator(".label")).to_have_count(count)
        check(who, "work")
        who.keys("n")
        expect(who.page.get_by_text("Nothing is left for you here")).to_be_visible()
    dora.page.close()

    person.go("Team")
    check(person, "team")
    page.get_by_role("link", name="2 disputed").click()
    expect(page.locator("tr.differs th")).to_have_text(["≠ Seller"])
    keys("Enter")
    expect(page.locator("#last")).to_contain_text("Choose a side for Seller")
    keys("2", "Enter")
    expect(page.locator("tr.differs th")).to_have_text(["≠ Frame"])
    keys("u", "1")
    check(person, "adjudication")
    keys("Enter", "e")
    expect(page.locator(".role-row").first).to_be_visible()
    keys("2", "g", "Enter")
    expect(page.get_by_text("That was the last.")).to_be_visible()
    assert [roles_of(s, s.frames[0]) for s in person.exported()[1:]] == [
        {"Seller": "Mia", "Goods": "the bike"},
        {"Seller": "Tom", "Goods": "the car"},
        {"Seller": "Zoe", "Goods": "the van"},
    ]
    page.get_by_role("link", name="Agreement").click()
    expect(page.get_by_role("row", name="ada and dora")).to_contain_text("67%")
    check(person, "agreement")


def test_ruling_row_by_row_keeps_a_second_frame_that_both_gave(person):
    person.new_project()
    merged = person.page.evaluate(
        """async () => {
          const here = document.querySelector("script[src$='theme.js']").src;
          const { Merger } = await import(new URL("../team/merger.js", here));
          const frames = [1, 2, 3].map((id) => ({ id, roles: [{ id: 10 * id, name: "Agent" }] }));
          const of = (frame, word) => ({
            frame, target: [[1, 1]], flags: [], roles: [{ id: 10 * frame, runs: [[word, word]] }],
          });
          const rule = (...given) => {
            const versions = given.map((annotations) => ({ annotations }));
            const merger = new Merger({ versions }, [null, ...frames]);
            const asked = [];
            for (let row; (row = merger.open[0]); merger.take(row, 1)) asked.push(row.label);
            return [asked, merger.annotations.map((a) => [a.frame, a.roles[0].runs[0][0]])];
          };
          return [
            rule([of(1, 0), of(2, 0)], [of(2, 0), of(1, 3)]),
            rule([of(1, 0), of(2, 0)], [of(1, 0), of(3, 0)]),
            rule([of(1, 0), of(2, 0)], [of(1, 0)]),
            rule([of(1, 0), of(2, 0)], [of(3, 0)]),
          ];
        }"""
    )
    assert merged == [
        [["Agent"], [[1, 3], [2, 0]]],
        [["Further frame"], [[1, 0], [3, 0]]],
        [["Further frame"], [[1, 0]]],
        [["Frame", "Further frame", "Further frame"], [[3, 0]]],
    ]
