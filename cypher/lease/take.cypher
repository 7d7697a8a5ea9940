// Become the owner of the lease nodes that this transaction has locked.
MATCH (lease:GraphvalLease)
WHERE elementId(lease) IN $ids
SET lease += $holder, lease.expires = datetime.realtime().epochMillis + $millis
RETURN count(lease) AS taken
