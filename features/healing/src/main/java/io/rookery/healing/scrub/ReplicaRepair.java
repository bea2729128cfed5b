package io.rookery.healing.scrub;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.log.DamagedRange;
import io.rookery.log.repair.LogRepair;
import io.rookery.log.repair.SegmentDamage;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.replication.replica.ReplicaWatcher;
import io.rookery.runtime.Stages;
import io.rookery.settings.ReplicationSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The repair of one replica, through all its attempts. Its lane owns it, but any thread may ask how it stands. */
final class ReplicaRepair {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaRepair.class);
    private static final int MAX_TIMEOUT_DOUBLINGS = 6;
    private static final int QUIET_FAILURES = 5;

    static final String POSTPONED = "Another range of its segment cannot be read, and must first be mended or skipped.";

    /**
     * What the last attempt has left.
     *
     * @param known the damage that it dealt with
     * @param lost the offsets among that which it could not mend
     * @param postponed the offsets that wait for lost ones in their segment
     */
    record Outcome(
            RepairState state,
            String reason,
            List<DamagedRange> known,
            List<DamagedRange> lost,
            List<DamagedRange> postponed) {
        static final Outcome NONE = new Outcome(RepairState.MENDING, "", List.of(), List.of(), List.of());
    }

    private final BrokerContext context;
    private final Replica replica;
    private final LogRepair own;
    private final RepairCounts counts;
    private final Executor lane;

    /** By base offset. A segment is not read again for each attempt that finds no copy. */
    private final Map<Long, SegmentDamage> diagnoses = new HashMap<>();

    private int timeoutDoublings;
    private int failures;
    private volatile Outcome outcome = Outcome.NONE;

    ReplicaRepair(BrokerContext context, Replica replica, LogRepair own, RepairCounts counts, Executor lane) {
        this.context = context;
        this.replica = replica;
        this.own = own;
        this.counts = counts;
        this.lane = lane;
    }

    Replica replica() {
        return replica;
    }

    boolean isNeeded() {
        return !replica.isRemoved() && own.isNeeded();
    }

    Outcome outcome() {
        return outcome;
    }

    /** The offsets without a copy, and the damage that no attempt has dealt with yet. */
    List<DescribeDamageResponse.Range> describe() {
        Outcome last = outcome;
        List<DamagedRange> damage = own.damage();
        Predicate<DamagedRange> remains = left -> damage.stream().anyMatch(range -> range.contains(left.from()));
        return Stream.of(
                        last.lost().stream().filter(remains).map(lost -> describe(lost, last.state(), last.reason())),
                        last.postponed().stream()
                                .filter(remains)
                                .map(range -> describe(range, RepairState.WAITING, POSTPONED)),
                        damage.stream()
                                .filter(range -> !last.known().contains(range))
                                .map(range -> describe(range, RepairState.MENDING, "")))
                .flatMap(Function.identity())
                .toList();
    }

    /** Tries every segment once. The ranges are those that an operator has agreed to give up. The stage does not fail. */
    CompletionStage<Outcome> attempt(List<DamagedRange> approved) {
        return completedFuture(approved)
                .thenCompose(this::mendAll)
                .exceptionally(this::failed)
                .thenApply(next -> {
                    failures = next.equals(Outcome.NONE) ? 0 : failures + 1;
                    if (next.state() != RepairState.MENDING
                            && !next.lost().isEmpty()
                            && (next.state() != outcome.state() || !next.lost().equals(outcome.lost()))) {
                        LOG.warn("Cannot mend {} of {} yet. {}", next.lost(), replica.id(), next.reason());
                    }
                    outcome = next;
                    return next;
                });
    }

    private CompletionStage<Outcome> mendAll(List<DamagedRange> approved) {
        List<Long> segments = own.secure();
        // A read may have failed only for a while. So look again ever more seldom, and before anything is given up.
        boolean looksAgain = !approved.isEmpty() || (failures > QUIET_FAILURES && Integer.bitCount(failures) == 1);
        diagnoses.keySet().retainAll(looksAgain ? List.of() : segments);
        long timeoutMillis = (long) context.settings().get(ReplicationSettings.SOCKET_TIMEOUT_MS) << timeoutDoublings;
        var peers = new PeerReplicas(context, own.log(), lane, (int) Math.min(Integer.MAX_VALUE, timeoutMillis));
        var mender = new SegmentMender(peers, own, counts, lane);
        List<DamagedRange> lost = new ArrayList<>();
        List<DamagedRange> postponed = new ArrayList<>();
        List<DamagedRange> known = new ArrayList<>();
        return mender.inTurn(segments, baseOffset -> {
                    SegmentDamage damage = diagnose(baseOffset);
                    own.damage().stream()
                            .filter(range -> range.from() >= baseOffset
                                    && range.from() < damage.view().endOffset())
                            .forEach(known::add);
                    return mender.mend(damage, approved).thenAccept(left -> {
                        lost.addAll(left.lost());
                        postponed.addAll(left.postponed());
                        // Fetches that wait at the damage read again.
                        replica.announce(ReplicaWatcher.Change.ROLE);
                    });
                })
                .whenComplete((done, failure) -> {
                    peers.close();
                    timeoutDoublings =
                            Math.min(MAX_TIMEOUT_DOUBLINGS, timeoutDoublings + (peers.hasLostCleanedRead() ? 1 : 0));
                })
                .thenApply(done -> lost.isEmpty() ? Outcome.NONE : stuck(peers, known, lost, postponed));
    }

    private static Outcome stuck(
            PeerReplicas peers, List<DamagedRange> known, List<DamagedRange> lost, List<DamagedRange> postponed) {
        if (!peers.silences().isEmpty()) {
            return new Outcome(RepairState.WAITING, String.join(" ", peers.silences()), known, lost, postponed);
        }
        return new Outcome(
                RepairState.NO_GOOD_COPY,
                peers.brokers().isEmpty()
                        ? "There is no other replica."
                        : "No other replica has a copy that fits this log.",
                known,
                lost,
                postponed);
    }

    private SegmentDamage diagnose(long baseOffset) {
        SegmentDamage damage = diagnoses.get(baseOffset);
        if (damage == null || !own.isCurrent(damage)) {
            damage = own.diagnose(baseOffset);
            diagnoses.put(baseOffset, damage);
        }
        return damage;
    }

    /** Most failures pass at once, such as a compaction that has yet to let go of the log. */
    private Outcome failed(Throwable failure) {
        Throwable cause = Stages.cause(failure);
        if (!(cause instanceof ApiException)) {
            LOG.error("The repair of {} has failed, and will be tried again", replica.id(), cause);
        }
        return new Outcome(
                failures < QUIET_FAILURES ? RepairState.MENDING : RepairState.WAITING,
                String.valueOf(cause.getMessage()),
                own.damage(),
                own.damage(),
                List.of());
    }

    private DescribeDamageResponse.Range describe(DamagedRange range, RepairState state, String reason) {
        return new DescribeDamageResponse.Range(
                replica.id().topic(),
                replica.id().partition(),
                own.log().topicId(),
                range.from(),
                range.to(),
                state.label(),
                reason);
    }
}
