from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import gscore
from gscore_orchestrator.records import Answer, QuestionType, Status
from gscore_orchestrator.settings import Language
from tests.support.browser import chromium, watched_page
from tests.support.results import make_folder, make_questions

HOSTILE = '</script><script>alert(1)</script><img src="x.png" onerror="alert(2)"><!--{{ 7 * 7 }}'
QUESTIONS = make_questions({"文科/历史": 20, "文科/地理": 20}) + make_questions(
    {"理科/数学": 3}, QuestionType.SOLVE
)
SCORES = {"good": [*np.linspace(0.9, 0.5, 40), 1, 1, 1], "poor": [*[0.2] * 39, Status.REFUSED, 1, 0.1, 1]}


def answer(model, position):
    special = {
        ("poor", 33): HOSTILE,
        ("good", 5): "<think>草稿</think>这是参考内容",
        ("good", 38): "Needle (1+1)",
    }
    # Long enough for the texts to span several chunks.
    return Answer(special.get((model, position), "填充" * 4_000), human_score=position % 3)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("report"), QUESTIONS, SCORES, answer=answer)


@pytest.fixture
def page(browser):
    with watched_page(browser) as opened:
        yield opened
        assert opened.errors == []
        assert [url for url in opened.requested if not url.endswith("/report.html")] == []


def visit(page, folder):
    page.goto((folder / "report.html").as_uri())
    return listed(page)


def listed(page):
    expect(page.locator("#list")).to_have_attribute("aria-busy", "false")
    return [label.rpartition(" · ")[2] for label in page.locator(".label small").all_text_contents()]


def test_a_hostile_answer_is_found_and_shown_as_text(page, folder):
    visit(page, folder)
    page.select_option("[name=model]", label="poor")
    page.fill("[name=search]", "</script><script>")
    assert listed(page) == ["q33"]
    expect(page.locator(".answer .text").last).to_have_text(HOSTILE)
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("lang", Language)
def test_hostile_names_stay_text_and_nothing_overflows_a_phone(page, tmp_path, lang):
    name = HOSTILE + "W" * 80
    texts = dict.fromkeys(("category", "subject", "text", "reference"), name)
    questions = [replace(each, id=f"{name}{at}", **texts) for at, each in enumerate(QUESTIONS[-5:])]
    for side, score in (("base", 0.5), ("new", 0.1)):
        make_folder(tmp_path / side, questions, {name: [score] * 5}, run={name: {name: name}}, answer=answer)
    gscore.compare(tmp_path / "base", tmp_path / "new").save(tmp_path, lang)
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, tmp_path)
    page.locator("[data-key]").first.click()
    assert listed(page) == [f"{name}2"]
    expect(page.locator(".answer .model").first).to_have_text(f"{name} (base)")
    expect(page.locator(".leaderboard .model").first).to_have_text(f"{name} (base)")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_filters_sorting_and_paging(page, folder):
    assert visit(page, folder) == [f"q{at}" for at in range(15)]
    page.click("#next")
    expect(page.locator("#page")).to_have_text("2 / 3")
    page.select_option("[name=category]", "文科")
    page.select_option("[name=sort]", "lowest")
    assert listed(page)[:2] == ["q39", "q38"]
    assert page.locator("[name=subject] option").all_text_contents() == ["All", "历史", "地理"]
    page.select_option("[name=outcome]", "refused")
    assert listed(page) == ["q39"]
    page.click("#clear")
    page.fill("[name=search]", "needle (1+")
    assert listed(page) == ["q38"]
    page.select_option("[name=model]", label="poor")
    assert listed(page) == []


def test_shared_text_is_highlighted_and_reasoning_set_aside(page, folder):
    visit(page, folder)
    page.fill("[name=search]", "草稿")
    assert listed(page) == ["q5"]
    card = page.locator(".answer").first
    expect(card.locator("mark")).to_have_text(["参考", "参考"])
    expect(card.locator(".text")).to_have_text(
        ["参考文字", "这是参考内容", "<think>草稿</think>这是参考内容"]
    )


def test_a_heat_map_cell_leads_to_its_verdicts(page, folder):
    visit(page, folder)
    page.locator(".heat [data-subject=数学] .cell").last.click()
    assert listed(page) == ["q1", "q0", "q2"]
    page.locator(".question summary").first.click()
    expect(page.locator(".final code")).to_have_text("42")
    expect(page.locator(".final .toned")).to_have_attribute("title", "different_value")


def test_sections_appear_only_with_something_to_show(page, folder, tmp_path):
    visit(page, folder)
    everything = "Leaderboard Categories Subjects Text score Maths Length Human marks Questions Signature"
    assert " ".join(page.locator("h2").all_text_contents()) == everything
    assert len(visit(page, make_folder(tmp_path, QUESTIONS, {"m": [None] * 43}, Language.ZH))) == 15
    assert page.locator("h2").all_text_contents() == ["排行榜", "回答长度", "题目", "签名"]
