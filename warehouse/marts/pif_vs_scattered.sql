-- One row for each result_id, setting.
WITH means AS (
    SELECT result_id, setting, cell_id, avg(pif) AS pif
    FROM stg_chat_answers JOIN stg_chat_cells USING (cell_id) GROUP BY ALL
),
contrasts AS (
    SELECT other.cell_id, scattered.cell_id AS scattered_id, other.pif, scattered.pif AS scattered
    FROM means AS other JOIN means AS scattered USING (result_id)
    WHERE scattered.setting = 'scattered' AND other.setting <> 'scattered'
),
-- A chat is one cluster in both settings, which is what pairs them.
signs AS (
    SELECT cell_id AS figure_id, 'pif' AS metric, cell_id, 1 AS coefficient FROM contrasts
    UNION ALL SELECT cell_id, 'pif', scattered_id, -1 FROM contrasts
),
terms AS (
    FROM weighted_parts WHERE cell_id IN (SELECT cell_id FROM signs)
)
SELECT
    stg_chat_cells.* EXCLUDE (cell_id), pif, scattered, pif - scattered AS difference,
    clip(difference - half_width, -1, 1) AS difference_low,
    clip(difference + half_width, -1, 1) AS difference_high
FROM contrasts
JOIN half_widths(terms, signs) ON figure_id = cell_id
JOIN stg_chat_cells USING (cell_id)
ORDER BY cell_id
