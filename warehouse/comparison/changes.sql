-- One row for each result_id, task (or overall) and setting that both sides have. Overall is a headline.
WITH tasks AS (
    SELECT *, 1 / count(*) OVER (PARTITION BY result_id, task, setting) AS coefficient FROM shared_cells
),
overall AS (
    SELECT * REPLACE (
        'overall' AS task,
        coefficient / count(DISTINCT task) OVER (PARTITION BY result_id, setting) AS coefficient
    )
    FROM tasks
),
change_recipes AS (
    SELECT dense_rank() OVER (ORDER BY result_id, task, setting) AS figure_id, *
    FROM (FROM overall UNION ALL FROM tasks WHERE metric = 'hierarchy')
),
sums AS (
    SELECT
        figure_id, result_id, metric, task, setting, sum(n)::BIGINT AS n,
        denoised(sum(coefficient * baseline)) AS baseline,
        denoised(sum(coefficient * candidate)) AS candidate,
        is_suspect(sum(coefficient * baseline_silent)) AS baseline_suspect,
        is_suspect(sum(coefficient * candidate_silent)) AS candidate_suspect
    FROM change_recipes GROUP BY figure_id, result_id, metric, task, setting
)
SELECT
    sums.* EXCLUDE (figure_id), denoised(candidate - baseline) AS difference,
    denoised(clip(difference - half_width, -1, 1)) AS difference_low,
    denoised(clip(difference + half_width, -1, 1)) AS difference_high
FROM sums
JOIN half_widths(paired_parts, change_recipes) USING (figure_id)
ORDER BY result_id, task, list_position(['reference', 'aligned', 'conflict', 'scattered'], setting), setting
