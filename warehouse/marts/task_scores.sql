-- One row for each result_id, task, setting.
SELECT
    shown_tasks.*, setting, score, low AS score_low, high AS score_high, n,
    granted / nullif(right_codes, 0) AS granted_share,
    empty_share, truncated_share, refused_share, unanswered_share, suspect IS TRUE AS suspect
FROM shown_tasks
JOIN figures USING (result_id, task)
LEFT JOIN setting_quality USING (result_id, task, setting)
WHERE trait = 'all'
ORDER BY result_id, task = 'overall', task, setting
