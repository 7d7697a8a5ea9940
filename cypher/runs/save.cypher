// Create or update the record of a run or an audit. Times arrive as ISO text and are stored as datetimes.
MERGE (record:{{ kind }} {id: $id})
SET record += $properties{% for name in times %}, record.{{ name }} = datetime($times.{{ name }}){% endfor +%}
{% if state %}
MERGE (state:GraphvalState {id: $id})
SET state += {node_label: record.node_label, target: record.target, format: record.format, data: $state}
{% endif %}
