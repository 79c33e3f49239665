-- One row for each result_id, task, setting with a score: both kinds of suite in one shape.
CREATE VIEW internal.setting_scores AS
WITH scores AS (
    SELECT result_id, task, setting, score, score_low, score_high, n, suspect FROM history.task_scores
    UNION ALL
    SELECT result_id, 'overall', setting, pif, pif_low, pif_high, turns, suspect FROM history.pif_summary
)
SELECT
    scores.*, runs.* EXCLUDE (result_id), clusters_hash,
    {score: score, rows_score: rows_score, errors: errors, n: effective_n, metric: metric} AS pairing
FROM scores
JOIN internal.cluster_errors USING (result_id, task, setting)
JOIN history.runs USING (result_id)
WHERE score IS NOT NULL;
