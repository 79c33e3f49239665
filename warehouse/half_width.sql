-- The formula of every interval, for both the marts and the views across runs. See docs/statistics.md.
CREATE SCHEMA internal;

-- The last term keeps a small sample in which all answers agree from looking certain.
CREATE MACRO internal.half_width(variance, n, metric) AS
    sqrt(3.84 * variance * n / greatest(n - 1, 1) + (if(metric = 'pif', 1, 3) / n) ** 2);
