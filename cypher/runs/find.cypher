// The newest records of runs or audits whose properties are among those in $where.
MATCH (record:{{ kind }})
WHERE all(name IN keys($where) WHERE record[name] IN $where[name])
WITH record ORDER BY record.started_at DESC, record.id DESC LIMIT $most
RETURN properties(record) AS record
