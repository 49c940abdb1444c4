import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date

import pandas as pd
import polars as pl
import pytest

from lmm_agent import Document, Knowledge, LmmError, Table
from lmm_agent.tables.reading import files


@pytest.fixture(params=["memory", "home"])
def knowledge(request, tmp_path):
    return Knowledge(tmp_path / "home" if request.param == "home" else None)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "sales.csv").write_text("day,n\n03/04/2024,5\n")
    (folder / "shop.json").write_text('{"staff": [{"name": "Ann"}], "bins": [{"size": 2}]}')
    (folder / "settings.json").write_text('{"debug": true}')
    (folder / "guide.txt").write_text("The shop opens at nine.")
    return folder


def names(knowledge):
    return [table.name for table in knowledge.tables()]


def test_a_folder_gives_its_tables_documents_skips_and_notes(knowledge, folder):
    report = knowledge.ingest(folder)
    assert names(knowledge) == ["bins", "sales", "staff"]
    assert knowledge.tables()[1].source == str(folder / "sales.csv")
    assert (len(report.added), len(knowledge.snapshot())) == (3, 1)
    assert "settings.json: it is JSON, but not a table" in str(report)
    assert 'In sales: Column "day" is ambiguous' in str(report)


def test_an_unchanged_file_is_not_read_and_keeps_its_table(knowledge, folder, monkeypatch):
    first, tables = knowledge.ingest(folder), knowledge.tables()
    monkeypatch.delattr(files, "read_file")
    again = knowledge.ingest(folder)
    assert (again.added, again.unchanged, again.notes) == ((), first.added, first.notes)
    assert knowledge.tables() == tables


def test_changed_deleted_and_spoilt_files_are_followed(knowledge, folder):
    knowledge.ingest(folder)
    (folder / "sales.csv").write_text("day,n\n2024-04-03,6\n")
    (folder / "shop.json").unlink()
    report = knowledge.ingest(folder)
    assert report.added == (str(folder / "sales.csv"),)
    assert report.removed == (str(folder / "shop.json"),)
    assert [table.rows for table in knowledge.tables()] == [[(date(2024, 4, 3), 6)]]
    (folder / "sales.csv").write_text("")
    assert knowledge.ingest(folder).removed == (str(folder / "sales.csv"),)
    assert knowledge.tables() == ()


def test_an_option_has_tables_read_again_and_not_documents(knowledge, folder):
    knowledge.ingest(folder)
    assert knowledge.ingest(folder, day_first=True).added == (str(folder / "sales.csv"),)
    assert knowledge.tables()[1].rows == [(date(2024, 4, 3), 5)]


def test_the_callers_own_reading_overrules_the_files(knowledge, folder):
    own = Table.read(folder / "sales.csv", day_first=False)
    knowledge.ingest(own, folder)
    assert [table for table in knowledge.tables() if table.name == "sales"] == [own]


def test_a_table_replaces_one_of_its_name_or_else_of_its_header(knowledge):
    knowledge.ingest(Table(["a"], [[1]], name="t"), pd.DataFrame({"a": [2]}), Table(["b"], [[3]]))
    report = knowledge.ingest(Table(["c"], [[4]], name="t"), pl.DataFrame({"a": [5]}))
    assert len(report.added) == 2
    assert sorted(table.rows[0] for table in knowledge.tables()) == [(3,), (4,), (5,)]
    assert "name them apart" in str(knowledge.ingest(Table(["b"], [[6]]), Table(["b"], [[7]])))


def test_an_id_names_a_document_or_tables_but_never_both(knowledge, folder):
    path = str(folder / "sales.csv")
    knowledge.ingest(path)
    knowledge.ingest(Document(id=path, title="Sales", text="Sales rose."))
    assert (names(knowledge), len(knowledge.snapshot())) == ([], 1)
    knowledge.ingest(path)
    assert (names(knowledge), len(knowledge.snapshot())) == (["sales"], 0)


def test_a_pickle_has_the_tables(knowledge, folder):
    knowledge.ingest(folder)
    assert names(pickle.loads(pickle.dumps(knowledge))) == ["bins", "sales", "staff"]


def test_another_user_of_the_home_sees_each_change(tmp_path, folder):
    writer, reader = Knowledge(tmp_path / "home"), Knowledge(tmp_path / "home")
    assert reader.tables() == ()
    writer.ingest(folder)
    sales = reader.tables()[1]
    assert sales.column("day").problem == writer.tables()[1].column("day").problem
    (folder / "shop.json").unlink()
    writer.ingest(folder)
    assert reader.tables() == (sales,)


def test_a_damaged_table_is_an_error_and_never_a_wrong_figure(tmp_path):
    Knowledge(tmp_path).ingest(Table(["n"], [[1]]))
    with closing(sqlite3.connect(tmp_path / "lmm-agent.sqlite3")) as connection, connection:
        connection.execute("UPDATE table_parts SET data = zeroblob(8) WHERE position = 2")
    with pytest.raises(LmmError, match="damaged"):
        Knowledge(tmp_path).tables()


def test_documents_alone_cost_no_numpy(tmp_path, folder):
    script = (
        "import sys; from lmm_agent import Knowledge; k = Knowledge(sys.argv[1]);"
        "k.ingest(sys.argv[2]); print(k.tables(), 'numpy' in sys.modules)"
    )
    command = [sys.executable, "-c", script, tmp_path / "home", folder / "guide.txt"]
    assert subprocess.check_output(command, text=True).strip() == "() False"
