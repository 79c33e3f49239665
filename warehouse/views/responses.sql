-- One row for each result_id, task, setting, variant, example_id, turn, sample.
-- The ids come from the files' names, so that a filter on either opens only that run's files.
WITH answers AS (
    SELECT
        * REPLACE (regexp_extract(filename, '([\w-]+)[/\\][^/\\]+$', 1) AS result_id),
        regexp_extract(filename, '([\w-]+)-\d+[/\\][^/\\]+$', 1) AS run_id
    FROM query(internal.answers_files())
)
SELECT
    answers.run_id, answers.result_id, model, suite, snapshot, limited,
    task, setting, variant, example_id, turn, sample,
    response, reasoning, tool_calls, answers.status, finish_reason, error, messages, tools,
    prompt_tokens, completion_tokens, latency, attempts, replied_at,
    answers.served_model, sent_params, deviation, reply_id, bought_by,
    (bought_by <> answers.result_id) IS TRUE AS reused
FROM answers
JOIN history.runs ON runs.result_id = answers.result_id
WHERE runs.status <> 'unfinished'
