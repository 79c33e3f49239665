-- One row for each result_id, task (or overall) and setting in which an answer fell short of full marks.
-- The filter on run_id keeps the views from opening other runs' files.
WITH scored AS (
    SELECT result_id, answer_id, task, setting, variant, example_id, strict AS score
    FROM history.scores WHERE run_id IN $run_ids AND result_id IN $ids AND counted
    UNION ALL
    SELECT result_id, answer_id, 'overall', setting, 'default', chat_id, pif
    FROM history.pif_scores WHERE run_id IN $run_ids AND result_id IN $ids
),
cells AS (
    SELECT
        result_id, task, setting, variant, count(*) AS answers,
        count(*) FILTER (score = 0) AS failed, count(*) FILTER (score > 0 AND score < 1) AS partly_right
    FROM scored GROUP BY ALL
),
counts AS (
    SELECT
        result_id, part AS task, setting, count(*) AS cells, sum(answers)::BIGINT AS answers,
        sum(failed)::BIGINT AS failed, sum(partly_right)::BIGINT AS partly_right
    FROM (SELECT *, unnest(list_distinct([task, 'overall'])) AS part FROM cells)
    GROUP BY ALL
),
-- One answer from a chat or example, and one from each cell in turn, show more than the lowest scores alone.
worst AS (
    SELECT
        result_id, task, setting, variant, hash(example_id, variant) AS lot,
        min(score) AS lowest, min_by(answer_id, (score, answer_id)) AS answer_id
    FROM scored WHERE score < 1
    GROUP BY ALL
),
spread AS (
    SELECT
        *, unnest(list_distinct([task, 'overall'])) AS part,
        row_number() OVER (PARTITION BY result_id, task, setting, variant ORDER BY lowest, lot) AS round
    FROM worst QUALIFY round <= $each
),
chosen AS (
    SELECT result_id, part AS task, setting, list(answer_id ORDER BY lowest > 0, round, lowest, lot, answer_id) AS ids
    FROM spread GROUP BY ALL
)
SELECT counts.*, ids[:$each] AS answer_ids
FROM counts JOIN chosen USING (result_id, task, setting)
ORDER BY task <> 'overall', failed / answers DESC, result_id, task, setting
