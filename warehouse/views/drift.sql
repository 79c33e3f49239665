-- One row for each model, suite, data_hash, example_limit, task, setting, n, snapshot.
-- A series holds only scores on the same examples: the same data, limit and count.
WITH points AS (
    FROM internal.setting_scores
    QUALIFY 1 = row_number() OVER (
        PARTITION BY model, suite, data_hash, example_limit, task, setting, n, snapshot
        ORDER BY last_reply_at DESC, started_at DESC, result_id DESC
    )
)
SELECT
    run_id, result_id, model, suite, snapshot, limited, data_hash, example_limit, task, setting, n,
    last_reply_at, served_model, request_params, checker_version,
    score, score_low, score_high, suspect,
    lag(snapshot) OVER series AS previous_snapshot,
    score - lag(score) OVER series AS change,
    internal.unpaired_low(score, score_low, lag(score) OVER series, lag(score_high) OVER series)
        AS change_low,
    internal.unpaired_high(score, score_high, lag(score) OVER series, lag(score_low) OVER series)
        AS change_high
FROM points
WINDOW series AS (
    PARTITION BY model, suite, data_hash, example_limit, task, setting, n
    ORDER BY last_reply_at, started_at, result_id
)
ORDER BY model, suite, task = 'overall', task, setting, last_reply_at
