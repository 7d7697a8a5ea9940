// Extend the lease if it is still ours. The first SET takes the lock; the owner is tested after it.
MATCH (lease:GraphvalLease {owner: $owner})
WITH lease ORDER BY elementId(lease)
SET lease.format = 1
WITH lease WHERE lease.owner = $owner
SET lease.expires = datetime.realtime().epochMillis + $millis
RETURN count(lease) AS held
