"""One model shared by many callers, as a server's judge is."""

import asyncio

import pytest

from gscore_orchestrator.models.config import ModelConfig
from gscore_orchestrator.models.outcomes import Prompt
from gscore_orchestrator.models.queue import ModelQueue, UnansweredError
from tests.support.fake_api import FakeApi, answer, answer_to, error


@pytest.fixture
def api():
    with FakeApi(lambda request: error(400) if request.prompt == "太长" else answer(request)) as api:
        yield api


@pytest.fixture
async def queue(api):
    queue = ModelQueue(ModelConfig(name="judge", base_url=api.url))
    yield queue
    await queue.close()


async def ask_what_is_rejected(queue):
    outcomes = await asyncio.gather(*(queue.ask(Prompt("太长")) for _ in range(100)), return_exceptions=True)
    assert all(isinstance(outcome, UnansweredError) for outcome in outcomes)


async def test_one_callers_rejected_prompts_do_not_stop_a_working_model_for_the_next(queue):
    await queue.ask(Prompt("电阻"))
    await ask_what_is_rejected(queue)
    assert (await queue.ask(Prompt("电流"))).text == answer_to("电流")


async def test_a_model_that_has_only_ever_rejected_is_spared_the_rest(api, queue):
    await ask_what_is_rejected(queue)
    assert len(api.requests) < 50
