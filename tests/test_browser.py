"""The server's page and the HTML reports, in Chromium."""

import os
import re
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import Error, expect, sync_playwright
from test_quizzes import looks_it_up

import reread
from reread import Answer, Question
from reread.cli.demo import SAMPLE
from reread.outputs.saving import save_answers, save_audit
from reread.server.app import create_app

MARKUP = "</script><img src=x onerror=\"document.title='ran'\"> {{ 1 + 1 }} <!--"
PHONE = {"width": 360, "height": 740}
CASES = Path(__file__).parent / "cases"
AXE = Path(__file__).parent / "node/node_modules/axe-core/axe.min.js"
RIGHT = {"the goats", "the neighbour", "1874", "wood", "basket", "at night", "mice"}


@pytest.fixture(scope="module")
def browser(required):
    program = required(os.environ.get("REREAD_CHROMIUM") or shutil.which("chromium"), "chromium")
    required(AXE.exists(), "`npm ci` in tests/node")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """At the width of a phone. It has to end with no script error and nothing blocked."""
    page = browser.new_page(viewport=PHONE)
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    yield page
    assert not problems
    page.close()


def assert_usable(page):
    """Nothing is too wide, names a flag, or fails axe in the light or in the dark."""
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert not re.search(r"(?<!\S)--[a-z]", page.inner_text("body"))
    page.evaluate(AXE.read_text())
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("axe.run().then(r => r.violations.map(v => [v.id, v.nodes[0].html]))") == []


def knows(question):
    if "Does the article say" in question.question:
        is_right = any(f'is "{right}"' in question.question for right in RIGHT)
        return [9.0 if is_right else 0.0, 4.0, 0.0]
    leanings = [len(option) / 1e3 + place / 1e4 for place, option in enumerate(question.options)]  # so no tie
    rights = [9.0 if option in RIGHT and question.passage else 0.0 for option in question.options]
    return [right + leaning for right, leaning in zip(rights, leanings, strict=True)]


@pytest.fixture(scope="module")
def reader(scripted):
    return scripted(knows)


@pytest.fixture(scope="module")
def address(serve, reader):
    with serve(reader) as address:
        yield address


def press(place, name):
    place.get_by_role("button", name=name).first.click()


def type_into(field, text):
    """Key by key, over what was there. `fill` would pass even where the page swallows every key."""
    field.press("ControlOrMeta+a")
    field.press("Backspace")
    field.press_sequentially(text)


def upload(page, address, text, name="bank.csv"):
    page.goto(address)
    page.set_input_files("#test-file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    expect(page.locator("#job-name")).to_have_text(name)


def downloaded(page, label, folder):
    page.select_option("#format", label=label)
    with page.expect_download() as download:
        press(page, "Download")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_question_by_keyboard_alone(page, address):
    page.goto(address)
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#ask-view h1")).to_be_focused()
    for text in (
        f"🐔 Sam swept the yard. The hen slept in a basket. {MARKUP}",
        "Where was the hen?",
        "A. yard\nB. basket",
    ):
        page.keyboard.press("Tab")
        page.keyboard.insert_text(text)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#asking")).to_have_text("It chose B.")
    expect(page.locator(".option").last).to_be_in_viewport()
    expect(page.locator(".passage .offered")).to_have_text(["basket"])
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".passage .offered")).to_have_text(["yard"])
    expect(page.locator(".passage")).to_contain_text(MARKUP)
    assert_usable(page)


def test_an_example_leaves_typed_text_alone_and_the_passage_may_not_say(page, address):
    page.goto(f"{address}/#ask")
    type_into(page.locator("#options"), "only one")
    press(page, "Try an example")
    expect(page.locator("#asking")).to_contain_text("The passage does not say")
    page.reload()
    expect(page.locator("#options")).to_have_value("only one")
    press(page, "Answer")
    expect(page.locator("#asking")).to_contain_text("needs 2 to 26 options")


