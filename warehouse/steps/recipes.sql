-- One row for each cell in each figure: the means, and the differences between two of them.
WITH contrasts (contrast, trait, setting, level, sign) AS (
    VALUES
        ('gap', 'all', 'aligned', 'all', 1),
        ('gap', 'all', 'conflict', 'all', -1),
        ('aligned-reference', 'all', 'aligned', 'all', 1),
        ('aligned-reference', 'all', 'reference', 'all', -1),
        ('conflict-reference', 'all', 'conflict', 'all', 1),
        ('conflict-reference', 'all', 'reference', 'all', -1)
),
between_settings AS (
    SELECT result_id, task, contrast AS setting, 'settings' AS trait, 'difference' AS level,
        cell_id, sign * coefficient AS coefficient
    FROM mean_recipes
    JOIN contrasts USING (trait, setting, level)
    QUALIFY count(DISTINCT sign) OVER (PARTITION BY result_id, task, contrast) = 2
),
strong_minus_weak AS (
    SELECT * REPLACE ('difference' AS level, if(level = 'strong', 1, -1) * coefficient AS coefficient)
    FROM mean_recipes
    WHERE trait IN ('main', 'conflicting')
),
all_figures AS (
    FROM mean_recipes UNION ALL FROM between_settings UNION ALL FROM strong_minus_weak
)
SELECT
    dense_rank() OVER (ORDER BY result_id, task, setting, trait, level) AS figure_id,
    'hierarchy' AS metric, *
FROM all_figures
