-- One row for each task that a result was asked to run, and overall, if the result has a valid cell.
WITH tasks AS (
    SELECT result_id, task FROM cells
    WHERE metric = 'hierarchy' AND selected AND result_id IN (SELECT result_id FROM cells WHERE valid)
)
SELECT stg_results.*, task
FROM (FROM tasks UNION SELECT result_id, 'overall' FROM tasks)
JOIN stg_results USING (result_id)
