# A server, and a client container for each core of the IBSet example.
#
#   docker compose -f deploy/compose.yaml build
#   docker compose -f deploy/compose.yaml run --rm core0    # exits with the verdict
#   docker compose -f deploy/compose.yaml down
#
# The network is closed to the outside. Set VNPU_TOKEN before you open it or publish a port.

x-container: &container
  image: vnpu
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true

x-token: &token
  VNPU_TOKEN: ${VNPU_TOKEN:-closed-network}

x-client: &client
  <<: *container
  command: [run, /usr/local/share/vnpu/examples/handoff.npu]
  healthcheck:
    disable: true

x-run: &run
  <<: *token
  VNPU_SERVER: server:50051
  VNPU_DEVICE: compose
  VNPU_RANKS: "2"

services:
  server:
    <<: *container
    build: ..
    environment: *token

  # Every rank gets the whole report, so this one's exit status is the run's.
  core0:
    <<: *client
    environment:
      <<: *run
      VNPU_RANK: "0"
    depends_on:
      server: {condition: service_healthy}
      core1: {condition: service_started}

  core1:
    <<: *client
    environment:
      <<: *run
      VNPU_RANK: "1"
    depends_on:
      server: {condition: service_healthy}

networks:
  default:
    internal: true
