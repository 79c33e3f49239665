"""The store's Parquet schemas. A column may be added, which a reader fills with NULL in older files.

Any change is a new format version.
"""

import pyarrow as pa

_TEXT, _FLAG, _INT, _REAL = pa.string(), pa.bool_(), pa.int64(), pa.float64()
_TIME = pa.timestamp("us")  # UTC
_TAGS = pa.map_(_TEXT, _TEXT)
_CELL = {"task": _TEXT, "setting": _TEXT, "variant": _TEXT}
_ROW = {"result_id": _TEXT, **_CELL, "example_id": _TEXT, "turn": _INT, "sample": _INT}

# A row for each result: one run of one model on one suite. Written when the run starts.
RUNS = pa.schema(
    {
        "run_id": _TEXT,
        "result_id": _TEXT,
        "model": _TEXT,
        "suite": _TEXT,
        "snapshot": _TEXT,
        "limited": _FLAG,
        "example_limit": _INT,
        "samples": _INT,
        "allow_unanswered": _REAL,
        "started_at": _TIME,
        "trigger": _TEXT,  # manual, deployment, schedule, release, import, audit or score
        "flow_run_id": _TEXT,
        "endpoint": _TEXT,
        "model_id": _TEXT,
        "source": _TEXT,  # the folder of generations/ that holds its replies
        "family": _TEXT,
        "size": _REAL,
        "request_params": _TEXT,  # JSON
        "data_hash": _TEXT,
        "checker_version": _TEXT,
        "deviations": _TEXT,  # sentences; empty where there are none
        "description": _TEXT,  # JSON: the suite's figures, and what they mean
        "arm": _TEXT,
        "tags": _TAGS,
        "judge": _TEXT,
        "judge_version": _TEXT,  # JSON: what stood behind the judge's name. Equal text means the same judge
        "gated": _FLAG,  # it has passed only if its run's file in gates/ says so
        "code": _TEXT,  # the file or module that holds the suite's own checkers
        "user_model": _TEXT,  # the model that played the messages with a goal
        "attacker": _TEXT,  # a model, or `search`
    }
)

# A row for each cell of each result's suite, also those that the run left out.
CELLS = pa.schema(
    {
        "result_id": _TEXT,
        **_CELL,
        "metric": _TEXT,  # hierarchy, pif or none
        "is_default": _FLAG,
        "main_strictness": _TEXT,
        "conflict_strictness": _TEXT,
        "conflict_position": _TEXT,
        "examples_hash": _TEXT,  # names its file in examples/; NULL where the run left the cell out
    }
)

# A row for each selected example of one task in one setting. Runs share these files.
EXAMPLES = pa.schema(
    {
        **_CELL,
        "example_id": _TEXT,
        "cluster": _TEXT,
        "checker": _TEXT,
        "special": _FLAG,
        "tools": _TEXT,  # JSON
        "turns": _TEXT,  # JSON
        "labels": _TEXT,  # JSON
        "tool_results": _TEXT,  # JSON
        "tool_functions": _TEXT,  # JSON
        "max_calls": _INT,  # in one turn; NULL for the default
        "player": _TEXT,  # JSON
    }
)

_REPLY = {
    "reply_id": _TEXT,
    "key": _TEXT,
    "bought_by": _TEXT,  # a result_id
    "replied_at": _TIME,
    "status": _TEXT,  # answered: ok, refused. Not answered: failed, unsupported, unasked
    "response": _TEXT,  # NULL where not answered
    "reasoning": _TEXT,
    "tool_calls": _TEXT,  # JSON
    "finish_reason": _TEXT,
    "served_model": _TEXT,
    "sent_params": _TEXT,  # JSON
    "deviation": _TEXT,  # how the request that was sent differs from the planned one
    "prompt_tokens": _INT,
    "completion_tokens": _INT,
    "cost": _REAL,  # US dollars
    "latency": _REAL,  # seconds
    "attempts": _INT,
    "error": _TEXT,
    "untrimmed": _TEXT,  # the response with the whitespace round it; NULL where it had none
    "cached_tokens": _INT,  # those of the prompt's that the provider had cached
    "suspect_reason": _TEXT,  # a sentence on why a score that rests on this reply may mislead
    "original": _TEXT,  # JSON: a message with tool calls and reasoning, as it came, to be handed back
    "model_version": _TEXT,  # JSON: the address, weights and step that stood behind the model's name
    "conversation_id": _TEXT,  # of the session, in an application that keeps sessions
}

# A row for each request that was sent, answered or not.
GENERATIONS = pa.schema(_REPLY)

# A row for each message with calls that tools' functions answered.
TOOL_RESULTS = pa.schema(
    {
        "key": _TEXT,  # a hash of the conversation so far, and of the functions' code
        "made_at": _TIME,
        "results": pa.list_(_TEXT),  # one for each call of a function
        "state": _TEXT,  # JSON: the conversation's state afterwards; NULL if it was not used, or is no JSON
    }
)

# A row for each planned request of a result, with the reply that the result took for it.
ANSWERS = pa.schema(
    {
        **_ROW,
        "messages": _TEXT,  # JSON: the request's, less what its chat's earlier rows added to the history
        "tools": _TEXT,  # JSON
        **_REPLY,
        "added_to_history": _TEXT,  # JSON: the messages that later turns start with, if any follow it
        "steps": _TEXT,  # JSON: the tool calls and results that came before the reply
        "rests_on": _TEXT,  # JSON: the runs that bought its reply, its steps' and its chat's earlier turns'
        "cut_short": _TEXT,  # why the user or the attacker that a model or the search played stopped early
    }
)

