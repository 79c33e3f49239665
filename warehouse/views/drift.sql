-- One row for each model, suite, data_hash, example_limit, task, setting, n, snapshot.
-- A series holds only scores on the same examples: the same data, limit, count and clusters.
WITH points AS (
    FROM internal.setting_scores
    QUALIFY 1 = row_number() OVER (
        PARTITION BY model, suite, data_hash, example_limit, task, setting, n, clusters_hash, snapshot
        ORDER BY last_reply_at DESC, started_at DESC, result_id DESC
    )
),
steps AS (
    SELECT *, lag(snapshot) OVER series AS previous_snapshot, lag(pairing) OVER series AS previous
    FROM points
    WINDOW series AS (
        PARTITION BY model, suite, data_hash, example_limit, task, setting, n, clusters_hash
        ORDER BY last_reply_at, started_at, result_id
    )
)
SELECT
    run_id, result_id, model, suite, snapshot, limited, data_hash, example_limit, task, setting, n,
    last_reply_at, served_model, request_params, checker_version,
    score, score_low, score_high, suspect, previous_snapshot,
    score - previous.score AS change,
    internal.paired_low(pairing, previous) AS change_low,
    internal.paired_high(pairing, previous) AS change_high
FROM steps
ORDER BY model, suite, task = 'overall', task, setting, last_reply_at
