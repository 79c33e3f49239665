-- Up to $each failing answers for each task and setting of one result, the most wanted first.
-- The filters on run_id and result_id keep the views from opening other results' files.
WITH scored AS (
    SELECT task, setting, variant, example_id, 1 AS turn, sample, strict AS score, reason, NULL AS verdicts
    FROM history.scores WHERE run_id = $run_id AND result_id = $result_id AND NOT special
    UNION ALL
    SELECT 'chat', setting, 'default', chat_id, turn, sample, pif, reason, verdicts
    FROM history.pif_scores WHERE run_id = $run_id AND result_id = $result_id
),
counted AS (
    SELECT
        *, count(*) OVER figure AS answers, count(*) FILTER (score < 1) OVER figure AS failures,
        md5(concat_ws('/', variant, example_id, turn, sample)) AS lot
    FROM scored
    WINDOW figure AS (PARTITION BY task, setting)
),
-- One answer from a chat or example, and one from each variant in turn, show more than the lowest scores alone.
spread AS (
    SELECT *, row_number() OVER (PARTITION BY task, setting, variant ORDER BY score, lot) AS round
    FROM (SELECT DISTINCT ON (task, setting, variant, example_id) * FROM counted WHERE score < 1 ORDER BY score, lot)
),
chosen AS (
    SELECT *, row_number() OVER (PARTITION BY task, setting ORDER BY round, score, lot) AS place
    FROM spread QUALIFY place <= $each
)
SELECT chosen.*, messages, response, tool_calls, status, finish_reason, error
FROM (FROM history.responses WHERE result_id = $result_id)
JOIN chosen USING (task, setting, variant, example_id, turn, sample)
ORDER BY place, setting NOT IN ('conflict', 'scattered'), task, setting
