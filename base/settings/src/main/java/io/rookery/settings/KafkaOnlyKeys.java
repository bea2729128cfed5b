package io.rookery.settings;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The rest of Kafka 3.9's broker keys, with their types and defaults. Tools expect each to be described. */
final class KafkaOnlyKeys {
    static final Map<String, SettingKey<String>> BY_NAME = byName(Stream.of(
                    keys(DataType.BOOLEAN, """
                    alter.config.policy.kraft.compatibility.enable=false auto.include.jmx.reporter=true
                    eligible.leader.replicas.enable=false
                    zookeeper.metadata.migration.enable=false
                    """),
                    keys(DataType.CLASS, """
                    sasl.login.class ssl.engine.factory.class
                    """),
                    keys(DataType.INT, """
                    alter.log.dirs.replication.quota.window.num=11
                    alter.log.dirs.replication.quota.window.size.seconds=1 broker.heartbeat.interval.ms=2000
                    broker.session.timeout.ms=9000 controller.quorum.append.linger.ms=25
                    controller.quorum.election.backoff.max.ms=1000 controller.quorum.election.timeout.ms=1000
                    controller.quorum.fetch.timeout.ms=2000 controller.quorum.request.timeout.ms=2000
                    controller.quorum.retry.backoff.ms=20
                     delete.records.purgatory.purge.interval.requests=1
                    fetch.purgatory.purge.interval.requests=1000 group.coordinator.append.linger.ms=10
                    group.coordinator.threads=1
                    initial.broker.registration.timeout.ms=60000 kafka.metrics.polling.interval.secs=10
                     metadata.log.segment.bytes=1073741824
                    metadata.max.idle.interval.ms=500 metrics.num.samples=2 num.replica.alter.log.dirs.threads
                    password.encoder.iterations=4096 password.encoder.key.length=128
                    producer.purgatory.purge.interval.requests=1000 queued.max.requests=500
                    remote.log.manager.copier.thread.pool.size=-1 remote.log.manager.copy.quota.window.num=11
                    remote.log.manager.copy.quota.window.size.seconds=1
                    remote.log.manager.expiration.thread.pool.size=-1 remote.log.manager.fetch.quota.window.num=11
                    remote.log.manager.fetch.quota.window.size.seconds=1 remote.log.manager.thread.pool.size=10
                    remote.log.metadata.custom.metadata.max.bytes=128 remote.log.reader.max.pending.tasks=100
                    remote.log.reader.threads=10 replica.socket.receive.buffer.bytes=65536
                    replication.quota.window.num=11 replication.quota.window.size.seconds=1 request.timeout.ms=30000
                    """),
                    keys(DataType.LIST, """
                    controller.quorum.bootstrap.servers= controller.quorum.voters=
                    group.coordinator.rebalance.protocols=classic kafka.metrics.reporters= process.roles=
                    """),
                    keys(DataType.LONG, """
                    log.dir.failure.timeout.ms=30000
                    metadata.log.max.record.bytes.between.snapshots=20971520
                    metadata.log.max.snapshot.interval.ms=3600000 metadata.log.segment.ms=604800000
                    metadata.max.retention.bytes=104857600 metadata.max.retention.ms=604800000
                    metrics.sample.window.ms=30000 queued.max.request.bytes=-1
                    socket.connection.setup.timeout.max.ms=30000
                    socket.connection.setup.timeout.ms=10000
                    """),
                    keys(DataType.SHORT, """
                    group.share.max.groups=10 offsets.commit.required.acks=-1
                    """),
                    keys(DataType.STRING, """
                    controller.listener.names early.start.listeners metadata.log.dir metrics.recording.level=INFO
                    password.encoder.keyfactory.algorithm
                    remote.log.metadata.manager.class.name=org.apache.kafka.server.log.remote.metadata.storage.TopicBasedRemoteLogMetadataManager
                    remote.log.metadata.manager.class.path remote.log.metadata.manager.impl.prefix=rlmm.config.
                    remote.log.metadata.manager.listener.name remote.log.storage.manager.class.name
                    remote.log.storage.manager.class.path remote.log.storage.manager.impl.prefix=rsm.config.
                    sasl.mechanism.controller.protocol=GSSAPI
                    security.providers ssl.provider
                    """))
            .flatMap(keys -> keys));

    private KafkaOnlyKeys() {}

    private static Stream<SettingKey<String>> keys(DataType type, String namesAndDefaults) {
        return Stream.of(namesAndDefaults.strip().split("\\s+"))
                .map(entry -> entry.split("=", 2))
                .map(parts -> new SettingKey<>(
                        parts[0], ValueTypes.text().reportedAs(type), parts.length == 2 ? parts[1] : null));
    }

    private static Map<String, SettingKey<String>> byName(Stream<SettingKey<String>> keys) {
        Map<String, SettingKey<String>> byName = new TreeMap<>();
        keys.forEach(key -> byName.put(key.name(), key));
        return Collections.unmodifiableMap(byName);
    }
}
