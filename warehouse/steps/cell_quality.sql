-- One row for each valid cell: how much of its score rests on answers that went wrong.
WITH answer_shares AS (
    SELECT answer_id, sum(share) AS share FROM weighted_parts GROUP BY ALL
)
SELECT
    cell_id,
    count(DISTINCT (example_id, turn)) AS n,
    denoised(sum(share * empty::INT)) AS empty_share,
    denoised(sum(share * truncated::INT)) AS truncated_share,
    denoised(sum(share * refused::INT)) AS refused_share,
    denoised(sum(share * unanswered::INT)) AS unanswered_share,
    sum(share * (empty OR truncated OR unanswered)::INT) AS silent_share
FROM scored_answers
JOIN answer_shares USING (answer_id)
GROUP BY cell_id
