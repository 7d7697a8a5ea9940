// The stored predictions that most need a person: the flagged ones, likeliest first, or else the least confident.
MATCH (n:{{ label }})
{% if positive %}
WHERE n.{{ flagged }} = true
{% else %}
WHERE n.{{ predicted }} IS NOT NULL AND NOT coalesce(n.{{ accepted }}, false)
{% endif %}
{% if scope %}
  AND n.{{ scope }} = true
{% endif %}
WITH n, coalesce(n.{{ probability }}, n.{{ score }}, n.{{ confidence }}) AS score
ORDER BY score {% if positive %}DESC{% endif %} LIMIT $most
RETURN n.{{ key }} AS key, n.{{ predicted }} AS predicted, score
