package io.rookery.queues.leader;

import io.rookery.api.trace.RangeEvent;
import io.rookery.api.trace.RangeObserver;
import io.rookery.queues.settings.ShareSettings;
import io.rookery.queues.state.DeliveryListener;
import io.rookery.queues.state.RecordRange;

/** Tells the trace what happens to a group's records in one partition. */
record ObservedDeliveries(LedPartition led, RangeObserver observer) implements DeliveryListener {
    @Override
    public void on(Event event, RecordRange range) {
        switch (event) {
            case ACQUIRED -> observe(RangeEvent.ACQUIRED, range, range.member());
            case ACCEPTED -> observe(RangeEvent.ACCEPTED, range, "");
            case RELEASED -> observe(RangeEvent.RELEASED, range, "");
            case REJECTED -> observe(RangeEvent.REJECTED, range, "");
            case LOCK_EXPIRED -> observe(RangeEvent.LOCK_EXPIRED, range, "");
            case ABANDONED -> observe(RangeEvent.ABANDONED, range, "");
            case EXHAUSTED -> observe(RangeEvent.EXHAUSTED, range, "");
            case DEAD_LETTERED -> observe(RangeEvent.DEAD_LETTERED, range, deadLetterTopic());
            case SKIPPED -> observe(RangeEvent.PASSED_OVER, range, "");
            case REMOVED_BY_RETENTION -> observe(RangeEvent.REMOVED_UNFINISHED, range, "");
            case REDRIVEN -> observe(RangeEvent.REDRIVEN, range, "");
            case RENEWED -> {}
        }
    }

    private String deadLetterTopic() {
        return led.host()
                .policy()
                .settings()
                .get(ShareSettings.DEAD_LETTER_TOPIC)
                .orElse("");
    }

    private void observe(RangeEvent event, RecordRange range, String detail) {
        observer.queued(
                event,
                led.host().groupId(),
                led.id().topicId(),
                led.id().index(),
                range.first(),
                range.last() + 1,
                range.deliveries(),
                detail);
    }
}
