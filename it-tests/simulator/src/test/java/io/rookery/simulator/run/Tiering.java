package io.rookery.simulator.run;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.runtime.Scheduler;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.store.MemoryBucket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * In one seed of five, the topics are tiered, to a store that fails, delays and loses replies. Their segments leave the
 * brokers within a second, so the readers and wiped replicas depend on it.
 */
final class Tiering {
    private static final int INTERVAL_MILLIS = 400;

    private final SimulatedCluster cluster;
    private final SeededChoices choices;
    private final boolean isOn;
    private final MemoryBucket bucket;
    private boolean hasFaults;

    Tiering(long seed, SimulatedCluster cluster, SeededChoices choices) {
        this.cluster = cluster;
        this.choices = choices;
        isOn = seed % 5 == 3;
        bucket = new MemoryBucket(cluster.simulation);
        if (isOn) {
            cluster.with(bucket)
                    .with("remote.log.manager.task.interval.ms", INTERVAL_MILLIS)
                    .with("rookery.log.remote.roll.ms", choices.pick(List.of(300, 2000)))
                    .with("log.local.retention.ms", choices.pick(List.of(0, 0, 1500)))
                    .with("rookery.progress.topic.num.partitions", 1);
        }
    }

    boolean isOn() {
        return isOn;
    }

    List<CreateTopicsRequest.Config> withOwnSettings(List<CreateTopicsRequest.Config> others) {
        return isOn
                ? Stream.concat(
                                others.stream(),
                                Stream.of(new CreateTopicsRequest.Config("remote.storage.enable", "true")))
                        .toList()
                : others;
    }

    void beginFaults() {
        hasFaults = isOn;
        changeFaults(cluster.simulation.newScheduler());
    }

    void endFaults() {
        hasFaults = false;
        bucket.heal();
    }

    /** The bytes of a partition's objects, as text. */
    String objectsOf(TopicPartition partition) {
        return bucket.objects().entrySet().stream()
                .filter(object -> object.getKey()
                        .matches(".*/%s\\+[^/]*/%d/segments/.*".formatted(partition.topic(), partition.partition())))
                .map(object -> new String(object.getValue(), StandardCharsets.ISO_8859_1))
                .collect(Collectors.joining());
    }

    /** Uploads must catch up, and no committed record may have been set aside. */
    Optional<String> complaint(List<Machine> machines) {
        if (!bucket.keysWith("/set-aside/").isEmpty()) {
            throw new Violation("Remote records were set aside: %s", bucket.keysWith("/set-aside/"));
        }
        return machines.stream()
                .filter(machine -> isOn && machine.metrics().isPresent())
                .flatMap(machine -> cluster.tiering(machine.id()).statuses().stream())
                .filter(status -> status.pendingBytes() > 0)
                .findFirst()
                .map(status -> "%s is not uploaded: %s".formatted(status.partition(), status.troubles()));
    }

    private void changeFaults(Scheduler scheduler) {
        if (!hasFaults) {
            return;
        }
        int failsOneIn = choices.pick(List.of(1, 4, 20, 20, 1000, 1000));
        int longestDelayMillis = choices.pick(List.of(0, 0, 30, 30, 3000));
        List<MemoryBucket.Outcome> failures =
                List.of(MemoryBucket.Outcome.FAILS, MemoryBucket.Outcome.LOSES_REPLY, MemoryBucket.Outcome.IS_REFUSED);
        bucket.decideBy(request -> choices.oneIn(failsOneIn) ? choices.pick(failures) : MemoryBucket.Outcome.WORKS);
        bucket.delayBy(request -> longestDelayMillis == 0 ? 0 : choices.upTo(longestDelayMillis));
        scheduler.after(choices.between(200, 2500), () -> changeFaults(scheduler));
    }
}
