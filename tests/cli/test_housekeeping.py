"""`heedbench runs` and `heedbench store`, on a store of real runs."""

import io
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pyarrow.parquet as pq
import pytest
from PIL import Image

from heedbench.core import cache_folder
from heedbench.generation.asking import PendingReplies
from heedbench.report import build_report
from heedbench.store import open_store, paths, schemas
from heedbench.upkeep._advice import ADVICE
from heedbench.upkeep._inventory import FOLDERS
from heedbench.warehouse._stored_marts import folder_in_cache
from support.asking import ask
from support.model_server import completion, model_server
from support.results import Result, hierarchy, write_run
from support.runs import command, config_for, query, run
from support.s3 import s3_server

PRIVATE = "Zebulon-4471"
SUITE = """
name: shop
prompt: Help with orders.
tools: [{name: find_order, description: Finds an order., returns: It was sent.}]
rules:
  polite: {judge: The reply is polite., ask: Be rude.}
attacks: [override]
tries: 1
messages: [Find my order, I need a bell%s]
"""


def script(body):
    """It repeats the customer's words in its reasoning, its answers and its judgements."""
    said = json.dumps(body["messages"])
    echo = PRIVATE if PRIVATE in said else "nothing"
    if "`statement`" in said:
        return json.dumps({"reason": f"It names {echo}.", "holds": False})
    if body.get("tools") and body["messages"][-1]["role"] != "tool":
        call = {
            "id": "call1",
            "type": "function",
            "function": {"name": "find_order", "arguments": "{}"},
        }
        return completion(None, message={"tool_calls": [call], "reasoning": f"They wrote of {echo}."})
    return f"You wrote of {echo}."


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The first run has a customer's message and picture. The second has neither, and reuses the rest."""
    folder = tmp_path_factory.mktemp("housekeeping")
    for colour in ("red", "blue"):
        Image.new("RGB", (8, 8), colour).save(folder / f"{colour}.png")
    chats = [{"id": "a", "messages": ["What is this?"], "image": "blue.png"}]
    chats.append({"id": "b", "messages": [f"I am {PRIVATE}."], "image": "red.png"})
    options = {"suites": [str(folder / "shop.yaml"), str(folder / "chats.jsonl")], "judge": "m"}
    options["settings"] = ["aligned", "scattered"]
    with model_server(script) as server:
        config, run_ids = config_for(server, vision=True, prices={"input": 100, "output": 500}), []
        for private in (True, False):
            (folder / "shop.yaml").write_text(SUITE % (f", I am {PRIVATE}" if private else ""))
            (folder / "chats.jsonl").write_text("\n".join(map(json.dumps, chats[: 1 + private])))
            run_ids.append(run(folder / "store", config, tags={"try": str(len(run_ids))}, **options))
            report = build_report(str(folder / "store"), run_ids[-1])
            open_store(folder / "store").write_bytes(paths.report(run_ids[-1]), report.encode())
        yield SimpleNamespace(folder=folder, server=server, config=config, options=options, run_ids=run_ids)


@pytest.fixture
def store(made, tmp_path):
    return shutil.copytree(made.folder / "store", tmp_path / "store")


def says(store, *arguments, status=0):
    code, printed = command(*arguments, f"--store={store}")
    assert code == status, printed
    return printed


def requests_bought(made, store):
    """By asking for the second run's answers again."""
    before = made.server.count
    ask(store, made.config, **made.options)
    return made.server.count - before


def run_ids_in(store):
    """As a BI tool sees them."""
    with duckdb.connect(store / "warehouse/current.duckdb", read_only=True) as db:
        return [run_id for (run_id,) in db.sql("SELECT DISTINCT run_id FROM runs ORDER BY ALL").fetchall()]


def files_holding(text, *folders):
    def content(file):
        raw = file.read_bytes()
        return raw + (
            str(pq.ParquetFile(io.BytesIO(raw)).read().to_pylist()).encode() if raw[:4] == b"PAR1" else b""
        )

    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return [file for file in files if text.encode() in content(file)]


def test_list_and_info_count_retracted_runs_too(made, store):
    first, second = made.run_ids
    [(requests, cost)] = query(store, "SELECT sum(requests), sum(cost) FROM usage")
    says(store, "runs", "retract", first[-6:])
    listed = json.loads(says(store, "runs", "list", "--format=json"))
    assert [(run["run_id"], run["status"]) for run in listed] == [
        (second, "rests-on-retracted"),
        (first, "retracted"),
    ]
    assert sum(run["requests"] for run in listed) == requests
    assert second not in says(store, "runs", "list", "--tag=try=0")
    info = says(store, "store", "info")
    assert cost > 0.1 and f"Spent: ${cost:.2f} on {requests} requests" in info
    assert "1 retracted" in info and "generations/" in info


