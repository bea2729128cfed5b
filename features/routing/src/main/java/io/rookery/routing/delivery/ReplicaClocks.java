package io.rookery.routing.delivery;

import io.rookery.runtime.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells the time up to which a partition's records may be delivered. Any of its replicas may have taken a record, so
 * that is the time of the slowest clock among them. A clock that is far behind the majority's is taken to be wrong, and
 * is waited for only so long. The lane makes all calls.
 */
public final class ReplicaClocks {
    static final long LONGEST_WAIT_MILLIS = 60_000;
    private static final long FIRST_ANSWER_MILLIS = 1000;

    private final int brokerId;
    private final Clock clock;
    // The least by which a broker's wall clock exceeds this one's monotonic clock. It is kept when that broker dies.
    private final Map<Integer, Long> leads = new HashMap<>();
    private final Map<Integer, Long> awaitedUntil = new HashMap<>();

    public ReplicaClocks(int brokerId, Clock clock) {
        this.brokerId = brokerId;
        this.clock = clock;
    }

    /** Takes an answer that has just arrived, to a question from that monotonic time. */
    public void onAnswer(int broker, long wallMillis, long askedAtMillis) {
        // The clock was read at some time between the two, so a slow answer proves little, and an earlier bound stays.
        long least = wallMillis - clock.monotonicMillis() - 1;
        long most = wallMillis - askedAtMillis;
        leads.merge(broker, least, (known, unused) -> known >= least && known <= most ? known : least);
    }

    public void onNoAnswer(int broker) {
        awaitedUntil.put(broker, Long.MIN_VALUE);
    }

    /** It is 0 for up to a second while a replica has never been heard. */
    long now(List<Integer> replicas) {
        long own = clock.wallMillis();
        long monotonic = clock.monotonicMillis();
        List<Long> times = new ArrayList<>(List.of(own));
        boolean isAnyAwaited = false;
        for (int replica : replicas) {
            Long lead = leads.get(replica);
            if (lead != null) {
                times.add(monotonic + lead);
            } else if (replica != brokerId) {
                isAnyAwaited |=
                        monotonic < awaitedUntil.computeIfAbsent(replica, id -> monotonic + FIRST_ANSWER_MILLIS);
            }
        }
        Collections.sort(times);
        long reachedByMajority = times.get((times.size() - 1) / 2);
        return isAnyAwaited ? 0 : Math.min(own, Math.max(times.get(0), reachedByMajority - LONGEST_WAIT_MILLIS));
    }
}
