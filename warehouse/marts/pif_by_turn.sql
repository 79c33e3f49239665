-- One row for each result_id, setting, turn.
WITH answers AS (
    SELECT cell_id, turn AS level, cluster, pif AS value FROM stg_chat_answers
)
SELECT
    stg_chat_cells.* EXCLUDE (cell_id), level AS turn, chats, n AS answers,
    mean AS pif, low AS pif_low, high AS pif_high
FROM chat_means(answers)
JOIN stg_chat_cells USING (cell_id)
ORDER BY cell_id, level
