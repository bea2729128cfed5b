package io.rookery.console.prometheus;

import io.prometheus.metrics.model.snapshots.Labels;
import io.rookery.api.metrics.BrokerTraffic;
import io.rookery.api.metrics.Histogram;
import io.rookery.api.metrics.IsrChanges;
import io.rookery.api.metrics.RequestMetrics;
import io.rookery.api.metrics.TopicTraffic;
import io.rookery.api.metrics.TopicTraffic.Flow;
import io.rookery.console.metrics.BrokerMetrics;
import io.rookery.controller.ControllerCounts;
import io.rookery.log.cleaner.CleanerCounts;
import io.rookery.log.manager.DirectoryUsage;
import io.rookery.log.stray.StrayLog;
import io.rookery.protocol.message.Api;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Names and describes what a broker knows of itself. */
record BrokerFamilies(BrokerMetrics metrics, MetricFamilies out) {
    void addAll() {
        addTraffic(metrics.counters().traffic());
        addRequests(metrics.counters().requests());
        addReplication();
        addController();

        addZooKeeper();
        addDirectories(metrics.logs().usage(any -> true));
        addStrayLogs(metrics.logs().strays().all());
        addCleaner();
        metrics.features().forEach(feature -> feature.reportMetrics(out));
    }

    private void addTraffic(BrokerTraffic traffic) {
        addFlow("rookery_topic_received_bytes", "Bytes of the batches that producers have appended.", Flow.BYTES_IN);
        addFlow("rookery_topic_received_records", "Records that producers have appended.", Flow.RECORDS_IN);
        addFlow("rookery_topic_sent_bytes", "Bytes of the batches sent to consumers.", Flow.BYTES_OUT);
        addFlow(
                "rookery_topic_replicated_bytes",
                "Bytes of the batches sent to followers.",
                Flow.REPLICATION_BYTES_OUT);
        Map<Labels, Long> expired = flowSeries(Flow.EXPIRED_RECORDS);
        // Most topics have no expiry, and need no series for it.
        expired.values().removeIf(records -> records == 0);
        out.counters(
                "rookery_topic_expired_records",
                "Expired records that readers were moved past, once for each reader.",
                expired);
        Map<String, TopicTraffic> topics = new HashMap<>(traffic.topics());
        topics.put("", traffic.ofUnknownTopics());
        Map<Labels, Long> errors = new HashMap<>();
        topics.forEach((name, topic) -> topic.failures()
                .forEach((failure, count) -> errors.put(
                        Labels.of(
                                "topic",
                                name,
                                "api",
                                label(failure.api()),
                                "error",
                                failure.error().name()),
                        count)));
        out.counters("rookery_topic_errors", "Partitions of produce and fetch requests that met an error.", errors);
    }

    private void addFlow(String name, String help, Flow flow) {
        out.counters(name, help, flowSeries(flow));
    }

    private Map<Labels, Long> flowSeries(Flow flow) {
        Map<Labels, Long> series = new HashMap<>();
        metrics.counters()
                .traffic()
                .topics()
                .forEach((topic, traffic) -> series.put(Labels.of("topic", topic), traffic.total(flow)));
        return series;
    }

    private void addRequests(RequestMetrics requests) {
        Map<Labels, Long> counts = new HashMap<>();
        Map<Labels, Histogram> durations = new HashMap<>();
        for (Api api : Api.values()) {
            if (requests.count(api) > 0) {
                counts.put(Labels.of("api", label(api)), requests.count(api));
                durations.put(Labels.of("api", label(api)), requests.durations(api));
            }
        }
        out.counters("rookery_requests", "Requests received.", counts);
        out.histograms(
                "rookery_request_duration_seconds",
                "The time until the answer is ready, for one request in seven.",
                durations);
    }

    private void addReplication() {
        IsrChanges changes = metrics.counters().isrChanges();
        out.gauge(
                "rookery_replicas",
                "Replicas on this broker.",
                metrics.replicas().all().size());
        out.gauge("rookery_leaders", "Partitions that this broker leads.", metrics.leaders());
        out.gauge(
                "rookery_under_replicated_partitions",
                "Partitions led here with a replica out of sync.",
                metrics.underReplicatedPartitions());
        out.gauge(
                "rookery_under_min_isr_partitions",
                "Partitions led here that refuse writes with acks=all.",
                metrics.underMinIsrPartitions());
        out.counter("rookery_isr_shrinks", "Times that an ISR led here lost members.", changes.shrinks());
        out.counter("rookery_isr_expansions", "Times that an ISR led here gained members.", changes.expansions());
    }

