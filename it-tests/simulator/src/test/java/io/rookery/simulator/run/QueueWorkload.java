package io.rookery.simulator.run;

import io.rookery.protocol.message.DescribeShareGroupOffsetsRequest;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.queues.settings.QueueDefaults;
import io.rookery.registry.ZnodePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A share group's workers, and an operator who watches its lag. It is done when its writer is and no job is left. */
final class QueueWorkload extends Workload {
    static final String GROUP = "workers";

    private static final byte GROUP_RESOURCE = 32;

    private final Workload writer;
    private final KnownBroker coordinator;
    private final QueueHistory history;
    private final List<QueueWorker> workers = new ArrayList<>();

    QueueWorkload(RunContext stage, Workload writer) {
        super(stage, "queue");
        this.writer = writer;
        coordinator = KnownBroker.toGroup(client, GROUP);
        history = new QueueHistory(
                stage.choices().between(2, 4),
                stage.choices().pick(List.of(List.of(0), List.of(200, 900), List.of(2500))));
    }

    @Override
    void start() {
        Map<String, String> settings = new TreeMap<>(QueueDefaults.ofGroup(RunContext.DEAD_LETTERS.topic()));
        settings.putAll(history.settings());
        var request = new IncrementalAlterConfigsRequest(
                List.of(new IncrementalAlterConfigsRequest.Resource(
                        GROUP_RESOURCE,
                        GROUP,
                        settings.entrySet().stream()
                                .map(setting -> new IncrementalAlterConfigsRequest.Config(
                                        setting.getKey(), (byte) 0, setting.getValue()))
                                .toList())),
                false);
        client.insist(
                coordinator,
                () -> request,
                1,
                response -> response.responses().get(0).errorCode(),
                response -> {
                    client.require(response.responses().get(0).errorCode());
                    for (int number = stage.choices().between(2, 3); number > 0; number--) {
                        workers.add(new QueueWorker(stage, "worker-" + number, history, writer::isDone));
                    }
                    workers.forEach(QueueWorker::join);
                    watch();
                });
    }

    /** An accident to ZooKeeper takes a change of the last second with it, which the manual names as a limit. */
    @Override
    boolean isReady() {
        return stage.brokers().stream()
                .allMatch(broker -> stage.cluster()
                        .metadataCopy(broker)
                        .filter(copy -> copy.nodes().containsKey(ZnodePaths.GROUP_CONFIGS + "/" + GROUP))
                        .isPresent());
    }

    @Override
    void verify() {
        history.requireAllFinished(
                stage.histories().of(RunContext.JOBS).valuesByOffset(),
                stage.histories().of(RunContext.DEAD_LETTERS).values());
    }

    private void watch() {
        var request =
                new DescribeShareGroupOffsetsRequest(List.of(new DescribeShareGroupOffsetsRequest.Group(GROUP, null)));
        client.insist(
                coordinator,
                () -> request,
                1,
                response -> response.groups().get(0).errorCode(),
                response -> {
                    client.require(response.groups().get(0).errorCode());
                    Optional<DescribeShareGroupOffsetsResponse.Partition> found =
                            response.groups().get(0).topics().stream()
                                    .flatMap(topic -> topic.partitions().stream())
                                    .findFirst();
                    found.ifPresent(partition -> client.require(partition.errorCode()));
                    if (writer.isDone() && found.filter(this::isDrained).isPresent()) {
                        workers.forEach(QueueWorker::stop);
                        nextRound(0, this::watch);
                    } else {
                        client.pause(writer.isDone() ? 500 : 3000, this::watch);
                    }
                });
    }

    private boolean isDrained(DescribeShareGroupOffsetsResponse.Partition partition) {
        return partition.lag() == 0
                && partition.startOffset()
                        == stage.histories().of(RunContext.JOBS).endOffset();
    }
}
