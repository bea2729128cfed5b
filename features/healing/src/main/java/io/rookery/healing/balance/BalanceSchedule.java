package io.rookery.healing.balance;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.registry.cluster.LiveBroker;
import java.util.List;

/** When to measure, and from when on to trust the measurements. Times are on the monotonic clock. */
final class BalanceSchedule {
    static final int INTERVALS_AVERAGED = 30;
    /** Time for the other new brokers to come, for a rolling restart to go on, and for leaders to return. */
    private static final int INTERVALS_BEFORE_ACTING = 10;
    /** While there is work, the next steps need not wait for a whole interval. */
    private static final int LOOKS_PER_INTERVAL_AT_WORK = 6;

    private List<Long> brokerEpochs = List.of();
    private long sameBrokersSinceMillis;
    private long lastLookMillis;
    private boolean hasLooked;
    private boolean isAtWork;

    void follow(ClusterFacts cluster, long nowMillis) {
        List<Long> epochs =
                cluster.brokers().values().stream().map(LiveBroker::epoch).toList();
        if (!epochs.equals(brokerEpochs)) {
            brokerEpochs = epochs;
            sameBrokersSinceMillis = nowMillis;
        }
    }

    /** Zero or less if a look is due. */
    long millisToNextLook(long nowMillis, long intervalMillis, boolean isCopying) {
        long pauseMillis = isAtWork && !isCopying ? intervalMillis / LOOKS_PER_INTERVAL_AT_WORK : intervalMillis;
        return hasLooked ? lastLookMillis + pauseMillis - nowMillis : 0;
    }

    /** Returns the time since the look before, or zero for the first. */
    long noteLook(long nowMillis) {
        long elapsedMillis = hasLooked ? nowMillis - lastLookMillis : 0;
        hasLooked = true;
        lastLookMillis = nowMillis;
        return elapsedMillis;
    }

    void setAtWork(boolean atWork) {
        isAtWork = atWork;
    }

    boolean mayAct(long nowMillis, long intervalMillis) {
        return nowMillis - sameBrokersSinceMillis >= INTERVALS_BEFORE_ACTING * intervalMillis;
    }
}
