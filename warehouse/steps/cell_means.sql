-- One row for each valid cell of a hierarchy suite, rounded at each level as IHEval's scorer does.
WITH components AS (
    SELECT
        cell_id, block, component,
        four_decimals(fsum(value * weight) / sum(weight)) AS score,
        sum(share) AS share
    FROM weighted_parts
    JOIN cells USING (cell_id)
    WHERE metric = 'hierarchy'
    GROUP BY ALL
),
blocks AS (
    SELECT cell_id, block, four_decimals(avg(score ORDER BY component)) AS score, sum(share) AS share
    FROM components
    GROUP BY ALL
)
SELECT cell_id, four_decimals(sum(score * denoised(share) ORDER BY block)) AS score
FROM blocks
GROUP BY ALL
