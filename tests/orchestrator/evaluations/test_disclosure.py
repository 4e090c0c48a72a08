from hypothesis import given
from hypothesis import strategies as st

from gscore.auth import Caller
from gscore.v1 import evaluation_pb2 as pb
from gscore_orchestrator.server.sets.disclosure import View
from gscore_orchestrator.server.storage.rows import StoredSet

HIDDEN = StoredSet(name="s", hidden=True, fingerprint="", file_name="", questions=0, subjects=0, referenced=0)


@given(st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=4), min_size=1, max_size=4))
def test_no_shown_mean_less_the_shown_means_within_it_is_one_question(sizes):
    def group(questions, **names):
        return pb.GroupScore(questions=questions, mean=0.5 if questions else None, **names)

    stored = pb.NamedScore(
        overall=group(sum(map(sum, sizes))),
        categories=[group(sum(subjects), name=str(n)) for n, subjects in enumerate(sizes)],
        subjects=[group(size, category=str(n)) for n, subjects in enumerate(sizes) for size in subjects],
    )
    seen = View(Caller("alice", admin=False), HIDDEN).scores(
        pb.ModelScores(scores={"gscore": stored}).SerializeToString()
    )
    seen = seen.scores["gscore"]

    def shown(groups):
        return sum(each.questions for each in groups if each.HasField("mean"))

    assert all(shown([each]) != 1 for each in (*seen.categories, *seen.subjects))
    explained = 0
    for category in seen.categories:
        within = shown(each for each in seen.subjects if each.category == category.name)
        assert shown([category]) - within != 1
        explained += shown([category]) or within
    assert seen.overall.questions - explained != 1 or seen.overall.questions == 1
    if not any(1 in subjects for subjects in sizes):
        assert seen == stored
