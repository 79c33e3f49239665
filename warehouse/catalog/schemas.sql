-- What the views across runs share. These are kept in the DuckDB file.
CREATE SCHEMA history;
CREATE SCHEMA internal;

-- The runs that this build holds.
CREATE TABLE internal.finished_runs (run_id VARCHAR);
CREATE TABLE internal.unfinished_results (run_id VARCHAR, result_id VARCHAR, source VARCHAR, parts BIGINT);

-- Two results are not paired here, so the distances to their intervals' ends add as independent errors do.
CREATE MACRO internal.unpaired_low(new, new_low, old, old_high) AS
    new - old - sqrt((new - new_low) ** 2 + (old_high - old) ** 2);
CREATE MACRO internal.unpaired_high(new, new_high, old, old_low) AS
    new - old + sqrt((new_high - new) ** 2 + (old - old_low) ** 2);
