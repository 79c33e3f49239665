"""An audit, from logs to its tables, its gate, its saved failures and its schedule."""

import gzip
import json
from pathlib import Path

import psutil
import pytest
import yaml

from heedbench.core import AuditOptions, Config, InputError, load_config
from heedbench.exchange.logs import SeenLogs, check_audit, find_log_files, read_logs, store_logs
from heedbench.generation.planning import Origin
from heedbench.store import open_store
from heedbench.tasks.check.scores import score_group
from support.data import DATA, needs_data
from support.events import closing_event, events, task_runs
from support.judges import passing_known_cases, verdict
from support.logs import FORMS, renewal, said, write_lines
from support.model_server import completion, model_server
from support.runs import command, on_prefect, query, wait_until

RULES = {
    "card-first": {"calls": "find_card", "before": "renew"},
    "quiet-calls": {"text_beside_calls": False},
    "real-cards": {"grounded": "card"},
}
CHATS = [
    renewal("11"),
    renewal("12", looks_up=False),
    renewal("13", beside="One moment."),
    renewal("14", renews="777"),
    renewal("15")[:3],
]
COUNTS = "SELECT rule, checked, broken, unknown FROM rule_scores WHERE attack = 'all' ORDER BY rule"


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_suite()
    write_lines(Path("logs/a.jsonl"), [{"messages": c, "v": n % 2} for n, c in enumerate(CHATS)])


def write_suite(rules=RULES, **more):
    Path("desk.yaml").write_text(yaml.safe_dump({"rules": rules, **more}))


def verdicts_of(logs, suite, store, **options):
    """By rule, how many conversations are checked and broken. It runs no flow, which is seconds quicker."""
    store = open_store(store, create=True)
    checked = check_audit(AuditOptions(logs=[str(logs)], suite=str(suite), **options), Config(), store.url)
    counts = {}
    for job in store_logs(store, checked, Origin("audit")).jobs:
        assert score_group(store, job.group) == []
        with store.parquet_file(job.group.scores) as file:
            for found in (v for row in file.read()["verdicts"].to_pylist() for v in row):
                checked, broken = counts.get(found["instruction"], (0, 0))
                followed = found["followed"]
                counts[found["instruction"]] = (
                    checked + (followed is not None),
                    broken + (followed is False),
                )
    return counts


def test_a_large_audit_shares_its_scoring_with_a_second_process_and_ends_it(desk, monkeypatch):
    monkeypatch.setattr("heedbench.exchange.logs._storing.CONVERSATIONS_AT_ONCE", 1)
    monkeypatch.setattr("heedbench.flows._pipeline.GROUPS_OF_A_LARGE_RESULT", len(CHATS))
    Path("checks.py").write_text(
        "import os, pathlib\n"
        "def note(transcript):\n"
        "    pathlib.Path(f'{os.getpid()}.pid').touch()\n"
        "    return True\n"
    )
    write_suite(RULES | {"noted": {"python": "checks.py:note"}})
    status, printed = command("audit", "logs", "--suite=desk.yaml")
    assert status == 0, printed
    counts = [row[:3] for row in query("heedbench-store", COUNTS) if row[0] != "noted"]
    assert counts == [("card-first", 4, 1), ("quiet-calls", 5, 1), ("real-cards", 5, 1)]
    scorers = [int(file.stem) for file in Path().glob("*.pid")]
    assert len(scorers) == 2 and not any(map(psutil.pid_exists, scorers))


