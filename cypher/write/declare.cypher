// Register property names, so that a user who may not create them is refused before any long computation.
UNWIND $names AS name
CALL db.createProperty(name)
