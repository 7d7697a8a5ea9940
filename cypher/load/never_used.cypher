// Whether this database has never held anything. It keeps the name of every property that it has ever had.
CALL () { CALL db.propertyKeys() YIELD propertyKey RETURN collect(propertyKey) AS names }
RETURN names = [] AND NOT EXISTS { () } AS unused