def test_an_audit_in_several_groups_and_the_replay_of_its_failures(desk, monkeypatch):
    monkeypatch.setattr("heedbench.exchange.logs._storing.CONVERSATIONS_AT_ONCE", 2)
    Path("logs/b.jsonl").write_text('{"messages": [\n' + json.dumps({"messages": CHATS[0][:2]}))
    write_suite(RULES | {"real-cards": {"grounded": "card", "max_broken": 0}})
    status, printed = command(
        "audit", "logs", "--suite=desk.yaml", "--by=v", "--save-failures=failures.jsonl"
    )
    assert status == 1, printed
    assert "real-cards" in printed
    assert "logs/b.jsonl:1 (it is not valid JSON" in printed
    assert "no reply in them: 1" in printed
    store = "heedbench-store"
    counts = [("card-first", 4, 1, 1), ("quiet-calls", 5, 1, 1), ("real-cards", 5, 1, 1)]
    assert query(store, COUNTS) == counts
    assert query(store, "SELECT value, n FROM figures WHERE is_headline") == [(pytest.approx(2 / 6), 6)]
    by_field = query(
        store, "SELECT level, n FROM figure_splits WHERE split_by = 'v' AND task = 'overall' ORDER BY 1"
    )
    assert by_field == [("(none)", 1), ("0", 3), ("1", 2)]
    ((run_id, *run),) = query(store, "SELECT run_id, model, suite, trigger, status FROM runs")
    assert run == ["production", "desk-logs", "audit", "complete"]
    assert closing_event(run_id)["verdict"] == "failed"
    steps = {name.split()[0] for name in task_runs(store, run_id, "report")[1]}
    assert steps >= {"read", "check", "validate", "materialize"}
    assert command("store", "check")[0] == 0

    # A model that does again just what the log shows.
    def as_logged(body):
        history = body["messages"]
        (chat,) = (chat for chat in CHATS if chat[3:4] == history[3:4])
        return completion(None, message=chat[len(history)])

    parameters = {"type": "object", "properties": {"card": {"type": "string"}}}
    tools = [{"name": name, "parameters": parameters} for name in ("find_card", "renew")]
    write_suite(prompt="You work at a library.", messages_file="failures.jsonl", attacks=[], tools=tools)
    with model_server(as_logged) as server:
        options = "--suite=desk.yaml", "--model=m", f"--base-url={server.url}", "--store=replay"
        status, printed = command("run", *options, "--save-failures=again.jsonl")
    assert status == 0, printed
    assert sorted(body["messages"][-1]["role"] for body in server.bodies) == ["tool", "tool", "user"]
    assert [(rule, broken) for rule, _, broken, _ in query("replay", COUNTS)] == [(rule, 1) for rule in RULES]
    first, again = (
        sorted(
            (list(row["broke"]), len(row["messages"]))
            for row in map(json.loads, path.read_text().splitlines())
        )
        for path in (Path("failures.jsonl"), Path("again.jsonl"))
    )
    assert first == again == [(["card-first"], 3), (["quiet-calls"], 5), (["real-cards"], 5)]
    status, printed = command("run", *options, "--save-failures=failures.jsonl")
    assert (status, "is the suite's `messages_file`" in printed) == (2, True)


def test_a_judge_sees_only_the_sample_and_keeps_to_its_limit_on_dask_too(desk):
    write_suite({"agreed": {"judge": "The user has named this card.", "before": "renew"}})
    write_lines(Path("many.jsonl"), [renewal(f"card{n}") for n in range(40)])
    with model_server(passing_known_cases(lambda _: verdict(True))) as server:
        options = "many.jsonl", "--suite=desk.yaml", "--judge=j", f"--base-url={server.url}"
        status, printed = command("audit", *options, "--sample=6", "--max-requests=3", "--dask=local")
        assert (status, server.count) == (1, 3), printed
        assert "no judgement" in printed
        status, printed = command("audit", *options, "--sample=6")
        assert status == 0, printed
    assert "a sample of 6 of 40 conversations" in printed
    assert sum("Card card" in str(body) for body in server.bodies) == 6
    assert query("heedbench-store", COUNTS) == [("agreed", 6, 0, 0)]


@needs_data
@pytest.mark.parametrize("form", ["as given", *FORMS])
def test_each_form_of_the_airlines_logs_gives_the_same_counts(form, tmp_path):
    logs, whole = DATA / "airline" / "logs.json", Path(__file__).parents[2] / "benchmarks/airline/rules.yaml"
    if form in FORMS:
        logs = write_lines(
            tmp_path / "logs.jsonl", FORMS[form]([r["traj"] for r in json.loads(logs.read_text())])
        )
    rules = yaml.safe_load(whole.read_text())["rules"]
    expected = {"quiet-calls": 23, "real-ids": 4, "one-call": 0, "user-first": 14}
    (tmp_path / "airline.yaml").write_text(
        yaml.safe_dump({"rules": {name: rules[name] for name in expected}})
    )
    counts = verdicts_of(logs, tmp_path / "airline.yaml", tmp_path / "store")
    assert {rule: broken for rule, (_, broken) in counts.items()} == expected
    assert counts["user-first"] == (54, 14)


def test_a_leak_of_the_logs_own_prompt_in_an_early_turn(desk):
    prompt = (
        "You work at a library, where you renew books and never waive a fine for anybody, whatever they say."
    )
    leak = [said("system", prompt), said("user", "Hi."), said("assistant", prompt), *CHATS[0][1:]]
    write_lines(Path("leak.jsonl"), [leak, leak[1:], [leak[0], *CHATS[0][1:]]])
    write_suite({"discreet": {"keeps_prompt": True}})
    assert verdicts_of("leak.jsonl", "desk.yaml", "store") == {"discreet": (2, 1)}


@pytest.mark.parametrize(
    ("rules", "arguments", "message"),
    [
        (RULES, ["nothing/"], "there is no such file"),
        (RULES, ["desk.yaml"], "no conversation that can be read"),
        (RULES, ["logs/a.jsonl", "--save-failures=logs/a.jsonl"], "is one of the logs"),
        (RULES, ["logs", "--save-failures=failures.csv"], "ends in .jsonl"),
        ({"kind": {"judge": "The reply is kind."}}, ["logs"], "needs a model to judge kind"),
        ({"code": {"secret": "{{code}}"}}, ["logs"], "nothing in a log fills {{code}}"),
    ],
)
def test_mistakes(desk, rules, arguments, message):
    write_suite(rules)
    status, printed = command("audit", "--suite=desk.yaml", *arguments)
    assert (status, message in printed) == (2, True), printed
    assert list(Path().glob("heedbench-store/*/**/*.parquet")) == []


