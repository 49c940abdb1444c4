"""A folder of Parquet parts is ingested as one table."""

import shutil
from pathlib import Path

import polars as pl
import pytest

from lmm_agent import Knowledge, LmmAgent
from lmm_agent.knowledge import files


def save(name, *amounts):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame({"amount": amounts}).write_parquet(name)


@pytest.fixture(autouse=True)
def _sales(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("d/sales/year=2023/shop=north/part-0.parquet", 10, 1)
    save("d/sales/year=2024/shop=north/part-0.parquet", 5)
    Path("d/sales/_SUCCESS").touch()


def totals(knowledge):
    return {table.name: sum(table.column("amount").plain()) for table in knowledge.tables()}


@pytest.mark.parametrize("source", ["d", "d/sales"])
def test_the_folder_is_one_table_and_its_neighbours_stay_apart(source):
    Path("d/sales/README.md").write_text("Sales are in euros.")
    agent = LmmAgent()
    report = agent.ingest(source)
    assert (report.added, report.skipped) == (("d/sales/README.md", "d/sales"), ())
    assert agent.ask_sync("total amount in year 2023").value == 11
    save("d/sales/targets.parquet", 99)
    agent.ingest(source)
    assert totals(agent.knowledge) == {"sales": 16, "targets": 99}


@pytest.mark.parametrize("tick", [0, 10**12])
def test_it_follows_its_parts(tick, monkeypatch):
    monkeypatch.setattr(files, "CLOCK_TICK_NS", tick)
    knowledge = Knowledge("home")
    (stored,) = knowledge.ingest("d").added
    assert knowledge.ingest("d").unchanged == (stored,)
    assert knowledge.ingest().missing == ()
    Path("d/sales/year=2024").rename("d/sales/year=2025")
    knowledge.ingest("d")
    assert set(knowledge.tables()[0].column("year").plain()) == {2023, 2025}
    save("d/sales/year=2025/shop=south/part-0.parquet", 100)
    shutil.rmtree("d/sales/year=2023")
    assert (knowledge.ingest("d").added, totals(knowledge)) == ((stored,), {"sales": 105})
    shutil.rmtree("d/sales/year=2025")
    assert (knowledge.ingest("d").removed, totals(knowledge)) == ((stored,), {})


def test_a_part_that_was_stored_alone_is_not_counted_twice():
    knowledge = Knowledge()
    knowledge.ingest("d/sales/year=2024/shop=north/part-0.parquet")
    knowledge.ingest("d")
    assert totals(knowledge) == {"sales": 16}


def test_parts_that_are_excluded_or_lie_outside_are_left_out():
    save("private.parquet", 1000)
    Path("d/sales/year=2024/shop=north/part-1.parquet").symlink_to(
        Path("private.parquet").resolve()
    )
    knowledge = Knowledge()
    knowledge.ingest("d", exclude="year=2023")
    assert totals(knowledge) == {"sales": 5}


@pytest.mark.parametrize("top", ["d", "d/sales"])
def test_it_is_one_table_in_an_archive_too(top):
    archive, knowledge = shutil.make_archive("zips/sales", "zip", top), Knowledge()
    added = knowledge.ingest("zips").added
    assert (totals(knowledge), knowledge.ingest(archive).unchanged) == ({"sales": 16}, added)
