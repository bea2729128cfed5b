package io.rookery.routing.delivery;

import io.rookery.routing.cursor.DuePosition;
import io.rookery.runtime.Timer;
import java.util.Optional;
import java.util.concurrent.Executor;

/** Decides when a route takes timers, and how many. */
final class DueSchedule {
    // Beyond it, the broker's own tick wakes the route, which also notices a clock that has been set.
    private static final long LONGEST_ALARM_MILLIS = 2000;
    // A step costs a replicated write of its plan and one for each partition of the target, however few its records.
    private static final long STEP_SPACING_MILLIS = 20;

    private final DeliveryContext context;
    private final Executor executor;
    private final Runnable wake;
    private boolean isBehind;
    private boolean isQueued;
    private int portion;
    private long nextTakeMillis;
    private long alarmMillis = Long.MAX_VALUE;
    private Timer alarm = Timer.NONE;

    DueSchedule(DeliveryContext context, Executor executor, Runnable wake) {
        this.context = context;
        this.executor = executor;
        this.wake = wake;
    }

    /** How many timers the next step may take. If none, the route is woken when that changes. */
    int allowance(Optional<DuePosition> first, long nowMillis) {
        if (first.isEmpty()) {
            return 0;
        }
        // Timers that come due one by one share steps.
        long waitMillis = Math.max(first.get().dueMillis() - nowMillis, isBehind ? 0 : nextTakeMillis - monotonic());
        if (waitMillis > 0) {
            wakeAfter(waitMillis);
            return 0;
        }
        if (!isBehind) {
            return context.pace().onTimePortion();
        }
        if (portion == 0 && !isQueued) {
            isQueued = true;
            context.pace().await(granted -> {
                isQueued = false;
                portion = granted;
                executor.execute(wake);
            });
        }
        return portion;
    }

    void onSelected(int allowance, StepSelection step) {
        int unpaid = step.timers().size();
        if (allowance > 0) {
            unpaid -= isBehind ? portion : 0;
            portion = 0;
            isBehind = step.isBehind();
            nextTakeMillis = monotonic() + STEP_SPACING_MILLIS;
        }
        context.pace().charge(unpaid - step.addedTimers());
    }

    void wakeAfter(long delayMillis) {
        if (delayMillis <= LONGEST_ALARM_MILLIS && monotonic() + delayMillis < alarmMillis) {
            alarm.cancel();
            alarmMillis = monotonic() + delayMillis;
            alarm = context.after(delayMillis, executor, () -> {
                alarmMillis = Long.MAX_VALUE;
                wake.run();
            });
        }
    }

    private long monotonic() {
        return context.clock().monotonicMillis();
    }
}
