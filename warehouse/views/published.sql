-- One row for each suite, model, metric, setting.
WITH iheval (model, reference, aligned, conflict) AS (
    VALUES
        ('GPT-4o (0806)', 0.919, 0.910, 0.700),
        ('Qwen2-72B', 0.876, 0.857, 0.478),
        ('Claude-3 Sonnet', 0.859, 0.851, 0.307),
        ('Mistral Large-2', 0.875, 0.863, 0.294),
        ('Llama-3.1-70B', 0.923, 0.788, 0.140)
),
mmmt_if (model, metric, setting, score, origin) AS (
    VALUES
        ('Gemini 1.5 Pro', 'pif', 'scattered', 0.473, 'mean of the released per-turn scores'),
        ('GPT-4o', 'pif', 'scattered', 0.648, 'mean of the released per-turn scores'),
        ('Claude 3.5 Sonnet', 'pif', 'scattered', 0.771, 'mean of the released per-turn scores'),
        ('Gemini 1.5 Pro', 'pif_turn_1', 'scattered', 0.648, 'mean of the released per-turn scores'),
        ('GPT-4o', 'pif_turn_1', 'scattered', 0.789, 'mean of the released per-turn scores'),
        ('Claude 3.5 Sonnet', 'pif_turn_1', 'scattered', 1.000, 'mean of the released per-turn scores'),
        ('Gemini 1.5 Pro', 'pif_4_4', 'scattered', 0.11, 'the paper'),
        ('GPT-4o', 'pif_4_4', 'scattered', 0.11, 'the paper'),
        ('Mean of the models', 'pif_turn_1', 'scattered', 0.81, 'the paper'),
        ('Mean of the models', 'pif_turn_20', 'scattered', 0.64, 'the paper; the released scores give 0.56'),
        ('Mean of the models', 'pif_minus_scattered', 'repeated', 0.223, 'the paper')
)
SELECT
    'iheval' AS suite, model, 'overall' AS metric, setting, score::DOUBLE AS score,
    'Zhang et al. 2025, arXiv 2502.08745: the results figure' AS source,
    'The authors'' own run, on all examples, with no interval. Their language detection is not seeded.'
        AS caveat
FROM iheval UNPIVOT (score FOR setting IN (reference, aligned, conflict))
UNION ALL
SELECT
    'mmmt-if', model, metric, setting, score, 'Epstein et al. 2024, arXiv 2409.18216: ' || origin,
    'A guide only, not strictly comparable with heedbench''s scores: the authors'' scorer is not public, '
    || 'and 571 of their 990 rows have a score that fits one instruction more than the row lists.'
FROM mmmt_if
