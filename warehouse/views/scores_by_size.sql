-- One row for each result_id, task.
SELECT
    scores.run_id, result_id, scores.model, scores.suite, scores.snapshot, scores.limited, family, size, task,
    reference, reference_low, reference_high, aligned, aligned_low, aligned_high,
    conflict, conflict_low, conflict_high, gap, gap_low, gap_high, suspect
FROM history.aligned_vs_conflict AS scores
JOIN history.runs USING (result_id)
WHERE family IS NOT NULL AND size IS NOT NULL
ORDER BY scores.suite, family, size, task = 'overall', task
