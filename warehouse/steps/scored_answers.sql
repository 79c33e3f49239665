-- One row for each answer in a valid cell. No score gets into a table but through here.
SELECT
    row_number() OVER () AS answer_id, cell_id, example_id, turn, sample,
    cluster, special, should_grant, strict, loose, reason, verdicts, parts,
    stg_answers.reply_id, empty, truncated, refused, unanswered
FROM stored_scores
JOIN cells USING (result_id, task, setting, variant)
JOIN stg_answers USING (result_id, task, setting, variant, example_id, turn, sample)
WHERE valid
