package io.rookery.cli.heal;

import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.cli.scrub.DamageListing;
import io.rookery.protocol.message.DescribeHealingResponse;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Shows the state of healing: for a person only the parts that have something to say, and for a script all of them. */
record HealingView(DescribeHealingResponse status, DamageListing damage) {
    private static final int MOST_RECENT_SHOWN = 10;

    void show(Console console) {
        Table lost = lost();
        Table running = running();
        Table impaired = impaired();
        Table damaged = damage.table();
        Object data = Json.object(
                "paused",
                status.pause() != null,
                "pause_reason",
                Optional.ofNullable(status.pause()).filter(reason -> !reason.isEmpty()),
                "drained",
                status.drainedBrokers(),
                "lost",
                status.losses().stream()
                        .map(loss -> Json.object(
                                "broker",
                                loss.brokerId(),
                                "cause",
                                cause(loss),
                                "replicas",
                                loss.replicas(),
                                "lost_for_ms",
                                loss.lostForMs(),
                                "due_in_ms",
                                dueInMillis(loss)))
                        .toList(),
                "running",
                running,
                "held_back",
                status.holds().stream()
                        .map(hold -> Json.object(
                                "kind",
                                hold.owner(),
                                "reason",
                                hold.reason(),
                                "count",
                                hold.partitionCount(),
                                "partitions",
                                hold.partitions()))
                        .toList(),
                "impaired",
                impaired,
                "damaged",
                damaged,
                "handovers",
                handovers(status.handovers()),
                "recent",
                recent(status.recent()));
        List<Object> paragraphs = new ArrayList<>();
        paragraphs.add(summary(lost.size()
                        + running.size()
                        + impaired.size()
                        + damaged.size()
                        + status.holds().size()
                == 0));
        if (!status.drainedBrokers().isEmpty()) {
            paragraphs.add("Drained brokers: %s. 'rookery drain --undo' gives one back."
                    .formatted(Words.some(status.drainedBrokers())));
        }
        add(paragraphs, "Lost replicas:", lost);
        add(paragraphs, "Running, with their progress in 'rookery reassign status':", running);
        status.holds().forEach(hold -> paragraphs.add(sentence(hold)));
        add(paragraphs, damage.describe().strip(), damaged);
        add(paragraphs, "Impaired replicas:", impaired);
        add(paragraphs, "The latest leader hand-overs:", handovers(latest(status.handovers())));
        add(paragraphs, "The latest actions:", recent(latest(status.recent())));
        console.show(data, paragraphs.toArray());
    }

    private String summary(boolean isIdle) {
        String reason = status.pause();
        if (reason != null) {
            return "Rebuilding and balancing are paused%s. 'rookery heal resume' ends the pause."
                    .formatted(reason.isEmpty() ? "" : " (" + reason + ")");
        }
        return isIdle ? "Nothing needs healing." : "Healing is on.";
    }

    private Table lost() {
        var table = new Table("BROKER", "CAUSE", "REPLICAS", "LOST-FOR", "REBUILD");
        status.losses()
                .forEach(loss -> table.add(
                        loss.brokerId(),
                        cause(loss),
                        loss.replicas(),
                        Words.clock(loss.lostForMs() / 1000),
                        dueInMillis(loss)
                                .map(millis -> millis == 0 ? "due" : "in " + Words.clock(millis / 1000))
                                .orElse("never: rookery.heal.after.ms is -1")));
        return table;
    }

    private Optional<Long> dueInMillis(DescribeHealingResponse.Loss loss) {
        return status.rebuildAfterMs() < 0
                ? Optional.empty()
                : Optional.of(Math.max(0, status.rebuildAfterMs() - loss.lostForMs()));
    }

    private static String cause(DescribeHealingResponse.Loss loss) {
        return loss.isGone() ? "gone" : "failed-directory";
    }

    private Table running() {
        var table = new Table("KIND", "TOPIC", "PARTITION", "FROM", "TO", "THROTTLE", "REASON");
        status.running()
                .forEach(step -> table.add(
                        step.owner(),
                        step.topic(),
                        step.partition(),
                        step.origin(),
                        step.target(),
                        Optional.of(step.throttleBytesPerSecond())
                                .filter(rate -> rate > 0)
                                .map(ByteSize::new),
                        step.reason()));
        return table;
    }

    private static String sentence(DescribeHealingResponse.Hold hold) {
        String which = hold.partitions().isEmpty()
                ? ""
                : hold.partitionCount() == 1
                        ? " of " + hold.partitions().get(0)
                        : " of %d partitions, such as %s,"
                                .formatted(
                                        hold.partitionCount(), hold.partitions().get(0));
        return "The %s%s is held back: %s".formatted(hold.owner(), which, hold.reason());
    }

    private Table impaired() {
        var table = new Table("TOPIC", "PARTITION", "BROKER", "IMPAIRMENT", "REASON");
        status.impaired()
                .forEach(replica -> table.add(
                        replica.topic(),
                        replica.partition(),
                        replica.brokerId(),
                        replica.reason(),
                        replica.description()));
        return table;
    }

    private static Table handovers(List<DescribeHealingResponse.Handover> handovers) {
        var table = new Table("TIME", "TOPIC", "PARTITION", "FROM", "TO", "REASON");
        handovers.forEach(handover -> table.add(
                time(handover.timeMs()),
                handover.topic(),
                handover.partition(),
                handover.fromBroker(),
                handover.toBroker(),
                handover.description()));
        return table;
    }

    private static Table recent(List<DescribeHealingResponse.Step> steps) {
        var table = new Table("TIME", "KIND", "TOPIC", "PARTITION", "FROM", "TO", "ACTION", "REASON");
        steps.forEach(step -> table.add(
                time(step.timeMs()),
                step.owner(),
                step.topic(),
                step.partition(),
                step.origin(),
                step.target(),
                step.action(),
                step.reason()));
        return table;
    }

    private static <T> List<T> latest(List<T> all) {
        return all.subList(Math.max(0, all.size() - MOST_RECENT_SHOWN), all.size());
    }

    private static String time(long wallMillis) {
        return Instant.ofEpochMilli(wallMillis).truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static void add(List<Object> paragraphs, String heading, Table table) {
        if (table.size() > 0) {
            paragraphs.add(heading);
            paragraphs.add(table);
        }
    }
}
