package io.rookery.broker;

import io.rookery.broker.control.InterBrokerConnections;
import io.rookery.controller.context.ControllerConfig;
import io.rookery.log.CleanerConfig;
import io.rookery.log.StorageConfig;
import io.rookery.network.ConnectionLimits;
import io.rookery.network.NetworkConfig;
import io.rookery.protocol.Endpoint;
import io.rookery.registry.curator.ZooKeeperConfig;
import io.rookery.registry.curator.ZooKeeperTls;
import io.rookery.replication.ReplicationConfig;
import io.rookery.replication.fetch.FetchLimits;
import io.rookery.replication.follower.FollowerConfig;
import io.rookery.runtime.OffHeapShares;
import io.rookery.runtime.ProcessLimits;
import io.rookery.security.login.ListenerSecurity;
import io.rookery.settings.AccessSettings;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ClusterSettings;
import io.rookery.settings.ConnectionSettings;
import io.rookery.settings.LimitSettings;
import io.rookery.settings.NetworkSettings;
import io.rookery.settings.ProducerSettings;
import io.rookery.settings.ReplicationSettings;
import io.rookery.settings.RetentionSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.StorageSettings;
import io.rookery.settings.ZooKeeperSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Turns a broker's settings into the configuration records of storage, replication and its other parts. */
record ComponentConfigs(BrokerSettings settings) {
    // Enough to keep a producer's pipeline full, while a few connections cannot take all the memory.
    private static final int MAX_REQUESTS_IN_FLIGHT = 256;
    private static final long MAX_BYTES_IN_FLIGHT = 16 << 20;

    NetworkConfig network(String threadPrefix) {
        return NetworkConfig.builder()
                .threadPrefix(threadPrefix)
                .loops(settings.get(NetworkSettings.EVENT_LOOPS))
                .maxRequestBytes(settings.get(NetworkSettings.REQUEST_MAX_BYTES))
                .sendBufferBytes(settings.get(NetworkSettings.SEND_BUFFER_BYTES))
                .receiveBufferBytes(settings.get(NetworkSettings.RECEIVE_BUFFER_BYTES))
                .backlog(settings.get(NetworkSettings.LISTEN_BACKLOG))
                .maxIdleMillis(settings.get(NetworkSettings.CONNECTIONS_MAX_IDLE_MS))
                .maxRequestsInFlight(MAX_REQUESTS_IN_FLIGHT)
                .maxBytesInFlight(MAX_BYTES_IN_FLIGHT)
                .stalls(NetworkConfig.Stalls.builder()
                        .maxReceivingBytes(settings.get(ConnectionSettings.MAX_RECEIVING_BYTES))
                        .maxBacklogBytes(settings.get(ConnectionSettings.MAX_BACKLOG_BYTES))
                        .maxMillis(settings.get(ConnectionSettings.MAX_REQUEST_STALL_MS))
                        .build())
                .build();
    }

    private Map<String, Integer> byListener(List<String> listeners, Setting<Integer> setting) {
        Map<String, Integer> limits = new HashMap<>();
        listeners.forEach(
                listener -> settings.forListener(listener, setting).ifPresent(limit -> limits.put(listener, limit)));
        return limits;
    }

    ConnectionLimits connections(ProcessLimits capacity) {
        int wanted = settings.get(ConnectionSettings.MAX_CONNECTIONS);
        int possible = capacity.connections(settings.get(StorageSettings.MAX_OPEN_FILES));
        List<String> listeners =
                settings.listeners().stream().map(Endpoint::listener).toList();

        Set<String> forBrokers = Set.copyOf(List.of(settings.interBrokerListener(), controlListener()));
        return ConnectionLimits.builder()
                .total(Math.min(wanted, possible))
                .totalCure(
                        wanted <= possible
                                ? "Close some, or raise max.connections"
                                : "Close some, or raise the process's file limit and its heap")
                .perAddress(settings.get(ConnectionSettings.MAX_PER_ADDRESS))
                .byAddress(settings.get(ConnectionSettings.MAX_BY_ADDRESS))
                .byListener(byListener(listeners, ConnectionSettings.MAX_CONNECTIONS))
                .rates(new ConnectionLimits.Rates(
                        settings.get(ConnectionSettings.MAX_RATE),
                        byListener(listeners, ConnectionSettings.MAX_RATE),
                        forBrokers.containsAll(listeners) ? Set.of() : forBrokers,
                        Math.max(1, settings.get(AccessSettings.QUOTA_WINDOWS) - 1)
                                * 1000L
                                * settings.get(AccessSettings.QUOTA_WINDOW_SECONDS)))
                .reserve(ConnectionLimits.Reserve.builder()
                        .slots(capacity.reservedConnections())
                        .listeners(forBrokers)
                        .brokersOnly(forBrokers.containsAll(listeners))
                        .build())
                .build();
    }

