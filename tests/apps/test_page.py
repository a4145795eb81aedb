import io

import pytest
from browser import CHROMIUM, chromium
from pictures import ANSWER, QUESTION, draw_table, png

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser):
    opened, problems = browser.new_page(), []
    opened.set_default_timeout(120_000)
    opened.on("pageerror", lambda error: problems.append(error))
    opened.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or problems.append(sent.url))
    yield opened
    opened.close()
    assert not problems


def ask(page, question=QUESTION):
    page.fill("#question", question)
    page.press("#question", "Enter")
    page.wait_for_selector("#result:visible, #error:visible")
    page.wait_for_selector("#ask:enabled")


def test_a_file_gets_an_answer_with_its_cell_marked(page, serve, make_agent, table_file):
    page.goto(serve(make_agent()))
    page.set_input_files("#file", table_file)
    ask(page)
    assert (page.inner_text("#answer"), page.inner_text("#verdict")) == (ANSWER, "verified")
    assert page.locator("#steps b").all_inner_texts() == [
        "read",
        "locate",
        "crop_verify",
        "reason",
        "reflect",
        "verdict",
    ]
    page.wait_for_selector(".box.cell:visible")
    sheet, cell = page.locator(".sheet img").bounding_box(), page.locator(".box.cell").bounding_box()
    assert (cell["x"] - sheet["x"], cell["y"] - sheet["y"], cell["width"]) == pytest.approx((180, 118, 150), abs=4)


def test_a_dropped_pdf_is_shown_and_markup_stays_text(page, serve, make_agent, monkeypatch):
    markup, document = "<u>Pears</u>", io.BytesIO()
    draw_table([["Fruit", "Price"], ["Figs", "12"], ["Pears", "27"]]).save(document, "PDF", resolution=150)
    monkeypatch.setattr("cellsight.nodes.verdict.explain", lambda *arguments: markup)
    page.goto(serve(make_agent()))
    page.evaluate(DROP, [markup, list(document.getvalue())])
    ask(page, f"What is the Price of {markup}?")
    assert page.inner_text("#file-name") == page.inner_text("#explanation") == markup
    assert markup in page.text_content("#steps")
    assert (page.locator("u").count(), page.locator(".sheet .box.cell").count()) == (0, 1)


def test_errors_are_shown_and_the_token_is_asked_for(page, serve, make_agent):
    page.goto(serve(make_agent(), token="secret"))
    ask(page)
    assert page.inner_text("#error") == "Choose a file first."
    page.evaluate(DROP, ["empty.png", []])
    ask(page)
    page.fill("#token", "secret")
    ask(page)
    assert "empty" in page.inner_text("#error")
    page.evaluate(DROP, ["fruit.png", list(png(draw_table()))])
    ask(page)
    assert page.inner_text("#answer") == ANSWER
