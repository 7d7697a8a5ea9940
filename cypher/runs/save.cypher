// Create or update the record of a run or an audit. Times arrive as ISO text and are stored as datetimes.
MERGE (record:{{ kind }} {id: $id})
SET record += $properties{% for name in times %}, record.{{ name }} = datetime($times.{{ name }}){% endfor +%}
