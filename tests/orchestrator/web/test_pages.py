import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gscore_orchestrator.outputs.pages.environment import load_phrases
from gscore_orchestrator.server import web
from gscore_orchestrator.settings import Language
from tests.support.browser import browser_page
from tests.support.orchestrator import ALICE, answers_to, small_set

MARKUP = '<img src=x onerror=alert(1)>"&'


def write_csv(path, rows):
    with path.open("w", encoding="gb18030", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_an_official_csv_goes_from_the_form_to_the_leaderboard(orchestrator, tmp_path):
    name = orchestrator.register([each | {"category": MARKUP} for each in small_set(200)])
    expect.set_options(timeout=60_000)
    with browser_page(locale="en-GB") as page:
        page.goto(f"{orchestrator.server.url}/sets/{name}")
        page.get_by_label("Token").fill(ALICE)
        page.get_by_role("button", name="Sign in").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the questions").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)

        page.get_by_role("link", name="Upload answers").click()
        page.get_by_label("Model").first.fill(MARKUP)
        page.locator("[name=file]").set_input_files(write_csv(tmp_path / "blank.csv", [header, *rows]))
        page.get_by_role("button", name="Upload and score").click()
        expect(page.get_by_role("alert")).to_contain_text("blank.csv: no column named answer (回答)")

        answered = [[*header, "回答"], *([*row, "一条参考说明"] for row in rows)]
        page.locator("[name=file]").set_input_files(write_csv(tmp_path / "answers.csv", answered))
        with orchestrator.gate.holding(after=1):
            page.get_by_role("button", name="Upload and score").click()
            expect(page.locator("main")).to_contain_text(re.compile("(128|72) of 200 answers"))
        expect(page.locator("#state")).to_have_text("done")
        score = page.locator("#result td.score").inner_text()
        assert 0 < float(score) < 100
        assert orchestrator.json("GET", f"/v1/sets/{name}/leaderboard")["standings"] == []

        page.get_by_role("button", name="Publish on the leaderboard").click()
        page.get_by_role("link", name=name).click()
        expect(page.locator("#leaderboard td.score")).to_have_text(score)
        expect(page.locator("#categories h3").first).to_contain_text(MARKUP)
        page.get_by_role("link", name=f"alice › {MARKUP}").click()
        expect(page.locator("#history circle")).to_have_count(1)

        page.get_by_role("link", name="中文").click()
        expect(page.locator("#history h2")).to_have_text("历史成绩")
        page.get_by_role("button", name="退出").click()
        expect(page.get_by_label("令牌")).to_be_visible()

        assert all(url.startswith(orchestrator.server.url) for url in page.requested)
        assert [error for error in page.errors if not re.search("status of 40[01]", error)] == []


def test_a_double_click_is_one_submission_and_publishes_if_asked(orchestrator):
    form = {"question_set": orchestrator.register(small_set()), "retry_key": "form", "publish": "true"}
    first, second, changed = (
        orchestrator.upload("/upload", answers_to(small_set()), model=model, **form).headers["location"]
        for model in "aab"
    )
    assert first == second != changed
    assert orchestrator.finished(first.rpartition("/")[2])["published"]


@pytest.mark.parametrize(
    ("then", "place"),
    [
        ("/upload?lang=zh", "/upload?lang=zh"),
        ("//other.example", "/"),
        ("/\\other.example", "/"),
        ("https://other.example", "/"),
    ],
)
def test_signing_in_leads_only_to_this_server(orchestrator, then, place):
    response = orchestrator.http("POST", "/sign-in", None, data={"token": f" {ALICE} ", "then": then})
    assert response.headers["location"] == place
    assert "HttpOnly" in response.headers["set-cookie"]
    assert "SameSite=lax" in response.headers["set-cookie"]


def test_a_wrong_token_is_told_in_the_browsers_language(orchestrator):
    response = orchestrator.http(
        "POST", "/sign-in", None, {"accept-language": "zh-CN,zh"}, data={"token": "wrong"}
    )
    assert (response.status_code, "set-cookie" in response.headers) == (401, False)
    assert "令牌无效" in response.text


@pytest.mark.parametrize("lang", Language)
def test_every_phrase_that_a_page_names_exists(lang):
    templates = "".join(path.read_text() for path in (Path(web.__file__).parent / "templates").iterdir())
    named = set(re.findall(r'\bt\("(\w+)"[,)]', templates))
    assert len(named) > 30
    assert named <= set(load_phrases(lang, web.__name__))


def test_a_session_is_not_the_token_and_ends_with_signing_out(orchestrator):
    def sign_in():
        response = orchestrator.http("POST", "/sign-in", None, data={"token": ALICE})
        assert ALICE not in response.headers["set-cookie"]
        return {"cookie": response.headers["set-cookie"].partition(";")[0]}

    def status(headers):
        return orchestrator.http("GET", "/v1/sets", None, headers).status_code

    laptop, phone = sign_in(), sign_in()
    assert status(laptop) == 200
    assert status({"authorization": f"Bearer {laptop['cookie'].partition('=')[2]}"}) == 401
    orchestrator.http("POST", "/sign-out", None, laptop)
    assert (status(laptop), status(phone)) == (401, 200)
    assert status({"cookie": f"gscore_token={ALICE}; gscore_session={ALICE}"}) == 401
