import gzip
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lmm_agent import LmmError, Table
from lmm_agent.tables.reading.files import read_bytes
from lmm_agent.tables.reading.options import Options
from lmm_agent.tables.reading.partitions import partition_files


@pytest.fixture
def save(tmp_path):
    def save(name="a.parquet", **columns):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("zone", "hours"), [("America/New_York", [7, 8]), ("+05:00", [17, 17]), ("UTC", [12, 12])]
)
@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_moments_keep_the_clock_of_their_zone(save, zone, hours, unit):
    noons = [datetime(2024, month, 9, 12, tzinfo=UTC) for month in (1, 7)]
    table = Table.read(save(at=pa.array([*noons, None], pa.timestamp(unit, tz=zone))))
    assert table.column("at").plain() == [
        datetime(2024, 1, 9, hours[0]),
        datetime(2024, 7, 9, hours[1]),
        None,
    ]
    assert table.notes == (f'Column "at" is in {zone}.',)


def test_too_many_columns_are_refused(save):
    with pytest.raises(LmmError, match="5,001 columns"):
        Table.read(save(**{f"c{n}": [n] for n in range(5001)}))


def test_a_zone_is_found_beside_columns_of_any_type(save):
    at = pa.array([datetime(2024, 1, 9, 12, tzinfo=UTC)], pa.timestamp("us", tz="Asia/Tokyo"))
    others = {
        "category": pa.array(["a"]).dictionary_encode(),
        "view": pa.array(["a"], pa.string_view()),
        "nested": pa.array([{"a": [1]}]),
    }
    assert Table.read(save(at=at, **others)).rows[0][0] == datetime(2024, 1, 9, 21)


@pytest.mark.parametrize(
    ("digits", "scale", "cells"),
    [
        (["12345678901234567", "3"], 0, [12345678901234567, 3]),
        (["1" * 30, "2" * 30], 0, ["1" * 30, "2" * 30]),
        (["19.99", "0.1"], 18, [19.99, 0.1]),
    ],
)
def test_long_decimals_keep_their_digits(save, digits, scale, cells):
    path = save(n=pa.array([*map(Decimal, digits), None], pa.decimal128(38, scale)))
    assert Table.read(path).column("n").plain() == [*cells, None]


def test_a_partitioned_folder_is_one_table(save, tmp_path):
    save("sales/month=10/city=S%C3%A3o Paulo/b.parquet", n=[3], late=[True])
    save("sales/month=2/city=__HIVE_DEFAULT_PARTITION__/a.parquet", n=[1, 2])
    save("sales/month=2/_temporary/a.parquet", n=[9])
    (tmp_path / "sales/month=2/out.parquet").symlink_to(save("secret.parquet", n=[99]))
    (tmp_path / "sales/_SUCCESS").touch()
    table = Table.read(tmp_path / "sales")
    assert (table.name, table.header) == ("sales", ("n", "late", "month", "city"))
    assert table.rows == [(1, None, 2, None), (2, None, 2, None), (3, True, 10, "São Paulo")]


def test_numbered_parts_are_one_table_and_other_files_are_not(save, tmp_path):
    parts = [save(f"log/part-{n}.snappy.parquet", n=[n]) for n in (0, 1)]
    save("shop/orders.parquet", n=[1])
    assert partition_files(tmp_path / "log") == parts
    with pytest.raises(LmmError, match="a folder"):
        Table.read(tmp_path / "shop")


def test_a_table_is_read_from_bytes_and_from_gzip(save, read):
    [found] = read_bytes(save(n=[1]).read_bytes(), "../in/stock.parquet", Options())
    assert (found.name, found.columns[0].plain()) == ("stock", [1])
    table = read(gzip.compress(b'[{"n": 1}]'), "stock.json.gz")
    assert (table.name, table.rows) == ("stock", [(1,)])
    with pytest.raises(LmmError, match=r"cut\.csv\.gz: it is damaged"):
        read(gzip.compress(b"a,b\n1,2\n")[:-9], "cut.csv.gz")
