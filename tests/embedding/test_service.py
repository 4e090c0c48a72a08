import asyncio
import random

import grpc
import pytest
from prometheus_client import REGISTRY

from benchmarks.calls import channel_to, similarities
from benchmarks.plain_embedding import PlainEmbedding
from benchmarks.text_pairs import random_text
from gscore.limits import MAX_BATCH_ITEMS, MAX_TEXT_CHARS
from gscore.v1 import embedding_pb2, embedding_pb2_grpc
from gscore_embedding.servicer import open_service
from tests.support.data import CHINESE_BERT, SMALL_MODEL

MEAN, CONCAT = embedding_pb2.WINDOW_AGGREGATION_MEAN, embedding_pb2.WINDOW_AGGREGATION_CONCAT
REFERENCE = "电阻是导体对电流的阻碍作用，单位是欧姆。"
ANSWER = "导体对电流的阻碍作用叫做电阻。"
LONG_PAIRS = [
    (random_text(random.Random(0), 2990) + ending, REFERENCE)
    for ending in ("电阻的单位是欧姆。", "今天下了一场大雨。")
]


def metric(name):
    return REGISTRY.get_sample_value(f"gscore_embedding_{name}")


def call(channel, **request):
    stub = embedding_pb2_grpc.EmbeddingServiceStub(channel)
    return stub.Similarity(embedding_pb2.EmbeddingServiceSimilarityRequest(**request))


def info(channel):
    return embedding_pb2_grpc.EmbeddingServiceStub(channel).Info(embedding_pb2.EmbeddingServiceInfoRequest())


@pytest.fixture
async def channel(settings_for):
    async with channel_to(open_service(settings_for())) as channel:
        yield channel


async def test_worked_examples(settings_for):
    pairs = [(answer, REFERENCE) for answer in (ANSWER, ANSWER * 20, "光合作用把光能转化为化学能。")]
    async with channel_to(open_service(settings_for(SMALL_MODEL))) as channel:
        assert [round(value, 4) for value in await similarities(channel, pairs)] == [0.9161, 0.6824, 0.2679]
        one, other = await similarities(channel, LONG_PAIRS)
        assert abs(one - other) > 1e-5
        # If a library's release changes this, its users can no longer compare with earlier results.
        assert (await info(channel)).signature == (
            "embedding:paraphrase-multilingual-MiniLM-L12-v2@57e975471244|window:126|stride:95"
        )


async def test_a_plain_chinese_bert_gets_its_full_window_and_the_masked_mean(settings_for):
    pair = (ANSWER * 35, REFERENCE)
    async with channel_to(open_service(settings_for(CHINESE_BERT))) as channel:
        assert (await info(channel)).signature.endswith("|window:510|stride:383")
        [value] = await similarities(channel, [pair])
    assert value == pytest.approx(PlainEmbedding(CHINESE_BERT).similarity(*pair), abs=1e-5)


@pytest.mark.parametrize("aggregation", [MEAN, CONCAT])
async def test_the_last_sentence_counts_although_the_tokeniser_has_truncation_saved(
    channel, tiny_model, aggregation
):
    assert '"max_length": 64' in (tiny_model / "tokenizer.json").read_text()
    one, other = await similarities(channel, LONG_PAIRS, aggregation)
    assert abs(one - other) > 1e-5


async def test_batching_and_caching_change_no_similarity(channel, tiny_model):
    chance = random.Random(1)
    lengths = [1, 63, 64, 65, 125, 126, 127, 221, 222, *chance.sample(range(1, 600), 30)]
    texts = [random_text(chance, length) for length in lengths] + ["Ohm's law: U=IR [SEP] 😀"]
    pairs = [(chance.choice(texts), chance.choice(texts)) for _ in range(140)]
    plain = PlainEmbedding(str(tiny_model))
    for aggregation in (MEAN, CONCAT):
        expected = [plain.similarity(*pair, concat=aggregation == CONCAT) for pair in pairs]
        assert await similarities(channel, pairs, aggregation) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("aggregation", [MEAN, CONCAT])
async def test_equal_empty_and_tokenless_texts(channel, aggregation):
    expected = {
        (ANSWER, ANSWER): 1,
        ("\u200b", "\u200b"): 1,
        ("\u200b", REFERENCE): 0,
        ("\u200b", "\x00"): 0,
        ("", REFERENCE): 0,
        (" \n", REFERENCE): 0,
        ("", ""): 0,
        (ANSWER, ""): 0,
    }
    for _ in ("computed", "cached"):
        assert await similarities(channel, list(expected), aggregation) == list(expected.values())


async def test_a_text_is_embedded_once_across_pairs_and_restarts(settings_for):
    async def tokens_encoded(pairs, **options):
        async with channel_to(open_service(settings_for(**options))) as channel:
            before = metric("encoded_tokens_total")
            await similarities(channel, pairs)
            return metric("encoded_tokens_total") - before

    hits = metric("cache_hits_total")
    assert await tokens_encoded([(ANSWER, REFERENCE)] * 5) == len(ANSWER + REFERENCE)
    assert await tokens_encoded([("欧姆", REFERENCE)]) == 2
    assert metric("cache_hits_total") == hits + 1
    assert await tokens_encoded([("欧姆", REFERENCE)], cache_megabytes=0) == 2 + len(REFERENCE)
    assert await tokens_encoded([("欧姆", REFERENCE)], embedding_precision="float16") == 2 + len(REFERENCE)


async def test_each_scope_embeds_a_text_for_itself(channel):
    replies, encoded = [], []
    for scope in ("hidden", "", "other", "hidden", ""):
        before = metric("encoded_tokens_total")
        replies.append(
            await call(channel, pairs=[{"answer": ANSWER, "reference": REFERENCE}], cache_scope=scope)
        )
        encoded.append(metric("encoded_tokens_total") - before)
    assert encoded == [len(ANSWER + REFERENCE)] * 3 + [0, 0]
    assert all(reply == replies[0] for reply in replies)


async def test_info_and_replies_carry_the_signature(channel):
    described = await info(channel)
    assert (described.device, described.precision) == ("cpu", "float32")
    assert (await call(channel)).signature == described.signature


async def test_a_full_queue_refuses_until_a_cancelled_call_leaves_it(settings_for):
    settings = settings_for(embedding_queue_chars=10, embedding_batch_tokens=1)
    huge = [{"answer": random_text(random.Random(0), MAX_TEXT_CHARS), "reference": REFERENCE}]
    async with channel_to(open_service(settings)) as channel, asyncio.timeout(60):
        before = metric("encoded_tokens_total")
        running = call(channel, pairs=huge)
        while not metric("queued_tokens"):  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        with pytest.raises(grpc.aio.AioRpcError) as raised:
            await similarities(channel, [(ANSWER, REFERENCE)])
        assert raised.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED

        running.cancel()
        while metric("queued_tokens"):  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        assert (await similarities(channel, [(ANSWER, REFERENCE)]))[0] > 0
        assert metric("encoded_tokens_total") - before < MAX_TEXT_CHARS


@pytest.mark.parametrize(
    "request_fields",
    [
        {"pairs": [{"reference": "长" * (MAX_TEXT_CHARS + 1)}]},
        {"pairs": [{}] * (MAX_BATCH_ITEMS + 1)},
        {"aggregation": 9},
    ],
)
async def test_bad_requests_are_refused(channel, request_fields):
    with pytest.raises(grpc.aio.AioRpcError) as raised:
        await call(channel, **request_fields)
    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
