// Statistics of one property over the relationships of a batch of nodes or, with a label, over their far ends, as
// parallel lists for the nodes that have a value. Dates count as Unix times. Sums run from the smallest value up, as
// they do for tables, which makes the two the same to the last bit.
UNWIND range(0, size($ids) - 1) AS place
WITH place, $ids[place] AS source
MATCH (n){% if direction == "in" %}<{% endif %}-[r:{{ type }}]-{% if direction == "out" %}>{% endif %}(m{% if label %}:{{ label }}{% endif %})
WHERE id(n) = source
WITH place, {% if label %}m{% else %}r{% endif %}[$property] AS value
WHERE value IS NOT NULL AND NOT coalesce(isNaN(CASE WHEN value IS :: FLOAT THEN value END), false)
WITH place, value, CASE
  WHEN value IS :: INTEGER | FLOAT THEN ['number', toFloat(value) + 0.0]
  WHEN value IS :: STRING THEN ['text', null]
  WHEN value IS :: BOOLEAN THEN ['boolean', toFloat(toInteger(value))]
  WHEN value IS :: DATE THEN ['date', toFloat(datetime({date: value, timezone: 'Z'}).epochSeconds)]
  WHEN value IS :: LOCAL DATETIME | ZONED DATETIME
    THEN ['date', toFloat(datetime({datetime: value, timezone: 'Z', nanosecond: 0}).epochSeconds)]
  ELSE ['other', null]
END AS read
WITH place, read[0] AS kind, CASE WHEN abs(read[1]) < Infinity THEN read[1] END AS number,
     CASE read[0] WHEN 'text' THEN value END AS text
ORDER BY number
WITH place, kind, collect(number) AS numbers, count(text) AS texts, count(DISTINCT text) AS different
WITH *, toFloat(size(numbers)) AS size, reduce(total = 0.0, x IN numbers | total + x) AS total
WITH *, total / size AS mean
RETURN collect(DISTINCT kind) AS kinds, collect(place) AS places, {
  count: collect(size + texts), distinct: collect(different), sum: collect(total), mean: collect(mean),
  min: collect(coalesce(numbers[0], NaN)), max: collect(coalesce(numbers[-1], NaN)),
  spread: collect(sqrt(reduce(squares = 0.0, x IN numbers | squares + (x - mean) * (x - mean)) / size))
} AS statistics
