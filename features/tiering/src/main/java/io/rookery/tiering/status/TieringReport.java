package io.rookery.tiering.status;

import io.rookery.api.metrics.MetricSink;
import io.rookery.api.route.Route;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeTieringRequest;
import io.rookery.protocol.message.DescribeTieringResponse;
import io.rookery.tiering.partition.TieringStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The metrics and the description of a broker that has a store. Both are worked out only when somebody asks. */
public record TieringReport(CountingStore store, StoreCheck check, Supplier<List<TieringStatus>> statuses) {
    /** The report is empty on a broker without a store. */
    public static Route route(Supplier<Optional<TieringReport>> report, Executor workers) {
        return Route.of(Api.DESCRIBE_TIERING, DescribeTieringRequest.class)
                .allowedIf(
                        (access, request) -> access.allowsOnCluster(AclOperation.DESCRIBE),
                        request -> new DescribeTieringResponse(ErrorCode.CLUSTER_AUTHORIZATION_FAILED, null, List.of()))
                .notAudited()
                .handledBy((caller, request) -> CompletableFuture.supplyAsync(
                        () -> report.get()
                                .map(found -> found.describe(request.topic()))
                                .orElse(new DescribeTieringResponse(ErrorCode.NONE, null, List.of())),
                        workers));
    }

    public void report(MetricSink sink) {
        List<TieringStatus> all = statuses.get();
        List<TieringStatus> led = all.stream().filter(TieringStatus::isLeader).toList();
        store.report(sink);
        sink.gauge(
                "rookery_remote_troubles",
                "Tiered replicas whose last upload, read or deletion has failed, and 1 if the store has not worked since the start.",
                all.stream().filter(status -> !status.troubles().isEmpty()).count()
                        + check.trouble().stream().count());
        sink.labelledGauges(
                "rookery_remote_size_bytes",
                "Bytes in remote storage, of the partitions led here.",
                byTopic(led, status -> Math.max(0, remoteBytes(status)), Long::sum));
        sink.labelledGauges(
                "rookery_remote_upload_lag_bytes",
                "Bytes of closed segments that wait for their upload.",
                byTopic(led, TieringStatus::pendingBytes, Long::sum));
        sink.labelledGauges(
                "rookery_remote_upload_lag_seconds",
                "How long the oldest of them has waited at least.",
                byTopic(led, status -> status.lagMillis() / 1000, Math::max));
    }

    private DescribeTieringResponse describe(@Nullable String topic) {
        return new DescribeTieringResponse(
                ErrorCode.NONE,
                check.trouble().orElse(null),
                statuses.get().stream()
                        .filter(status -> topic == null
                                ? !status.troubles().isEmpty()
                                : status.partition().topic().equals(topic))
                        .map(status -> new DescribeTieringResponse.TieredPartition(
                                status.partition().topic(),
                                status.partition().partition(),
                                status.isLeader(),
                                status.localBytes(),
                                remoteBytes(status),
                                status.pendingBytes(),
                                List.copyOf(status.troubles().values())))
                        .toList());
    }

    private static long remoteBytes(TieringStatus status) {
        return status.head().map(head -> head.manifest().bytes()).orElse(-1L);
    }

    private static Map<Map<String, String>, Long> byTopic(
            List<TieringStatus> statuses, Function<TieringStatus, Long> figure, BinaryOperator<Long> merge) {
        return statuses.stream()
                .collect(Collectors.toMap(
                        status -> Map.of("topic", status.partition().topic()), figure, merge));
    }
}
