"""The server's page and the HTML reports, in Chromium."""

import os
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

import reread
from reread import Answer, Question
from reread.cli.demo import SAMPLE
from reread.outputs.saving import save_answers, save_audit

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"> {{ 1 + 1 }} <!--"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser(needs):
    program = needs(os.environ.get("REREAD_CHROMIUM") or shutil.which("chromium"), "chromium")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """At the width of a phone. It has to end with no script error, nothing blocked, and nothing too wide."""
    page, problems = browser.new_page(viewport=PHONE), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    yield page
    assert not problems
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.close()


@pytest.fixture(scope="module")
def reader(scripted):
    return scripted(lambda question: [3.0 * index for index in range(len(question.options))])


@pytest.fixture(scope="module")
def address(serve, reader):
    with serve(reader) as address:
        yield address


def test_a_question_by_keyboard_alone(page, address):
    page.goto(address)
    page.keyboard.press("Tab")
    for text in (
        f"🐔 Sam swept the yard. The hen slept in a basket. {MARKUP}",
        "Where was the hen?",
        "yard\nbasket",
    ):
        page.keyboard.press("Tab")
        page.keyboard.insert_text(text)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#asking")).to_have_text("It chose B.")
    expect(page.locator(".passage .offered")).to_have_text(["basket"])
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".passage .offered")).to_have_text(["yard"])
    expect(page.locator(".passage")).to_contain_text(MARKUP)


def test_an_example_and_an_error(page, address):
    page.goto(address)
    page.get_by_text("Try an example").click()
    expect(page.locator(".option")).to_have_count(4)
    page.fill("#options", "only one")
    page.locator(".primary").click()
    expect(page.locator("#asking")).to_contain_text("needs 2 to 26 options")


def test_a_dropped_spreadsheet_is_audited_and_downloaded(page, address, tmp_path):
    page.goto(address)
    drop = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'bank.csv')); return d; }"
    page.dispatch_event(
        "#drop", "drop", {"dataTransfer": page.evaluate_handle(drop, (SAMPLE / "test.csv").read_text())}
    )
    page.get_by_text("Audit the keys").click()
    expect(page.locator("#working")).to_contain_text("The reader agrees with")
    with page.expect_download() as download:
        page.get_by_text("Download .xlsx").click()
    assert download.value.suggested_filename == "bank-audit.xlsx"
    download.value.save_as(tmp_path / "audit.xlsx")
    assert len(reread.read_questions(tmp_path / "audit.xlsx")) == 32


def test_the_page_asks_for_the_token(page, serve, reader):
    with serve(reader, token="a-token-for-tests") as address:
        page.goto(address)
        page.get_by_text("Try an example").click()
        page.get_by_label("needs its token").fill("a-token-for-tests")
        page.get_by_text("Try an example").click()
        expect(page.locator(".option")).to_have_count(4)


@pytest.mark.parametrize("kind", ["answer", "eval", "audit"])
def test_users_text_stays_text_in_a_report(page, reader, tmp_path, kind):
    bank = [
        Question(id=MARKUP, passage=MARKUP, question=MARKUP, options=[MARKUP, "b"], correct=[0], group=MARKUP)
    ]
    if kind == "audit":
        save_audit(tmp_path / "r.html", reread.audit(reader, bank * 2), MARKUP)
    else:
        save_answers(tmp_path / "r.html", bank, reader.answer_all(bank), MARKUP, scored=kind == "eval")
    page.goto((tmp_path / "r.html").as_uri())
    for part in ("h1", "h3", ".option", ".passage"):
        expect(page.locator(part).first).to_contain_text(MARKUP)
    expect(page.locator("img:not([src^='data:image/svg'])")).to_have_count(0)


def test_a_report_of_5000_questions_is_paged_filtered_and_searched(page, sample, tmp_path):
    bank = [replace(sample[n % 64], id=f"item{n}", correct=[int(n == 4321)]) for n in range(5000)]
    answers = [
        Answer(id=question.id, chosen=(0,), probabilities=(0.97, 0.01, 0.01, 0.01)) for question in bank
    ]
    save_answers(tmp_path / "r.html", bank, answers, "bank", scored=True)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("article")).to_have_count(20)
    expect(page.locator("h3").first).to_contain_text("item4321")
    page.get_by_text("Next", exact=True).click()
    expect(page.locator("#count")).to_have_text("21 to 40 of 5000")
    page.fill("#search", "item499")
    expect(page.locator("article")).to_have_count(11)
    page.fill("#search", "")
    page.select_option("#tag", "Confident mistakes")
    expect(page.locator("article")).to_have_count(1)
