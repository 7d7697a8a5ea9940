"""The newest Neo4j release that graphval is tested on. `make test-newest` starts it in place of 5.26."""

from pathlib import Path

from graphval.server.java import Release

# The list holds parquet-floor 2.3, as the 2.4 that Neo4j names could not be fetched. Only Parquet imports use it.
NEWEST = Release(
    jar_lists=(Path(__file__).with_name("newest_neo4j_jars.txt"),),
    main_class="org.neo4j.server.Neo4jCommunity",
    settings={
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",  # or it broadcasts on the local network
        "db.query.default_language": "CYPHER_25",  # as in a new installation
    },
)
