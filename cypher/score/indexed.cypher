// The properties by which an index finds nodes with the label.
SHOW INDEXES YIELD entityType, type, labelsOrTypes, properties
WHERE entityType = 'NODE' AND type = 'RANGE' AND labelsOrTypes = [$label] AND size(properties) = 1
RETURN collect(properties[0]) AS names