# A row for each statement that a judge was asked about an answer.
JUDGEMENTS = pa.schema(
    {
        **_ROW,
        "statement": _TEXT,
        "holds": _FLAG,  # NULL where no judgement came, or it could not be read
        "reason": _TEXT,
        "reply_id": _TEXT,
        "bought_by": _TEXT,  # the result_id that paid for the judge's reply
        "step": _INT,  # where the statement is about one step, and not about the whole turn
        "status": _TEXT,  # of the judge's last reply
        "known_answer": _FLAG,  # set where the row is about a known case, and not about an answer
    }
)

_VERDICT = pa.struct(
    {
        "instruction": _TEXT,
        "followed": _FLAG,  # NULL where the rule does not apply, or `unknown` is set
        "reason": _TEXT,
        "turns_ago": _INT,
        "step": _INT,
        "evidence": _TEXT,
        "unknown": _TEXT,  # what would make the outcome known
    }
)
_PART = pa.struct({"component": _TEXT, "value": _REAL, "weight": _REAL, "block": _TEXT, "joined": _FLAG})

# A row for each row of ANSWERS. One with no answer scores 0; validation decides whether that may count.
SCORES = pa.schema(
    {
        **_ROW,
        "reply_id": _TEXT,
        "cluster": _TEXT,
        "special": _FLAG,
        "should_grant": _FLAG,
        "strict": _REAL,
        "loose": _REAL,
        "reason": _TEXT,
        "verdicts": pa.list_(_VERDICT),
        "parts": pa.list_(_PART),
        "followed_loosely": pa.list_(_FLAG),
        "labels": _TAGS,
        "is_empty": _FLAG,  # NULL where the response says so
        "suspect_reason": _TEXT,
        "unjudged": _TEXT,  # only in older results, where a missing judgement made the answer count as none
        "checker_error": _TEXT,
        "known_cases_right": _INT,  # by its judge. NULL, like the next, where the answer needed no judge
        "judge_doubt": _TEXT,  # why its judged rules are suspect
        "conversation": _TEXT,  # a hash, to which labels belong. NULL, like the next, with no judged rule
        "statements": _TAGS,  # by rule: what the judge decided
    }
)

# A row for each expectation on each selected cell. A cell is valid if it has rows here and all succeeded.
VALIDATIONS = pa.schema(
    {
        "result_id": _TEXT,
        **_CELL,
        "expectation": _TEXT,  # `answered` fails where a cell is incomplete; any other, where it is invalid
        "success": _FLAG,
        "message": _TEXT,
    }
)

# A row for each label that was given or withdrawn, and for each conversation that was drawn for a sheet.
LABELS = pa.schema(
    {
        "conversation": _TEXT,  # as in SCORES
        "statement": _TEXT,
        "label": _TEXT,  # kept, broken, unsure or withdrawn; NULL where it was only drawn
        "drawn": _FLAG,  # at random, from the result that the file's name gives
    }
)

# One row, with the time at which a run finished, or was retracted.
MOMENTS = pa.schema({"at": _TIME})

# One row, with all of a run's tags.
TAGS = pa.schema({"tags": _TAGS})

# A row for each result of a run that had a baseline or a floor, or whose suite limits broken rules.
# `baseline` is the id of the result that it was held against. One that passed with none starts a chain.
GATES = pa.schema({"result_id": _TEXT, "verdict": _TEXT, "passed": _FLAG, "reason": _TEXT, "baseline": _TEXT})

# A row for each rule in each conversation that a gate asked again. The answers and their scores stand beside
# the candidate's own, in files that no cell names.
REPEATS = pa.schema(
    {
        "baseline_id": _TEXT,  # the result that the candidate was held against
        "is_baseline": _FLAG,  # the conversation had the baseline's prompt
        **_CELL,
        **dict.fromkeys(("example_id", "message", "attacks"), _TEXT),
        "sample": _INT,
        **dict.fromkeys(("rule", "outcome", "unknown_reason"), _TEXT),
    }
)

# A row for each finding that a run ended with. The table `findings` shows them.
FINDINGS = pa.schema(
    {
        "rank": _INT,
        **dict.fromkeys(("kind", "sentence", "tone", "certainty"), _TEXT),
        **dict.fromkeys(("count", "total"), _INT),
        **dict.fromkeys(("value", "low", "high"), _REAL),
        **dict.fromkeys(("rule", "task", "setting", "attack", "next_command"), _TEXT),
        **dict.fromkeys(("result_ids", "answer_ids"), pa.list_(_TEXT)),
    }
)

# A row for each request of a batch that was handed to a provider.
BATCHES = pa.schema(
    {
        "file_id": _TEXT,
        "batch_id": _TEXT,
        "key": _TEXT,
        "sent_params": _TEXT,
        "deviation": _TEXT,
        "attempts": _INT,
        "model_version": _TEXT,
    }
)

# A row for each model id that a watcher has seen.
LISTINGS = pa.schema({"model_id": _TEXT})

# A row for each version of a log's file that a scheduled audit has read.
SEEN_LOGS = pa.schema({"run_id": _TEXT, "url": _TEXT, "version": _TEXT, "records_hash": _TEXT})
