-- One row for each result_id, setting, k.
WITH turns AS (
    SELECT cell_id, cluster, chat_id, turn, count(*) AS samples, count(*) FILTER (pif = 1) AS perfect
    FROM stg_chat_answers GROUP BY ALL
),
thresholds AS (
    SELECT cell_id, max(samples) AS samples, unnest(generate_series(1, max(samples))) AS level
    FROM turns GROUP BY cell_id
),
reached AS (
    SELECT cell_id, level, cluster, (perfect >= level)::INT AS value
    FROM turns JOIN thresholds USING (cell_id)
)
SELECT
    stg_chat_cells.* EXCLUDE (cell_id), samples AS n, level AS k,
    mean AS share, low AS share_low, high AS share_high
FROM chat_means(reached)
JOIN thresholds USING (cell_id, level)
JOIN stg_chat_cells USING (cell_id)
ORDER BY cell_id, k