def test_a_test_is_checked_corrected_and_downloaded(page, address, tmp_path):
    page.goto(address)
    assert_usable(page)
    page.set_input_files("#test-file", CASES / "sheets/passage_merged.xlsx")
    expect(page.locator("#job-status")).to_have_text("Found 4 questions on 2 passages.")
    press(page, "Check 4 questions")
    expect(page.locator("#job-status")).to_have_text("Checked 4 questions. 1 to look at.")
    card = page.locator("#items article")
    for words in ("Row 3", "The key looks wrong", "Mr Okafor"):
        expect(card).to_contain_text(words)
    assert_usable(page)
    press(card, "Dismiss")
    expect(page.locator("#job-status")).to_contain_text("Nothing to look at")
    press(card, "Undo")
    press(card, "Make B the key")
    expect(card).to_contain_text("Checked: nothing found")
    press(card, "Edit")
    type_into(card.get_by_label("Option A"), "thrown away")
    page.keyboard.press("Escape")
    press(card, "Edit")
    expect(card.get_by_label("Option A")).not_to_have_value("thrown away")
    type_into(card.get_by_label("Option A"), MARKUP)
    page.keyboard.press("Tab")
    expect(card.get_by_label("Option A")).not_to_be_focused()
    page.reload()
    assert_usable(page)
    press(card, "Save")
    expect(card.locator(".option").first).to_contain_text(MARKUP)
    row = openpyxl.load_workbook(downloaded(page, "Excel", tmp_path)).active[3]
    assert [cell.value for cell in (row[0], row[3], row[7], row[9])] == [3, MARKUP, "B", 3.5]
    assert reread.read_questions(downloaded(page, "Canvas (QTI)", tmp_path))[1].correct == (1,)
    page.go_back()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete passage_merged.xlsx")
    expect(page.locator("#jobs")).to_have_text("Your tests and quizzes will be kept here.")


def test_columns_keys_bad_rows_and_a_missing_passage_are_put_right_on_the_page(page, address, tmp_path):
    upload(
        page,
        address,
        "Frage,Eins,Zwei,Drei,Lösung\nWhen?,noon,at night,never,2\nWhat?,mice,x,y,1\n"
        "Who?,x,y,z,7\nWhy?,x,y,z,\n",
    )
    expect(page.locator("#reading")).to_contain_text("no columns of options")
    assert_usable(page)
    for name, role in {
        "Frage": "Question",
        "Eins": "Option",
        "Zwei": "Option",
        "Drei": "Option",
        "Lösung": "Key",
    }.items():
        page.locator(".roles label", has_text=name).locator("select").select_option(label=role)
    press(page, "Read it this way")
    press(page, "Numbers, from 1")
    expect(page.locator("#job-status")).to_contain_text("1 question with no key. 1 that could not be read.")
    expect(page.locator("#no-passage")).to_contain_text("No passage was found")
    assert_usable(page)
    type_into(page.get_by_label("Paste the passage"), "Owls eat mice at night.")
    press(page, "Use this passage")
    expect(page.locator("#no-passage")).to_be_empty()
    press(page, "Put it right")
    page.get_by_label("C is right").check()
    press(page, "Save")
    expect(page.locator("#job-status")).to_contain_text("Found 4 questions on 1 passage.")
    assert '"Who?","x","y","z","3"' in downloaded(page, "CSV", tmp_path).read_text()


def test_a_stopped_check_is_kept_through_a_lost_network_and_goes_on(page, serve, scripted, tmp_path):
    go = threading.Event()
    calls = iter(range(10**6))
    with serve(scripted(lambda question: (next(calls) < 15 or go.wait()) and knows(question))) as address:
        try:
            upload(page, address, (SAMPLE / "test.csv").read_text())
            press(page, "Check 32")
            expect(page.locator("#job-status")).to_contain_text("Checked: 4 of 32")
            press(page, "Stop")
            expect(page.locator("#job-status")).to_contain_text("Stopped. Checked: 4 of 32")
            assert len(reread.read_questions(downloaded(page, "Findings, in Excel", tmp_path))) == 4
        finally:
            go.set()
        page.context.set_offline(True)
        expect(page.locator("#offline")).to_be_visible()
        page.context.set_offline(False)
        press(page, "Continue")
        expect(page.locator("#job-status")).to_contain_text("Checked 32 questions.")
        expect(page.locator("#offline")).to_be_hidden()
        page.select_option("#show", "all")
        press(page, "Next")
        expect(page.locator("#range")).to_have_text("11 to 20 of 32")
        upload(page, address, "Just a text.", "other.txt")
        expect(page.locator("#items article")).to_have_count(0)


