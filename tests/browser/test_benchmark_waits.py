from tests.rigs.server import wait_for_jobs

PANEL = """
<section class="job"><strong>Parsing the text</strong></section>
<section class="job"><strong>Parsing the text</strong></section>
<section class="job" id="other"><strong>Expanding</strong><p>Parsing</p></section>
"""


def test_the_benchmark_waits_for_every_job_of_a_title_and_for_no_other(browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(PANEL)
        page.evaluate(
            "document.querySelectorAll('.job:not(#other)')"
            ".forEach((job, n) => setTimeout(() => job.remove(), 200 * (n + 1)))"
        )
        wait_for_jobs(page, "Parsing")
        assert page.locator(".job strong").all_inner_texts() == ["Expanding"]
