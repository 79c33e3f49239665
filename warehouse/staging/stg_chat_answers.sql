-- One row for each answer in a valid cell of a chat suite.
SELECT
    cell_id, answer_id, cluster, example_id AS chat_id, turn, sample,
    len(verdicts) AS instructions,
    len([verdict FOR verdict IN verdicts IF verdict.followed]) AS followed,
    strict AS pif, reason, verdicts
FROM scored_answers
JOIN cells USING (cell_id)
WHERE metric = 'pif'