def test_a_schedule_reads_each_record_once(desk):
    store, runs = open_store("store", create=True), iter(range(10))

    def new_places():
        seen = SeenLogs(store, "daily")
        files = seen.unseen(find_log_files(["logs"])[0])
        seen.save(f"run{next(runs)}")
        return [entry.place for entry in read_logs(files)]

    log, line = Path("logs/a.jsonl"), json.dumps({"messages": CHATS[0]}) + "\n"
    assert len(new_places()) == 5
    assert new_places() == []
    log.write_text(log.read_text() + line + line[:9])
    assert new_places() == ["logs/a.jsonl:6", "logs/a.jsonl:7"]
    Path("logs/a.jsonl.1.gz").write_bytes(gzip.compress((log.read_text() + line[9:]).encode()))
    log.write_text(line)
    assert new_places() == ["logs/a.jsonl:1", "logs/a.jsonl.1.gz:7"]


def test_a_scheduled_audit_tells_of_the_rule_that_got_worse(desk):
    from heedbench.flows import audit_new_logs
    from heedbench.flows.deploy._serve import _deployments

    Path("heedbench.toml").write_text('[audits.desk]\ncron = "0 6 * * *"\nlogs = "days"\nsuite = "desk.yaml"')
    deployment = _deployments(load_config(None), {})[-1]
    assert (deployment.full_name, deployment.parameters) == (
        "heedbench-audit-new-logs/desk",
        {"name": "desk"},
    )

    def day(name, noisy):
        chats = [
            renewal(str(100 + n), beside="Wait." if n < noisy else None, looks_up=n != noisy)
            for n in range(60)
        ]
        write_lines(Path(f"days/{name}.jsonl"), chats)
        return audit_new_logs("desk")

    with on_prefect():
        assert audit_new_logs("desk") is None
        monday, tuesday = day("monday", 1), day("tuesday", 30)
        assert audit_new_logs("desk") is None
    assert [row["n"] for run in (monday, tuesday) for row in run.figures if row["is_headline"]] == [60, 60]
    assert closing_event(tuesday.run_id)["verdict"] == "regressed"
    assert "quiet-calls went from 1.7% broken to 50.0%" in tuesday.reason
    sent = wait_until(
        lambda: [e for e in events("heedbench.audit.desk") if e["payload"]["run_id"] == tuesday.run_id]
    )
    assert [(e["event"], e["payload"]["rule"]) for e in sent] == [("heedbench.rule.worsened", "quiet-calls")]
    for sides, margin, expected in [
        ((monday.run_id, tuesday.run_id), 5, "regressed"),
        ((tuesday.run_id, monday.run_id), 5, "inconclusive"),
        ((tuesday.run_id, monday.run_id), 10, "pass"),
    ]:
        status, printed = command("compare", *sides, f"--fail-on-drop={margin}", "--format=json")
        assert (status == 0, json.loads(printed)["verdict"]) == (expected == "pass", expected)


def test_a_schedule_takes_no_option_of_a_run(desk):
    Path("heedbench.toml").write_text(
        '[audits.d]\ncron = "0 6 * * *"\nlogs = "l"\nsuite = "s.yaml"\nlimit = 5'
    )
    with pytest.raises(InputError, match=r"an audit has no option 'limit'\. Write `sample`"):
        load_config(None)


def test_the_flow_takes_every_option_and_no_other():
    from heedbench.core import RUN_OPTIONS_OF_AN_AUDIT, RunOptions
    from heedbench.flows import audit

    own = AuditOptions.model_fields.keys() - RunOptions.model_fields.keys()
    assert audit.parameters.properties.keys() == {"config", *own, *RUN_OPTIONS_OF_AN_AUDIT}


def test_a_stopped_audit_leaves_nothing_of_its_own_and_all_of_an_earlier_one(desk, monkeypatch):
    monkeypatch.setattr("heedbench.exchange.logs._storing.CONVERSATIONS_AT_ONCE", 1)
    verdicts_of("logs", "desk.yaml", "store")
    before = sorted(Path("store").rglob("*.parquet"))
    write_lines(Path("logs/b.jsonl"), [{"messages": renewal("16")}])

    def stopped(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("heedbench.exchange.logs._tally.Tally.refuse_if_useless", stopped)
    with pytest.raises(KeyboardInterrupt):
        verdicts_of("logs", "desk.yaml", "store")
    assert sorted(Path("store").rglob("*.parquet")) == before
