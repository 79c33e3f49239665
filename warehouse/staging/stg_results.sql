-- One row for each result_id: the columns that every table starts with.
SELECT run_id, result_id, model, suite, snapshot, limited
FROM stored_runs
