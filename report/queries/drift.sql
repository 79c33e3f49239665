-- The last twelve snapshots up to each of these results, where there are two or more on the same examples.
-- A result with no overall score has its tasks in that place.
WITH points AS (
    SELECT
        runs.result_id, drift.snapshot, drift.last_reply_at, drift.served_model, drift.checker_version,
        task, setting, score, score_low, score_high, suspect, previous_snapshot, change, change_low, change_high
    FROM history.drift
    JOIN history.runs USING (model, suite, data_hash)
    WHERE runs.result_id IN $ids AND drift.model IN $models
        AND drift.example_limit IS NOT DISTINCT FROM runs.example_limit
        AND drift.last_reply_at <= runs.last_reply_at
    WINDOW series AS (PARTITION BY runs.result_id, task, setting, n)
    QUALIFY count(*) OVER series > 1 AND row_number() OVER (series ORDER BY drift.last_reply_at DESC) <= 12
)
FROM points
QUALIFY task = 'overall' OR NOT bool_or(task = 'overall') OVER (PARTITION BY result_id)
ORDER BY result_id, task, last_reply_at, setting
