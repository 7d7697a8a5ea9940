// Drop the constraint on a key that is no longer used.
DROP CONSTRAINT {{ name }} IF EXISTS
