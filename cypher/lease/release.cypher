// Give up the lease if it is still ours.
MATCH (lease:GraphvalLease {owner: $owner})
WITH lease ORDER BY elementId(lease)
SET lease.format = 1
WITH lease WHERE lease.owner = $owner
DELETE lease
