package io.rookery.cli.takeover;

import io.rookery.broker.takeover.TakeoverProgress;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rookery takeover status}. */
@Command(
        name = "status",
        header = "Show which broker runs what, and which is safe to stop next.",
        description =
                "A broker is safe to stop if no partition would be left below min.insync.replicas. None is named as the next while a replica is catching up.",
        footer = {"%nExample:", "  rookery takeover status /etc/kafka/server.properties"})
public final class TakeoverStatusCommand implements Runnable {
    @Mixin
    BrokerConfigFile broker;

    @Mixin
    Console console;

    @Override
    public void run() {
        TakeoverProgress progress = broker.progress(broker.settings());
        var table = new Table("ID", "RUNS", "VERSION", "CONTROLLER", "REPLICAS", "LEADERS", "SAFE-TO-STOP");
        progress.members()
                .forEach(member -> table.add(
                        member.id(),
                        member.software().name().toLowerCase(Locale.ROOT),
                        member.version(),
                        member.controller(),
                        member.replicas(),
                        member.leaders(),
                        member.isSafeToStop()));
        console.show(
                Json.object(
                        "brokers",
                        table,
                        "catching_up",
                        progress.catchingUp().size(),
                        "next",
                        progress.next(),
                        "can_finish",
                        progress.canFinish(),
                        "finished",
                        progress.finished()),
                table,
                advice(progress));
    }

    static String advice(TakeoverProgress progress) {
        List<Integer> kafka = progress.running(TakeoverProgress.Software.KAFKA);
        List<Integer> down = progress.running(TakeoverProgress.Software.DOWN);
        if (progress.finished()) {
            return kafka.isEmpty()
                    ? "The takeover is finished."
                    : "The takeover is finished, and Kafka cannot serve this cluster. Start Rookery in its place on: "
                            + Words.some(kafka) + ".";
        }
        if (!down.isEmpty()) {
            return "Brokers down: " + Words.some(down) + ". Start them before you stop another.";
        }
        if (!progress.catchingUp().isEmpty()) {
            return "Wait: replicas are catching up in " + Words.some(progress.catchingUp()) + ".";
        }
        if (progress.canFinish()) {
            return "Every broker runs Rookery. You can still go back, until 'rookery takeover finish'.";
        }
        return progress.next()
                .map(id -> "Next: stop Kafka on broker " + id + ", and start Rookery there.")
                .orElseGet(() -> impasse(progress));
    }

    private static String impasse(TakeoverProgress progress) {
        List<TopicPartition> needy = progress.members().stream()
                .filter(member -> member.software() == TakeoverProgress.Software.KAFKA)
                .flatMap(member -> member.neededBy().stream())
                .distinct()
                .toList();
        return needy.isEmpty()
                ? "No broker is registered. Start one."
                : "No Kafka broker is safe to stop, as these partitions have no replica to spare: " + Words.some(needy)
                        + ". Give them more, or accept that their writers wait during the swap.";
    }
}
