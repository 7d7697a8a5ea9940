// Lock every lease node of the task until the transaction ends, and only then read who holds it.
MATCH (lease:GraphvalLease {node_label: $node_label, target: $target})
WITH lease ORDER BY elementId(lease)
SET lease.format = 1
RETURN elementId(lease) AS id, lease.owner AS owner, lease.host AS host, lease.pid AS pid, lease.born AS born,
       lease.pid_space AS pid_space, coalesce(lease.expires, 0) - datetime.realtime().epochMillis AS remaining