    ZooKeeperConfig zooKeeper() {
        return ZooKeeperConfig.builder()
                .connect(settings.zooKeeperConnect())
                .sessionTimeoutMillis(settings.get(ZooKeeperSettings.SESSION_TIMEOUT_MS))
                .connectionTimeoutMillis(settings.get(ZooKeeperSettings.CONNECTION_TIMEOUT_MS))
                .maxRequestsInFlight(settings.get(ZooKeeperSettings.MAX_IN_FLIGHT_REQUESTS))
                .socketClass(settings.get(ZooKeeperSettings.SOCKET))
                .tls(zooKeeperTls())
                .securesNodes(settings.get(ZooKeeperSettings.SET_ACL))
                .build();
    }

    private ZooKeeperTls zooKeeperTls() {
        return ZooKeeperTls.builder()
                .enabled(settings.get(ZooKeeperSettings.TLS))
                .keys(ZooKeeperTls.Store.builder()
                        .file(settings.get(ZooKeeperSettings.KEY_STORE))
                        .type(settings.get(ZooKeeperSettings.KEY_STORE_TYPE))
                        .password(settings.get(ZooKeeperSettings.KEY_STORE_PASSWORD))
                        .build())
                .trusted(ZooKeeperTls.Store.builder()
                        .file(settings.get(ZooKeeperSettings.TRUST_STORE))
                        .type(settings.get(ZooKeeperSettings.TRUST_STORE_TYPE))
                        .password(settings.get(ZooKeeperSettings.TRUST_STORE_PASSWORD))
                        .build())
                .protocols(settings.get(ZooKeeperSettings.ENABLED_PROTOCOLS)
                        .orElse(List.of(settings.get(ZooKeeperSettings.PROTOCOL))))
                .cipherSuites(settings.get(ZooKeeperSettings.CIPHER_SUITES).orElse(List.of()))
                .checks(ZooKeeperTls.Checks.builder()
                        .hostName(settings.get(ZooKeeperSettings.CHECK_HOST_NAMES))
                        .revocationLists(settings.get(ZooKeeperSettings.CHECK_REVOCATION_LISTS))
                        .ocsp(settings.get(ZooKeeperSettings.CHECK_OCSP))
                        .build())
                .build();
    }

    /** Recovery runs on the workers too. */
    int workerThreads() {
        return Math.max(
                settings.get(ClusterSettings.BACKGROUND_THREADS),
                settings.get(StorageSettings.RECOVERY_THREADS)
                        * settings.get(StorageSettings.LOG_DIRECTORIES).size());
    }

    long cleanerBytes(OffHeapShares shares) {
        return settings.ifSet(RetentionSettings.CLEANER_DEDUPE_BUFFER_BYTES)
                .orElse(Math.min(settings.get(RetentionSettings.CLEANER_DEDUPE_BUFFER_BYTES), shares.cleaner()));
    }

    StorageConfig storage() {
        return StorageConfig.DEFAULT
                .with(StorageConfig.Checkpoints.DEFAULT
                        .withHighWatermarkMillis(
                                settings.get(ReplicationSettings.HIGH_WATERMARK_CHECKPOINT_INTERVAL_MS))
                        .withRecoveryPointMillis(settings.get(StorageSettings.RECOVERY_POINT_CHECKPOINT_INTERVAL_MS))
                        .withStartOffsetMillis(settings.get(StorageSettings.START_OFFSET_CHECKPOINT_INTERVAL_MS)))
                .with(StorageConfig.ProducerExpiry.DEFAULT
                        .withAfterMillis(settings.get(ProducerSettings.ID_EXPIRATION_MS))
                        .withCheckMillis(settings.get(ProducerSettings.ID_EXPIRATION_CHECK_INTERVAL_MS))
                        .withMaxIds(settings.get(LimitSettings.MAX_PRODUCER_IDS)))
                .with(StorageConfig.RetentionChecks.DEFAULT
                        .withInitialDelayMillis(settings.get(RetentionSettings.INITIAL_TASK_DELAY_MS))
                        .withIntervalMillis(settings.get(RetentionSettings.CHECK_INTERVAL_MS)))
                .with(CleanerConfig.DEFAULT
                        .withEnabled(settings.get(RetentionSettings.CLEANER_ENABLED))
                        .withThreads(settings.get(RetentionSettings.CLEANER_THREADS))
                        .withBackoffMillis(settings.get(RetentionSettings.CLEANER_BACKOFF_MS))
                        .withDedupeBufferBytes(cleanerBytes(OffHeapShares.ofThisProcess()))
                        .withIoBufferBytes(settings.get(RetentionSettings.CLEANER_IO_BUFFER_BYTES))
                        .withLoadFactor(settings.get(RetentionSettings.CLEANER_LOAD_FACTOR))
                        .withMaxBytesPerSecond(settings.get(RetentionSettings.CLEANER_MAX_BYTES_PER_SECOND)))
                .withMaxOpenFiles(ProcessLimits.ofThisProcess().logFiles(settings.get(StorageSettings.MAX_OPEN_FILES)));
    }

