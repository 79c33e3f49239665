-- One row for each result_id, task, setting, variant, expectation.
SELECT stg_results.*, task, setting, variant, expectation, success, message
FROM stored_validations
JOIN stg_results USING (result_id)
