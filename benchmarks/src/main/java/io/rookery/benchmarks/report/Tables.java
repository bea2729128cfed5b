package io.rookery.benchmarks.report;

import static io.rookery.benchmarks.report.Row.less;
import static io.rookery.benchmarks.report.Row.more;

import io.rookery.benchmarks.cluster.Kind;
import java.util.List;

/** Which figures the manual shows, and under what words. */
final class Tables {
    private static final Column ROOKERY = Column.of(Kind.ROOKERY);
    private static final List<Column> ALL_KINDS =
            List.of(ROOKERY, Column.of(Kind.KAFKA_3_9), Column.of(Kind.KAFKA_4_4), Column.RATIO);

    private static final Row REQUESTS = more("requests_per_s", "Small requests a second");
    private static final Row COMPRESSED = more("compressed_per_s", "Compressed records a second");
    private static final Row BULK = more("bulk_mb_per_s", "Bulk, MB/s");

    static final List<Table> PAGE = List.of(
            table(
                    "speed",
                    "",
                    ALL_KINDS,
                    REQUESTS,
                    more("cold_requests_per_s", "Small requests a second, in a broker's first 30 s"),
                    less("requests_cpu_us", "CPU for each small request, µs"),
                    new Row("requests_compiler_percent", "The JIT compilers' part of that CPU, %", Row.Better.NEITHER),
                    less("latency_p50_ms", "Latency, median, ms"),
                    less("latency_p99_ms", "Latency, p99, ms"),
                    BULK,
                    less("bulk_cpu_s_per_gb", "CPU for each GB, s"),
                    less("loaded_memory_mb", "Memory after these loads, MB"),
                    COMPRESSED,
                    less("compressed_cpu_us", "CPU for each compressed record, µs"),
                    more("synced_per_s", "Synced requests a second"),
                    more("transactions_per_s", "Transactions a second"),
                    less("transaction_seen_p50_ms", "Until a consumer sees a transaction, median, ms")),
            table(
                    "start",
                    "",
                    ALL_KINDS,
                    less("start_s", "Three new brokers start together, s"),
                    less("started_memory_mb", "Memory after that start, MB")),
            table(
                    "failover",
                    "Longest wait of a write, s",
                    ALL_KINDS,
                    less("kill_broker_tuned_s", "SIGKILL to a broker"),
                    less("kill_controller_tuned_s", "SIGKILL to the controller"),
                    less("freeze_broker_tuned_s", "SIGSTOP to a broker"),
                    less("stop_broker_tuned_s", "SIGTERM to a broker")),
            table(
                    "failover-defaults",
                    "Longest wait of a write, s",
                    ALL_KINDS,
                    less("kill_broker_java_s", "SIGKILL, Java client"),
                    less("kill_broker_librdkafka_s", "SIGKILL, librdkafka"),
                    less("freeze_broker_java_s", "SIGSTOP, Java client"),
                    less("freeze_broker_librdkafka_s", "SIGSTOP, librdkafka")),
            table(
                    "failover-commits",
                    "Longest commit, s",
                    ALL_KINDS,
                    less("kill_broker_offsets_s", "Offsets"),
                    less("kill_broker_transactions_s", "A transaction")),
            table(
                    "partitions",
                    "5,000 partitions",
                    ALL_KINDS,
                    less("partitions_create_s", "Create them and write to each, s"),
                    less("partitions_idle_cpu_percent", "CPU while they are idle, % of a core"),
                    less("topic_create_ms", "Create one more topic, ms"),
                    less("partitions_write_after_kill_s", "Write to each after the controller is killed, s")),
            table(
                    "wide",
                    "50,000 partitions",
                    List.of(ROOKERY),
                    less("wide_create_s", "Create them, until all are served, s"),
                    less("wide_memory_mb", "Memory, MB"),
                    less("wide_check_s", "Check that all are served, with no failure, s"),
                    less("wide_served_after_kill_s", "All are served after the controller is killed, s"),
                    less("wide_in_sync_s", "From that broker's restart until every ISR is full, s"),
                    less("wide_stop_s", "That broker stops after SIGTERM, s")),
            table(
                    "queues",
                    "",
                    List.of(ROOKERY, Column.of(Kind.KAFKA_4_4), Column.RATIO),
                    more("jobs_per_s", "Jobs a second, in batches"),
                    less("jobs_cpu_us", "CPU for each of those, µs"),
                    more("single_jobs_per_s", "Jobs a second, one at a time"),
                    less("single_jobs_cpu_us", "CPU for each of those, µs"),
                    less("job_after_kill_s", "A worker has jobs again after the leader's SIGKILL, s"),
                    less("job_confirmed_after_kill_s", "Those jobs are confirmed, s")),
            table(
                    "routes",
                    "",
                    List.of(ROOKERY),
                    less("route_source_p50_ms", "From a send to a consumer of the source, median, ms"),
                    less("route_target_p50_ms", "From a send to a consumer of the target, median, ms"),
                    less("route_behind_p50_ms", "The same at 100,000 records a second, median, ms"),
                    less("route_behind_p99_ms", "The same, p99, ms"),
                    less("route_late_p50_ms", "Lateness at 10,000 due a second, median, ms"),
                    less("route_late_p99_ms", "The same, p99, ms"),
                    less(
                            "route_late_after_kill_s",
                            "Worst lateness when the leader of a million delayed records gets SIGKILL, s")),
            table(
                    "tiering",
                    "",
                    List.of(ROOKERY),
                    less("tier_uploads_end_after_s", "The uploads end after 14 s of writing 100 MB/s, s"),
                    less("tier_upload_requests_per_gb", "Requests for each GB uploaded"),
                    more("tier_read_local_mb_per_s", "One consumer reads 1 GB of local records, MB/s"),
                    more("tier_read_remote_mb_per_s", "The same, of remote records, MB/s"),
                    less("tier_read_requests_per_gb", "Requests for each GB read"),
                    less("tier_seek_ms", "From a seek to the first remote record, median of 15, ms"),
                    less("tier_in_sync_s", "An empty replica of the 1.4 GB is in sync, s")),
            table(
                    "overhead",
                    "Small requests a second",
                    List.of(ROOKERY),
                    more("overhead_default_per_s", "Default settings, with the trace on"),
                    more("overhead_twin_per_s", "A second cluster like that"),
                    more("overhead_no_trace_per_s", "With `rookery.trace.enable=false`"),
                    more("overhead_acls_per_s", "With 10,000 ACLs, half of them prefixed"),
                    more("overhead_scraped_per_s", "With each broker's metrics scraped every second")));

    static final List<Row> PLOT = List.of(
            REQUESTS,
            BULK,
            COMPRESSED,
            less("loaded_memory_mb", "Memory after load, MB"),
            less("start_s", "Start, s"),
            less("kill_broker_tuned_s", "Gap after kill -9 of a broker, s"));

    private Tables() {}

    static Table readme(Machine machine) {
        return table(
                "headline",
                "Three brokers on %d cores ([method and more](docs/performance.md))".formatted(machine.cores()),
                List.of(ROOKERY, Column.BETTER_KAFKA),
                REQUESTS,
                COMPRESSED,
                BULK,
                less("loaded_memory_mb", "A broker's memory under load, MB"),
                less("kill_broker_tuned_s", "Writers' wait after `kill -9` of a broker with few partitions, s"));
    }

    private static Table table(String name, String heading, List<Column> columns, Row... rows) {
        return new Table(name, heading, columns, List.of(rows));
    }
}