    ReplicationConfig replication(int brokerId) {
        return ReplicationConfig.builder()
                .brokerId(brokerId)
                .maxLagMillis(settings.get(ReplicationSettings.LAG_TIME_MAX_MS))
                .flushBeforeAck(settings.get(ReplicationSettings.FLUSH_BEFORE_ACK))
                .fetches(FetchLimits.builder()
                        .maxResponseBytes(settings.get(NetworkSettings.FETCH_MAX_BYTES))
                        .maxSessions(settings.get(NetworkSettings.FETCH_SESSION_SLOTS))
                        .rackAware(settings.get(ReplicationSettings.REPLICA_SELECTOR)
                                .isPresent())
                        .build())
                .followers(FollowerConfig.builder()
                        .fetchersPerLeader(settings.get(ReplicationSettings.FETCHERS))
                        .maxWaitMillis(settings.get(ReplicationSettings.FETCH_WAIT_MAX_MS))
                        .minBytes(settings.get(ReplicationSettings.FETCH_MIN_BYTES))
                        .maxPartitionBytes(settings.get(ReplicationSettings.FETCH_MAX_BYTES))
                        .maxResponseBytes(settings.get(ReplicationSettings.FETCH_RESPONSE_MAX_BYTES))
                        .maxBackoffMillis(settings.get(ReplicationSettings.FETCH_BACKOFF_MS))
                        .build())
                .build();
    }

    InterBrokerConnections.Config interBroker(int brokerId, ListenerSecurity security) {
        return new InterBrokerConnections.Config(
                brokerId,
                controlListener(),
                security.clientSecurity(controlListener()),
                security.clientSecurity(settings.interBrokerListener()),
                settings.get(ClusterSettings.CONTROLLER_SOCKET_TIMEOUT_MS),
                settings.get(ReplicationSettings.SOCKET_TIMEOUT_MS));
    }

    ControllerConfig controller(int brokerId) {
        return ControllerConfig.builder()
                .brokerId(brokerId)
                .interBrokerListener(settings.interBrokerListener())
                .controlPlaneListener(settings.controlPlaneListener())
                .defaultPartitions(settings.get(ClusterSettings.DEFAULT_PARTITIONS))
                .defaultReplicationFactor(settings.ifSet(ClusterSettings.DEFAULT_REPLICATION_FACTOR)
                        .map(OptionalInt::of)
                        .orElse(OptionalInt.empty()))
                .maxPartitions(settings.get(LimitSettings.MAX_PARTITIONS))
                .electionBatchSize(settings.get(ClusterSettings.ELECTION_BATCH_SIZE))
                .uncleanLeaderElection(settings.get(ReplicationSettings.UNCLEAN_LEADER_ELECTION))
                .deleteTopicEnable(settings.get(ClusterSettings.DELETE_TOPICS))
                .leaderBalance(leaderBalance())
                .build();
    }

    private Optional<ControllerConfig.LeaderBalance> leaderBalance() {
        // Kafka allows any number of seconds, and people write the largest to mean never.
        long seconds = Math.min(settings.get(ClusterSettings.LEADER_IMBALANCE_CHECK_SECONDS), Integer.MAX_VALUE);
        return settings.get(ClusterSettings.AUTO_LEADER_REBALANCE)
                ? Optional.of(ControllerConfig.LeaderBalance.builder()
                        .checkIntervalMillis(TimeUnit.SECONDS.toMillis(seconds))
                        .toleratedPercentage(settings.get(ClusterSettings.LEADER_IMBALANCE_PERCENTAGE))
                        .build())
                : Optional.empty();
    }

    private String controlListener() {
        return settings.controlPlaneListener().orElse(settings.interBrokerListener());
    }
}
