import shutil

import pytest
from pydantic import SecretStr

from gscore.errors import ConflictError
from gscore_orchestrator.runs.folder import open_folder_store
from tests.orchestrator.runs.runs import model_at, run, terms


async def calls_made(api, folder, url):
    folder.mkdir(exist_ok=True)
    before = len(api.requests)
    async with open_folder_store(folder, url and SecretStr(url)) as (store, run_id):
        await run(store, terms(3), model_at(api), run_id=run_id)
    return len(api.requests) - before


async def test_folders_in_one_database_share_no_answer(api, tmp_path, postgres):
    url = postgres.new_database()
    assert await calls_made(api, tmp_path / "monday", url) == 3
    assert await calls_made(api, tmp_path / "nightly", url) == 3
    shutil.rmtree(tmp_path / "nightly")
    assert await calls_made(api, tmp_path / "nightly", url) == 3
    moved = (tmp_path / "monday").rename(tmp_path / "moved")
    assert await calls_made(api, moved, url.replace("127.0.0.1", "localhost")) == 0


async def test_a_change_of_store_is_refused_rather_than_paid_for(api, tmp_path, postgres):
    url = postgres.new_database()
    await calls_made(api, tmp_path / "shared", url)
    await calls_made(api, tmp_path / "local", None)
    for folder, other in (("shared", None), ("shared", postgres.new_database()), ("local", url)):
        with pytest.raises(ConflictError, match="are kept in"):
            await calls_made(api, tmp_path / folder, other)