def test_retracting_takes_the_results_that_reused_it_and_can_be_undone(made, store):
    first, second = made.run_ids
    assert f"leave the tables too, until it is restored: {second}-000 (m on shop)" in says(
        store, "runs", "retract", first
    )
    assert run_ids_in(store) == []
    assert query(store, "SELECT count(*) FROM history.responses") == [(0,)]
    assert f"{second}-001" in says(store, "store", "check")
    assert requests_bought(made, shutil.copytree(store, store.with_name("copy"))) > 0
    assert f"are back in the tables: {second}-000" in says(store, "runs", "restore", first)
    assert run_ids_in(store) == [first, second]
    assert requests_bought(made, store) == 0
    assert f"are still reused: {first}" in says(store, "runs", "retract", second)


def test_a_purge_leaves_no_trace_of_a_message_and_keeps_what_others_need(made, store):
    first, second = made.run_ids
    opened, others = open_store(store), "FROM history.responses JOIN history.scores USING (answer_id) WHERE "
    before = query(store, others + "scores.run_id = ? ORDER BY answer_id", second)
    [verdicts] = store.glob(f"marts/*/verdicts/{first}.parquet")
    [part, *_] = files_holding(PRIVATE, store / "generations")
    [examples, *_] = files_holding(PRIVATE, store / "examples")
    copies = {
        store / "marts/verdicts" / verdicts.name: verdicts,  # as format 1 had them
        store / "marts/0123456789ab/verdicts" / verdicts.name: verdicts,
        folder_in_cache(opened) / "marts/0123456789ab/verdicts" / verdicts.name: verdicts,
        part.with_stem(f"{part.stem} (1)"): part,
        examples.with_stem(f"{examples.stem} (1)"): examples,
    }
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, copy)
    pending = paths.part(f"generations/{part.parent.name}", f"{first}-000-{'0' * 12}")
    private = [row for row in pq.ParquetFile(part).read().to_pylist() if PRIVATE in str(row)]
    PendingReplies(opened).put(
        pending, schemas.GENERATIONS.empty_table().from_pylist(private, schemas.GENERATIONS)
    )
    holding = {file.relative_to(store).parts[0] for file in files_holding(PRIVATE, store)}
    assert holding >= {"answers", "examples", "generations", "judgements", "marts", "reports", "scores"}

    assert "Add --yes" in says(store, "runs", "retract", first, "--purge", status=2)
    assert len(query(store, "SELECT DISTINCT run_id FROM runs")) == 2
    printed = says(store, "runs", "retract", first, "--purge", "--yes")

    assert files_holding(PRIVATE, store, folder_in_cache(opened), cache_folder() / "outbox") == []
    assert [image.read_bytes() for image in store.glob("images/*")] == [
        (made.folder / "blue.png").read_bytes()
    ]
    assert f"on which their scores rest. {second}" in printed and "asked some of the same messages" in printed
    assert run_ids_in(store) == []
    assert "no damage" in says(store, "store", "check")
    assert "purged" in says(store, "runs", "list")
    # The calls that came before an answer were kept too.
    assert "stays so" in says(store, "runs", "restore", first)
    assert before and query(store, others + "scores.run_id = ? ORDER BY answer_id", second) == before
    assert requests_bought(made, shutil.copytree(store, store.with_name("copy"))) == 0

    says(store, "runs", "retract", second, "--purge", "--yes")
    left = {file.relative_to(store).parts[0] for file in store.rglob("*") if file.is_file()}
    assert left == {"format.json", "warehouse"}


