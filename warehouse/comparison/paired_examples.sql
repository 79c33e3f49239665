-- One row for each example, or turn, that both sides have, special ones too.
-- The texts are of its worst sample.
WITH examples AS (
    SELECT
        cell_id, example_id, turn, special,
        denoised(avg(strict)) AS strict, denoised(avg(loose)) AS loose,
        list(scored_answers.reply_id) FILTER (answered) AS reply_ids,
        first(reason ORDER BY strict, sample) AS reason,
        first(left(response, 300) ORDER BY strict, sample) AS response
    FROM scored_answers
    JOIN cells USING (cell_id)
    JOIN stg_answers USING (result_id, task, setting, variant, example_id, turn, sample)
    GROUP BY ALL
)
SELECT
    result_id, task, setting, variant, example_id, turn, b.special,
    a.strict AS baseline, b.strict AS candidate, a.loose AS baseline_loose, b.loose AS candidate_loose,
    a.reason AS baseline_reason, b.reason AS candidate_reason,
    a.response AS baseline_response, b.response AS candidate_response,
    b.strict - a.strict + coalesce(b.loose - a.loose, 0) AS change,
    a.strict <> b.strict OR a.loose IS DISTINCT FROM b.loose AS changed,
    -- NULL where a side has no reply. A wider run holds a narrower one's samples.
    list_has_any(a.reply_ids, b.reply_ids) AS same_reply
FROM paired_cells
JOIN examples AS a ON a.cell_id = baseline_cell_id
JOIN examples AS b USING (example_id, turn)
WHERE b.cell_id = paired_cells.cell_id
