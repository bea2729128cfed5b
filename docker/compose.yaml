# Three brokers on 127.0.0.1:9092-9094, and on broker-1:9092 to broker-3:9092 for other containers.
# Their consoles, metrics and health routes are on 127.0.0.1:8092-8094.
#   ./mvnw package -DskipTests && docker compose -f docker/compose.yaml up --build --wait
name: rookery

x-server: &server
  image: rookery:local
  pull_policy: never
  stop_grace_period: 1m
  healthcheck:
    test: [CMD, rookery-health]
    interval: 2s
    timeout: 5s
    retries: 5
    start_period: 2m

x-zookeeper: &zookeeper
  <<: *server
  entrypoint:
    - rookery
    - zookeeper
    - /etc/rookery/zookeeper.properties
    - --override=server.1=zookeeper-1:2888:3888
    - --override=server.2=zookeeper-2:2888:3888
    - --override=server.3=zookeeper-3:2888:3888
    - --override=quorumListenOnAllIPs=true

x-broker: &broker
  <<: *server
  depends_on:
    zookeeper-1: {condition: service_healthy}
    zookeeper-2: {condition: service_healthy}
    zookeeper-3: {condition: service_healthy}

x-settings: &settings
  KAFKA_ZOOKEEPER_CONNECT: zookeeper-1:2181,zookeeper-2:2181,zookeeper-3:2181
  KAFKA_LISTENERS: INTERNAL://:9092,HOST://:19092
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT
  KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
  # The replicas share this machine, so one power cut would take every unsynced copy.
  ROOKERY_FLUSH_BEFORE_ACK: always
  ROOKERY_HTTP_LISTENER: ":8092"
  # The host publishes it on loopback, where a web page must not reach it under a name of its own.
  ROOKERY_HTTP_ALLOWED_HOSTS: broker-1,broker-2,broker-3
  # Whoever reaches the console also reaches the Kafka listeners, which have no login either.
  ROOKERY_HTTP_CONSOLE: write

services:
  zookeeper-1:
    <<: *zookeeper
    # This builds the image that all six use.
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: [ROOKERY_JRE_IMAGE]
    command: ["--id=1"]
    volumes: ["zookeeper-1:/var/lib/rookery"]

  zookeeper-2:
    <<: *zookeeper
    command: ["--id=2"]
    volumes: ["zookeeper-2:/var/lib/rookery"]

  zookeeper-3:
    <<: *zookeeper
    command: ["--id=3"]
    volumes: ["zookeeper-3:/var/lib/rookery"]

  broker-1:
    <<: *broker
    environment:
      <<: *settings
      KAFKA_BROKER_ID: 1
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://broker-1:9092,HOST://127.0.0.1:9092
      ROOKERY_HTTP_ADVERTISED_URL: http://127.0.0.1:8092/
    ports: ["127.0.0.1:9092:19092", "127.0.0.1:8092:8092"]
    volumes: ["broker-1:/var/lib/rookery"]

  broker-2:
    <<: *broker
    environment:
      <<: *settings
      KAFKA_BROKER_ID: 2
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://broker-2:9092,HOST://127.0.0.1:9093
      ROOKERY_HTTP_ADVERTISED_URL: http://127.0.0.1:8093/
    ports: ["127.0.0.1:9093:19092", "127.0.0.1:8093:8092"]
    volumes: ["broker-2:/var/lib/rookery"]

  broker-3:
    <<: *broker
    environment:
      <<: *settings
      KAFKA_BROKER_ID: 3
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://broker-3:9092,HOST://127.0.0.1:9094
      ROOKERY_HTTP_ADVERTISED_URL: http://127.0.0.1:8094/
    ports: ["127.0.0.1:9094:19092", "127.0.0.1:8094:8092"]
    volumes: ["broker-3:/var/lib/rookery"]

volumes:
  zookeeper-1:
  zookeeper-2:
  zookeeper-3:
  broker-1:
  broker-2:
  broker-3:
