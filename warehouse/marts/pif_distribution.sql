-- One row for each result_id, setting, pif.
WITH levels AS (
    SELECT cell_id, denoised(pif) AS level, count(*) AS answers FROM stg_chat_answers GROUP BY ALL
),
matches AS (
    SELECT cell_id, level, cluster, (denoised(pif) = level)::INT AS value
    FROM stg_chat_answers JOIN levels USING (cell_id)
)
SELECT
    stg_chat_cells.* EXCLUDE (cell_id), level AS pif, answers,
    mean AS share, low AS share_low, high AS share_high
FROM chat_means(matches)
JOIN levels USING (cell_id, level)
JOIN stg_chat_cells USING (cell_id)
ORDER BY cell_id, level
