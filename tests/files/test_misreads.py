"""Inputs in the shapes that common tools write, each with its right value."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import graphval as gv
from graphval.files.dataset import read_dataset
from graphval.files.sources import Reading
from graphval.network.attributes import read_attribute
from simulations.graphs import as_json
from simulations.networks import real_network, shared, showing

DAYS = pd.to_datetime(["2024-03-30", "2024-03-31", "2024-04-01"])


def read(path, edges=False, **options):
    found = read_dataset(*((None, path) if edges else (path, None)), Reading(**options), needs_types=False)
    table = found.edges if edges else found.nodes
    return {
        name: column.to_pylist() for name, column in (table.properties | ({} if edges else {"key": table.keys})).items()
    }


def links_as_of(times, as_of="2024-03-31"):
    nodes, edges = pd.DataFrame({"id": range(4), "label": "a"}), pd.DataFrame({"source": 0, "target": [1, 2, 3]})
    return gv.Network.from_frames(
        nodes, edges.assign(at=times), target="label", link_time="at", as_of=as_of
    ).links.count


@pytest.mark.parametrize(
    "times",
    [
        *(DAYS.strftime(form).astype(int) for form in ("%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S")),
        *(DAYS.as_unit(unit).astype(int) for unit in ("s", "ms", "us", "ns")),
        DAYS.strftime("%Y%m%d"),
        DAYS.strftime("%Y-%m-%d 12:00:00 UTC"),
        DAYS.to_period("D"),
        DAYS.to_period("M"),
    ],
    ids=lambda times: str(times[0]),
)
def test_no_form_of_date_lets_the_future_through(times):
    assert links_as_of(times) == links_as_of(times, "20240331") == 2


@pytest.mark.parametrize(("form", "name"), [("%Y%m", "YYYYMM"), ("%y%m%d", "YYMMDD")])
def test_six_digits_are_refused_by_name(form, name):
    with pytest.raises(gv.InputError, match=name):
        links_as_of(DAYS.strftime(form).astype(int))


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["2021-11-21", None, "2023-07-24T10:00:00"], "number"),
        (["31.97", "(null)", "118", " -3"], "number"),
        (["31.97", 5, 2.5], "number"),
        (["02134", "10001", "7"], "category"),
        (["94110", "10001", "60601"], "category"),
        (["12e4", "13e5"], "category"),
    ],
)
def test_text_is_read_as_what_it_holds(values, kind):
    assert read_attribute(pd.Series(values, dtype=object)).kind == kind


def test_raw_text_does_as_well_as_tfidf():
    assert read_attribute(pd.Series(["Docker, docker C", "DOCKER r"])).names == ("c", "docker", "r")
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 5, 5000)
    words = np.where(
        rng.random((5000, 8)) < 0.3,
        labels[:, None] * 30 + rng.integers(0, 30, (5000, 8)),
        rng.integers(0, 150, (5000, 8)),
    )
    texts = [
        " ".join(rng.choice(["w{}", "W{}", "w{},", "(w{})", "w{}."]).format(word) for word in row) for row in words
    ]
    nodes = pd.DataFrame({"id": range(5000), "label": pd.Series(labels).where(np.arange(5000) < 1000), "text": texts})
    ours = gv.classify(gv.Network.from_frames(nodes, target="label", features="text"), "attributes").predictions
    counts = TfidfVectorizer().fit_transform(texts)
    theirs = LogisticRegression().fit(counts[:1000], labels[:1000]).score(counts[1000:], labels[1000:])
    assert (ours["predicted"] == labels[1000:]).mean() > theirs - 0.02


def test_words_as_a_vector_do_as_well_as_tokens_and_embeddings_stay_dense():
    tokens = showing(truth := real_network("cora", features="words"), np.arange(2708) % 5 == 0)
    rows = list(tokens.attributes["words"].values.toarray())
    nodes = pd.DataFrame({"id": range(2708), "label": pd.Series(tokens.codes).where(tokens.known), "words": rows})
    found = gv.classify(gv.Network.from_frames(nodes, target="label", features="words"), "attributes")
    assert (found.predictions["predicted"] == truth.codes[tokens.working]).mean() > 0.68
    assert read_attribute(pd.Series(list(np.random.default_rng(0).random((9, 64))))).kind == "vector"


def test_parquet_keeps_its_values(tmp_path):
    keys = pa.array([decimal.Decimal(1234567890123456789), decimal.Decimal(1234567890123456790)], pa.decimal128(38, 0))
    prices = pa.array([decimal.Decimal("19.99")] * 2, pa.decimal128(10, 2))
    ends = pa.array([datetime.datetime(9999, 12, 31)] * 2)
    table = pa.table({"id": keys, "price": prices, "until": ends})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    found = read(tmp_path / "a.parquet")
    assert found == {"key": list(map(str, keys)), "price": [19.99] * 2, "until": ends.to_pylist()}
    pd.DataFrame({"x": [5, 6, 7]}, index=pd.RangeIndex(1, 4, name="id")).to_parquet(tmp_path / "b.parquet")
    assert read(tmp_path / "b.parquet")["key"] == ["1", "2", "3"]


def test_the_shared_files(caplog):
    folder = shared("files", "misread")
    assert None in read(folder / "text-amount" / "edges.csv", edges=True)["amount"]
    assert read(folder / "renamed-header.csv", node_columns=["id", "label"])["key"] == ["1", "2", "3"]
    quoted = read(folder / "single-quotes.csv")
    assert quoted["age"] == [4, 2, 3] and quoted["customer"] == ["C11", "C12", "C13"]
    assert read(folder / "two-account-columns.csv", link=["Account", "Account_2"])["Account_2"] == ["B7", "C3"]
    assert read(folder / "padded.graphml")["verified"] == [False, True]
    assert read(folder / "decimal-keys.parquet")["key"] == ["1234567890123456789", "1234567890123456790"]
    assert read(folder / "range-index.parquet")["key"] == ["1", "2", "3"]
    assert "9999" in str(read(folder / "int96.parquet"))
    with pytest.raises(gv.InputError, match="Git LFS pointer"):
        read(folder / "lfs-pointer.csv")


def test_links_find_stored_nodes_of_another_kind_by_their_own_key(db, cli):
    folder = shared("files", "misread", "two-kinds")
    customers = ("--node-label", "Customer", "--key", "customer_id")
    cli("load", folder / "customers.csv", *customers)
    cli("load", folder / "shops.csv", "--node-label", "Shop", "--key", "shop_id")
    links = (
        "load",
        "--edges",
        folder / "purchases.csv",
        *customers,
        "--source-column",
        "customer_id",
        "--target-column",
        "shop_id",
    )
    assert "--target-node-label Shop" in cli(*links).stderr
    assert as_json(cli(*links, "--replace", "--target-node-label", "Shop", "--json"))["nodes_created"] == 0
    assert db.read("MATCH (:Customer)-->(s) RETURN count(*) AS links, count(DISTINCT s.kind) AS shops") == [
        {"links": 4, "shops": 2}
    ]
    assert "is on the links" in cli("classify", *customers, "--target", "is_fraud").stderr


def test_a_shared_node_makes_one_pair(db, cli):
    folder = shared("files", "misread", "via-pairs")
    cli("load", folder / "nodes.csv", "--node-label", "User")
    cli("load", "--edges", folder / "uses.csv", "--node-label", "User", "--target-node-label", "Device")
    assert (
        as_json(cli("inspect", "--node-label", "User", "--target", "label", "--json"))["other_links"][0]["pairs"] == 1
    )
