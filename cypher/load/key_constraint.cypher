// Make the key unique, which also indexes it.
CREATE CONSTRAINT {{ name }} IF NOT EXISTS FOR (node:{{ label }}) REQUIRE node.{{ key }} IS UNIQUE
