package io.rookery.simulator.run;

import io.rookery.protocol.TopicPartition;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the faults within the promise: any one broker may lose data at any moment, and another once that is made up for. */
final class Losses {
    private static final Logger LOG = LoggerFactory.getLogger(Losses.class);

    private final RunContext stage;
    private @Nullable Machine lastLoser;
    private boolean forbidden;

    Losses(RunContext stage) {
        this.stage = stage;
    }

    /** If the loss would be one too many, the victim is only killed. */
    void inflict(Machine victim, Runnable loss) {
        if (!forbidden && new RottingBytes(stage).areMended() && (lastLoser == victim || areMadeUpFor())) {
            LOG.info("Broker {} loses data", victim.id());
            lastLoser = victim;
            loss.run();
        } else {
            victim.kill();
        }
    }

    boolean areMadeUpFor() {
        return new RottingBytes(stage).areMended() && haveTwoCopies();
    }

    /** Bytes may rot on several brokers at once, each in another place. */
    boolean allowRot() {
        return !forbidden && haveTwoCopies();
    }

    private boolean haveTwoCopies() {
        return lastLoser == null || stage.partitions().stream().allMatch(this::hasTwoCopies);
    }

    /** Once ZooKeeper has lost data, its ISRs no longer tell how many copies there are. */
    void forbidMore() {
        forbidden = true;
    }

    // The stored ISR can still name the loser for what it had before.
    private boolean hasTwoCopies(TopicPartition partition) {
        Set<Integer> isr = stage.cluster().isr(partition);
        return stage.cluster().state(partition).isEmpty()
                || (isr.size() >= 2 && (!isr.contains(lastLoser.id()) || isComplete(lastLoser, partition)));
    }

    private boolean isComplete(Machine machine, TopicPartition partition) {
        return machine.replica(partition)
                .filter(replica -> replica.log().endOffset()
                        >= stage.histories().of(replica).endOffset())
                .isPresent();
    }
}
