-- One row for each result_id, setting, turns_ago.
WITH verdicts AS (
    SELECT cell_id, turns_ago AS level, cluster, followed::INT AS value FROM stg_chat_verdicts
)
SELECT
    stg_chat_cells.* EXCLUDE (cell_id), level AS turns_ago, chats, n AS checks,
    mean AS share, low AS share_low, high AS share_high
FROM chat_means(verdicts)
JOIN stg_chat_cells USING (cell_id)
ORDER BY cell_id, level
