// One record for each content. The lock on loading rests on this too.
CREATE CONSTRAINT graphval_load IF NOT EXISTS FOR (load:GraphvalLoad) REQUIRE load.id IS UNIQUE
