WITH RECURSIVE c (a) AS (SELECT /*+ BROADCAST(orders) */ shop.orders.id, orders.* FROM `shop`.orders VERSION AS OF 1)
SELECT extract(YEAR FROM d), r'\', x::map<int, int>, a IS DISTINCT FROM b -- note
FROM c, (arch.t JOIN LATERAL (TABLE u) v ON true), VALUES (1), (2) w(x), IDENTIFIER('shop.a'), STREAM(s)
LATERAL VIEW explode(m) e AS k PIVOT (sum(a) FOR b IN (1)) WHERE a IN (SELECT 1 FROM ${db}.t)
UNION ALL FROM delta.`/p` |> JOIN table_changes('t', 1) ORDER BY 1
