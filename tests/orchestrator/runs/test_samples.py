import pytest

from gscore.errors import InvalidInputError
from tests.orchestrator.runs.runs import model_at, number_in, run, terms
from tests.support.fake_api import reply


async def test_each_sample_has_its_own_seed_and_more_samples_ask_only_the_new_ones(store, api):
    api.respond = lambda request: reply(f"{number_in(request)}/{request.body['seed']}", reasoning="想")
    for samples, calls in ((1, 2), (3, 6), (2, 6)):
        ran = await run(store, terms(2), model_at(api, temperature=0.7, seed=10), samples=samples)
        assert len(api.requests) == calls
        assert [[(each.sample, each.text, each.reasoning) for each in own] for own in ran.answers["m"]] == [
            [(sample, f"{number}/{10 + sample}", "想") for sample in range(samples)] for number in range(2)
        ]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"temperature": 0},
        {"provider": "zhipu"},
        {"provider": "spark"},
        {"extra_body": {"temperature": 0}},
    ],
)
async def test_several_greedy_samples_are_refused(store, api, settings):
    with pytest.raises(InvalidInputError, match=r"2 samples of m would all be the same.*--temperature"):
        await run(store, terms(2), model_at(api, **settings), samples=2)
    assert api.requests == []