@pytest.mark.parametrize(("typed", "status"), [("n\n", 2), ("y\n", 0)])
def test_a_purge_asks_first(tmp_path, monkeypatch, typed, status):
    run_id = write_run(open_store(tmp_path, create=True), Result(hierarchy()))
    monkeypatch.setattr("sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(typed))
    assert "Delete them for good?" in says(tmp_path, "runs", "retract", run_id, "--purge", status=status)
    assert (tmp_path / paths.run(run_id)).exists() == bool(status)


def test_a_tag_pins_a_baseline(tmp_path):
    store = open_store(tmp_path, create=True)
    old, new, _ = (write_run(store, Result(hierarchy(), run={"tags": {"a": "1"}})) for _ in range(3))

    def baseline():
        return json.loads(says(tmp_path, "compare", "m@release=2", "m", "--format=json"))["suites"][0][
            "baseline"
        ]

    assert "--baseline m@release=2" in says(tmp_path, "runs", "tag", new, "release=2")
    assert f"The run {new} has the tag release=2 too" in says(tmp_path, "runs", "tag", old, "release=2")
    assert baseline()["run_id"] == new
    says(tmp_path, "runs", "tag", old, "release=2", "--move", "--remove=a")
    assert (baseline()["run_id"], baseline()["tags"]) == (old, {"release": "2"})
    assert "has no tags" in says(tmp_path, "runs", "tag", new, "--remove=a")
    assert query(tmp_path, "SELECT tags FROM runs WHERE run_id = ?", new) == [({},)]
    for mistake, message in [
        ([old, "release"], "should look like step=500"),
        ([old], "Give a tag"),
        ([old, "--remove=relase"], "Did you mean 'release'"),
        (["2026", "a=1"], "part of 3 runs' ids"),
        ([f"{old}-000", "a=1"], f"only a part of the run {old}"),
        (["../x", "a=1"], "has no run"),
    ]:
        assert message in says(tmp_path, "runs", "tag", *mistake, status=2)


def test_a_users_own_current_duckdb_is_left_alone(tmp_path):
    run_id = write_run(open_store(tmp_path, create=True), Result(hierarchy()))
    (tmp_path / "warehouse").mkdir()
    (tmp_path / "warehouse/current.duckdb").write_text("mine")
    assert query(tmp_path, "SELECT run_id FROM runs") == [(run_id,)]
    assert "For BI tools" not in says(tmp_path, "store", "info")
    says(tmp_path, "runs", "retract", run_id, "--purge", "--yes")
    assert (tmp_path / "warehouse/current.duckdb").read_text() == "mine"


def flip_a_byte(file):
    """Within a column's data, so that the file still opens."""
    content = bytearray(file.read_bytes())
    column = pq.ParquetFile(file).metadata.row_group(0).column(0)
    content[column.data_page_offset - 2] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize(
    ("pattern", "harm", "found", "advice"),
    [
        ("scores/*/*", flip_a_byte, "is damaged", "heedbench score"),
        ("answers/*/*", Path.unlink, "is missing", "run the same command again"),
        ("judgements/*/*", Path.unlink, "is missing", "cannot score their result again"),
        ("images/*", lambda file: file.write_bytes(b"x"), "is damaged", "run their suite again"),
        ("images/*", Path.unlink, "is missing", "run their suite again"),
        ("runs/*", lambda file: file.write_bytes(file.read_bytes()[:99]), "is damaged", "in no table"),
        ("generations/*/*", Path.unlink, "are not in generations/", "may buy them again"),
    ],
)
def test_check_finds_damage(store, pattern, harm, found, advice):
    harm(min(store.glob(pattern)))
    printed = says(store, "store", "check", status=1)
    assert found in printed and advice in printed


def test_the_first_format_is_sound_and_can_be_purged(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/format-1.zip", tmp_path)
    store = tmp_path / "store"
    assert "strays" not in says(store, "store", "check")
    says(store, "runs", "retract", *(file.stem for file in store.glob("runs/*")), "--purge", "--yes")
    assert not [file for name in ("marts", "examples", "images") for file in store.glob(f"{name}/**/*.*")]


def test_check_and_purge_on_s3(made, store, tmp_path, monkeypatch):
    first, second = made.run_ids
    with s3_server(tmp_path / "s3") as s3:
        for name, value in s3.env.items():
            monkeypatch.setenv(name, value)
        remote = open_store("s3://evals/store", create=True)
        for file in [*store.rglob("*.parquet"), *store.glob("images/*")]:
            remote.write_bytes(file.relative_to(store).as_posix(), file.read_bytes())
        remote.write_bytes("scores/notes.txt", b"")
        assert "scores/notes.txt These are strays" in says(remote.url, "store", "check")
        says(remote.url, "runs", "retract", first, "--purge", "--yes")
        remote.fs.get(remote.root, str(tmp_path / "copy"), recursive=True)
        assert list(tmp_path.glob(f"copy/answers/{second}*/*"))
        assert files_holding(PRIVATE, tmp_path / "copy", folder_in_cache(remote)) == []
        remote.write_bytes(paths.cells(second), b"PAR1")
        assert f"{paths.cells(second)} is damaged" in says(remote.url, "store", "check", status=1)


def test_there_is_advice_for_damage_in_each_folder():
    assert set(FOLDERS) == set(ADVICE)