    private void addController() {
        ControllerCounts counts = metrics.controller().counts();
        out.gauge("rookery_controller_active", "1 on the controller.", metrics.activeControllers());
        out.counter(
                "rookery_controller_faults",
                "Times that a fault made this broker resign as controller, or kept it from becoming one.",
                metrics.controller().status().faults());
        out.gauge(
                "rookery_controller_queued_events",
                "Events that the controller has not finished.",
                counts.queuedEvents());
        out.gauge(
                "rookery_offline_partitions",
                "Partitions without a leader; 0 except on the controller.",
                metrics.offlinePartitions());
        out.counter(
                "rookery_leader_elections",
                "Times that this broker, as controller, gave a partition another leader.",
                counts.elections());
        out.counter(
                "rookery_unclean_leader_elections",
                "Elections of a leader from outside the ISR.",
                counts.uncleanElections());
    }

    private void addZooKeeper() {
        out.gauge(
                "rookery_zookeeper_connected",
                "1 while the session has a connection.",
                metrics.registry().isConnected() ? 1 : 0);
        out.gauge(
                "rookery_zookeeper_rejected",
                "1 while ZooKeeper is empty, another cluster's, or behind what this broker has seen.",
                metrics.zooKeeperTrouble().get().isPresent() ? 1 : 0);
        out.gauge(
                "rookery_zookeeper_session_timeout_seconds",
                "The time-out that ZooKeeper granted.",
                metrics.registry().sessionTimeoutMillis() / 1000.0);
        out.counter(
                "rookery_zookeeper_session_expirations",
                "Sessions that have expired.",
                metrics.counters().expiredSessions());
    }

    private void addDirectories(List<DirectoryUsage> directories) {
        Map<String, Long> byTopic = new HashMap<>();
        Map<Labels, Integer> online = new HashMap<>();
        Map<Labels, Integer> full = new HashMap<>();
        Map<Labels, Long> capacity = new HashMap<>();
        Map<Labels, Long> usable = new HashMap<>();
        for (DirectoryUsage directory : directories) {
            Labels labels = Labels.of("directory", directory.path().toString());
            online.put(labels, directory.space().isPresent() ? 1 : 0);
            full.put(labels, directory.isFull() ? 1 : 0);
            directory.space().ifPresent(space -> {
                capacity.put(labels, space.totalBytes());
                usable.put(labels, space.usableBytes());
            });
            directory.logs().forEach(log -> byTopic.merge(log.partition().topic(), log.bytes(), Long::sum));
        }
        Map<Labels, Long> sizes = new HashMap<>();
        byTopic.forEach((topic, bytes) -> sizes.put(Labels.of("topic", topic), bytes));
        out.gauges("rookery_log_size_bytes", "The size of a topic's replicas on this broker.", sizes);
        out.gauges("rookery_log_directory_online", "0 once a log directory has failed.", online);
        out.gauges("rookery_log_directory_full", "1 while a log directory is running out of room.", full);
        out.gauges("rookery_log_directory_capacity_bytes", "The size of a log directory's file system.", capacity);
        out.gauges("rookery_log_directory_usable_bytes", "The room left on a log directory's file system.", usable);
    }

    private void addStrayLogs(List<StrayLog> strays) {
        out.gauge("rookery_stray_logs", "Logs that are set aside on this broker.", strays.size());
        out.gauge(
                "rookery_stray_log_bytes",
                "The size of the logs that are set aside.",
                strays.stream().mapToLong(StrayLog::bytes).sum());
    }

    private void addCleaner() {
        CleanerCounts counts = metrics.logs().cleanerCounts();
        out.counter("rookery_cleaner_passes", "Compactions of a log that have ended.", counts.passes());
        out.counter("rookery_cleaner_io_bytes", "Bytes that compaction has read and written.", counts.bytes());
        out.gauge(
                "rookery_cleaner_uncleanable_logs", "Logs that compaction has given up on.", counts.uncleanableLogs());
    }

    private static String label(Api api) {
        return api.name().toLowerCase(Locale.ROOT);
    }
}
