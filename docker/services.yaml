# Start these through compose.yaml.
services:
  neo4j:
    image: neo4j:2026.08.1-community
    restart: unless-stopped
    user: neo4j
    # The image's own NEO4J_AUTH refuses a password with a slash, and prints it in the log.
    entrypoint: [tini, -g, --, bash, -c]
    command:
      - >-
        neo4j-admin dbms set-initial-password -- "$$FIRST_PASSWORD" &&
        exec env -u FIRST_PASSWORD /startup/docker-entrypoint.sh neo4j
    environment:
      FIRST_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false" # or it announces itself on the network
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      retries: 30

  latentry:
    build:
      context: .
      dockerfile: docker/Dockerfile
    profiles: [cli]
    depends_on:
      neo4j:
        condition: service_healthy
    user: ${LATENTRY_USER:-1000:1000}
    environment:
      LATENTRY_DB: bolt://neo4j:7687
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters}
    volumes:
      - type: bind
        source: ${LATENTRY_DATA:-.}
        target: /data
        bind:
          create_host_path: false

volumes:
  neo4j-data:
