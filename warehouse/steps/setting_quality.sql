-- One row for each result_id, task (or overall) and setting with a valid cell.
SELECT
    result_id, task, setting,
    denoised(weighted_avg(empty_share, coefficient)) AS empty_share,
    denoised(weighted_avg(truncated_share, coefficient)) AS truncated_share,
    denoised(weighted_avg(refused_share, coefficient)) AS refused_share,
    denoised(weighted_avg(unanswered_share, coefficient)) AS unanswered_share,
    is_suspect(weighted_avg(silent_share, coefficient)) AS suspect
FROM mean_recipes
JOIN cell_quality USING (cell_id)
WHERE trait = 'all'
GROUP BY ALL