def test_a_quiz_is_written_edited_and_exported(page, serve, scripted, sample, tmp_path):
    with serve(scripted(looks_it_up)) as address:
        page.goto(f"{address}/#quiz")
        page.set_input_files("#text-file", gone := shutil.copy(CASES / "aiken.txt", tmp_path))
        Path(gone).unlink()
        press(page, "Write the quiz")
        expect(page.locator("#quiz-status")).to_contain_text("has changed or moved")
        page.focus("#text")
        page.keyboard.insert_text(
            "\n\n".join(dict.fromkeys(question.passage for question in sample))
        )  # pasted
        type_into(page.locator("#count"), "3")
        assert_usable(page)
        press(page, "Write the quiz")
        expect(page.locator("#job-status")).to_have_text("Wrote 3 questions.")
        expect(page.locator(".passage .first")).to_have_count(3)
        press(page, "Replace")
        expect(page.locator("#items article")).to_have_count(4)
        press(page, "Drop")
        expect(page.locator("#job-status")).to_have_text("Wrote 2 questions.")
        assert_usable(page)
        assert len(reread.read_questions(downloaded(page, "Word, to print", tmp_path))) == 2


def test_the_page_asks_for_the_token_and_calls_a_wrong_one_wrong(page, serve, reader):
    with serve(reader, token="a-token-for-tests") as address:
        page.goto(address)
        for token in ("wröng", "a-token-for-tests"):
            expect(page.locator("#locked")).to_have_text("" if token == "wröng" else "That token is wrong.")
            type_into(page.get_by_label("needs its token"), token)
            press(page, "Use it")
        expect(page.locator("#work")).to_be_visible()


def test_the_page_works_with_a_token_under_a_proxys_sub_path(page, serve, reader, monkeypatch):
    def under_a_sub_path(*arguments, **settings):
        app = create_app(*arguments, **settings)

        async def proxy(scope, receive, send):
            if scope["type"] == "http":
                if not scope["path"].startswith("/tools/reread/"):
                    outside.append(scope["path"])
                scope = scope | {"path": scope["path"].removeprefix("/tools/reread")}
            await app(scope, receive, send)

        return proxy

    outside = []
    monkeypatch.setattr("conftest.create_app", under_a_sub_path)
    with serve(reader, token="a-token-for-tests") as address:
        page.goto(f"{address}/tools/reread/")
        type_into(page.get_by_label("needs its token"), "a-token-for-tests")
        press(page, "Use it")
        expect(page.locator("#work")).to_be_visible()
        page.set_input_files("#test-file", CASES / "sheets/passage_merged.xlsx")
        press(page, "Check 4 questions")
        expect(page.locator("#job-status")).to_contain_text("Checked 4 questions.")
        expect(page.locator("header")).to_have_css("display", "flex")
    assert outside == []


def test_the_page_runs_no_script_that_it_does_not_name(browser, address):
    with browser.new_page() as page:
        page.goto(address)
        with pytest.raises(Error):
            page.add_script_tag(content="document.title = 'ran'")
        with pytest.raises(Error):  # with no query, it would be the module that has run already
            page.add_script_tag(url="static/page.js?again", type="module")
        assert page.title() == "reread"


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
    assert_usable(page)


def test_a_report_of_5000_questions_is_paged_filtered_and_searched(page, sample, tmp_path):
    bank = [
        replace(
            sample[n % 64],
            id=f"item{n}",
            correct=[int(n == 4321)],
            meta={"row": n + 2, "columns": {"By": f"O’Neil{n}"}},
        )
        for n in range(5000)
    ]
    answers = [
        Answer(id=question.id, chosen=(0,), probabilities=(0.97, 0.01, 0.01, 0.01)) for question in bank
    ]
    save_answers(tmp_path / "r.html", bank, answers, "bank", scored=True)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("article")).to_have_count(20)
    expect(page.locator("h3").first).to_contain_text("Row 4323")
    page.get_by_text("Next", exact=True).click()
    expect(page.locator("#count")).to_have_text("21 to 40 of 5000")
    type_into(page.locator("#search"), "item499")
    expect(page.locator("article")).to_have_count(11)
    for search in ("o'neil77 item77", "row 79"):
        type_into(page.locator("#search"), search)
        expect(page.locator("article").first).to_contain_text("O’Neil77")
    type_into(page.locator("#search"), "")
    page.select_option("#tag", "Confident mistakes")
    expect(page.locator("article")).to_have_count(1)
