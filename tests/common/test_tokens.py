import pytest

from gscore.auth import LOCAL_USER, Caller, Tokens, is_loopback
from gscore.errors import InvalidInputError, UnauthenticatedError


def test_without_tokens_everyone_is_the_local_user():
    assert Tokens([""]).identify("Bearer anything") is LOCAL_USER


def test_tokens_of_one_name_are_one_caller():
    tokens = Tokens(["team:old", "team:new:er"], ["ops:root"])
    for header in ("Bearer old", "bearer new:er", "Bearer team:old"):
        assert tokens.identify(header) == Caller("team", admin=False)
    assert tokens.identify("Bearer root") == Caller("ops", admin=True)


def test_unnamed_tokens_get_distinct_names_that_do_not_show_them():
    tokens = Tokens(["first-secret", "second-secret"])
    names = {tokens.identify(f"Bearer {token}").id for token in ("first-secret", "second-secret")}
    assert len(names) == 2
    assert "secret" not in str(names)


@pytest.mark.parametrize(
    "header", [None, "", "Bearer", "Bearer ", "Bearer team", "Basic old", "old", "Bearer ops:old"]
)
def test_anything_else_is_refused(header):
    with pytest.raises(UnauthenticatedError):
        Tokens(["team:old"], ["ops:root"]).identify(header)


@pytest.mark.parametrize("entry", ["team:", ":secret"])
def test_half_an_entry_is_a_mistake(entry):
    with pytest.raises(InvalidInputError, match="NAME:TOKEN"):
        Tokens([entry])


def test_loopback_names():
    assert all(map(is_loopback, ["127.0.0.1", "127.1.2.3", "::1", "[::1]", "localhost"]))
    assert not any(
        map(is_loopback, ["0.0.0.0", "::", "", "10.0.0.1", "localhost.example", "127.0.0.1.example"])
    )
