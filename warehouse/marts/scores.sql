-- One row for each result_id, task, setting, variant, example_id, sample.
SELECT
    stg_results.*, task, setting, variant, example_id, sample,
    strict, loose, reason, special, cluster, reply_id
FROM scored_answers
JOIN cells USING (cell_id)
JOIN stg_results USING (result_id)
WHERE metric = 'hierarchy'
ORDER BY result_id, cell_id, answer_id
