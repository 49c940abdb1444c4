"""A server's credentials stay in the process, and its own rules of access hold."""

import logging
import pickle
import subprocess
import sys

import pytest
import sqlalchemy as sa

from lmm_agent import Knowledge, LmmAgent
from lmm_agent.core.errors import UsageError

from .servers import execute

COUNT = "SELECT COUNT(*) FROM {}"


@pytest.fixture(scope="module")
def url(make):
    return make("postgres")


def password_of(url):
    return sa.make_url(url).password


def stored_in(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_no_password_is_kept_shown_or_logged(url, tmp_path, run, caplog):
    caplog.set_level(logging.DEBUG)
    seen, knowledge, homeless = [], Knowledge(tmp_path), Knowledge()
    seen.append(knowledge.ingest(url, progress=lambda *told: seen.append(told)))
    homeless.ingest(url)
    assert run(knowledge.in_memory(), "orders", COUNT) == [(4,)]
    seen += [knowledge.catalogue(), caplog.text, pickle.dumps(homeless), stored_in(tmp_path)]
    assert password_of(url) not in repr(seen)
    assert seen[1].added == (url.replace(f":{password_of(url)}", ""),)


def test_a_home_connects_again_once_it_can_get_the_password(url, tmp_path, run, monkeypatch):
    Knowledge(tmp_path).ingest(url)
    monkeypatch.delenv("PGPASSWORD", raising=False)
    again = Knowledge(tmp_path)
    with pytest.raises(UsageError, match="No password is kept: ingest its URL again"):
        run(again, "orders", COUNT)
    assert again.ingest(url).unchanged
    assert run(again, "orders", COUNT) == [(4,)]
    monkeypatch.setenv("PGPASSWORD", password_of(url))
    assert run(Knowledge(tmp_path), "orders", COUNT) == [(4,)]


@pytest.mark.parametrize("by_engine", [True, False])
def test_a_role_is_never_lost_by_connecting_again(make, tmp_path, run, monkeypatch, by_engine):
    url, role = make("postgres"), f"clerk_{by_engine}".lower()
    execute(
        url,
        f"CREATE ROLE {role}",
        f"GRANT SELECT ON orders TO {role}",
        "ALTER TABLE orders ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY own ON orders USING (buyer = 2)",
    )
    engine = sa.create_engine(
        url, connect_args={"options": f"-crole={role}"}, poolclass=sa.NullPool
    )
    knowledge = Knowledge(tmp_path)
    report = knowledge.ingest(engine if by_engine else f"{url}?options=-crole%3D{role}")
    assert report.tables == ("orders",)
    assert "Left out customers. The query failed: permission denied" in str(report)
    assert run(knowledge, "orders", COUNT) == [(1,)]
    monkeypatch.setenv("PGPASSWORD", password_of(url))
    with pytest.raises(UsageError, match="ingest it again"):
        run(Knowledge(tmp_path), "orders", COUNT)


def test_an_engine_is_only_read_and_is_handed_back_as_it_was(make):
    url = make("postgres")
    execute(url, "CREATE SEQUENCE s", "CREATE VIEW tickets AS SELECT nextval('s') AS n")
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", pool_size=1, max_overflow=0)
    assert "cannot execute nextval() in a read-only transaction" in str(Knowledge().ingest(engine))
    with engine.connect() as connection:
        assert connection.connection.driver_connection.autocommit
        assert connection.exec_driver_sql("SHOW statement_timeout").scalar() == "0"
        assert connection.exec_driver_sql("SELECT n FROM tickets").scalar() == 1
    engine.dispose()


def test_schemas_partitions_and_keys_across_them(make):
    script = """CREATE SCHEMA old;
CREATE TABLE sites (id INTEGER PRIMARY KEY);
CREATE TABLE old.sites (id INTEGER PRIMARY KEY, heir INTEGER REFERENCES sites);
CREATE TABLE visits (n INTEGER, fee MONEY) PARTITION BY RANGE (n);
CREATE TABLE visits_low PARTITION OF visits FOR VALUES FROM (0) TO (10);
INSERT INTO visits VALUES (1, 2.5);
CREATE MATERIALIZED VIEW totals AS SELECT SUM(fee) AS fees FROM visits"""
    knowledge = Knowledge()
    report = knowledge.ingest(make("postgres", script).replace("postgresql+psycopg", "postgres"))
    assert report.tables == ("old.sites", "public.sites", "totals", "visits")
    assert report.keys == ("old.sites.heir -> public.sites.id",)
    assert knowledge.catalogue().tables[2].sample.rows == [(2.5,)]


def test_closing_lets_go_of_the_server(make, postgres_server):
    with LmmAgent() as agent:
        agent.ingest(url := make("postgres"))
    execute(postgres_server, f"DROP DATABASE {url.rpartition('/')[2]}")  # fails if it is in use


def test_a_dropped_connection_is_made_again(make, run):
    knowledge = Knowledge()
    knowledge.ingest(url := make("postgres"))
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    execute(url, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
    assert run(knowledge, "orders", COUNT) == [(4,)]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("postgresql://owner:hunter2@{place}", "password authentication failed"),
        ("postgresql://owner:hunter2%40%2F@{place}", "password authentication failed"),
        ("postgresql://owner@{place}?password=hunter2", "password authentication failed"),
        ("postgresql://owner@{place}?token=hunter2", "invalid connection option"),
        ("postgresql+nodriver://owner:hunter2@{place}", "nodriver"),
        ("postgresql://owner:a@hunter2@{place}", "%40"),
        ("postgresql://{place}?password=a@hunter2", "%40"),
        ("postgresql://owner:hunter2/shop", "Cannot read the database's URL"),
        ("postgresql:/owner:hunter2@{place}", "as a URL"),
        ("jdbc:postgresql://{place}?password=hunter2", "as a URL"),
        ("host=127.0.0.1 password=hunter2", "as a URL"),
        ("oracle://owner:hunter2@{place}", "Cannot ingest a oracle:// URL"),
    ],
)
def test_a_failure_gives_its_cause_and_no_secret(url, source, said):
    try:
        told = repr(Knowledge().ingest(source.format(place=url.partition("@")[2])))
    except UsageError as error:
        told = str(error)
    assert said in told
    assert "hunter2" not in told


def test_the_command_line_shows_and_caches_no_secret(url, tmp_path, monkeypatch):
    monkeypatch.setenv("LMM_AGENT_CACHE", str(tmp_path))
    command = [sys.executable, "-m", "lmm_agent", "ask", "what tables are there?"]
    wrong = url.replace(password_of(url), "hunter2")
    good, bad = (
        subprocess.run([*command, u], capture_output=True, text=True) for u in (url, wrong)
    )
    assert "orders.buyer -> customers.id" in good.stdout
    assert (bad.returncode, "Found nothing to read" in bad.stderr) == (2, True)
    assert password_of(url) not in good.stdout + good.stderr
    assert "hunter2" not in bad.stderr
    assert not list(tmp_path.iterdir())
