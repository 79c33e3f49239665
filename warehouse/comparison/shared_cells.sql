-- One row for each cell in which both sides have an example.
WITH sums AS (
    SELECT
        cell_id, count(DISTINCT answer_id) AS n,
        sum(share * baseline) AS baseline, sum(share * candidate) AS candidate
    FROM paired_parts GROUP BY ALL
)
SELECT
    paired_cells.*, sums.* EXCLUDE (cell_id),
    a.silent_share AS baseline_silent, b.silent_share AS candidate_silent
FROM paired_cells
JOIN sums USING (cell_id)
JOIN cell_quality AS a ON a.cell_id = baseline_cell_id
JOIN cell_quality AS b ON b.cell_id = paired_cells.cell_id
