package io.rookery.queues.state;

import java.util.List;

/**
 * What a group's settings say about handing records out.
 *
 * @param backOffMillis the wait before each further delivery, the last repeating; empty for none
 */
public record DeliveryRules(
        int lockMillis,
        int deliveryLimit,
        int maxLocks,
        List<Long> backOffMillis,
        boolean hasDeadLetters,
        boolean allowsRenewal) {
    long backOffAfter(int deliveries) {
        return backOffMillis.isEmpty() ? 0 : backOffMillis.get(Math.min(deliveries, backOffMillis.size()) - 1);
    }

    /** Whether records that have failed this often go out apart from others, since one of them may be what kills workers. */
    boolean isSuspect(int deliveries) {
        return deliveries >= firstSuspect();
    }

    /** How many of so many suspect records go out together: half as many each time, and one for the last delivery. */
    long lotSize(int deliveries, long records) {
        return deliveries >= deliveryLimit - 1 ? 1 : Math.max(1, records >> (deliveries - firstSuspect() + 1));
    }

    private int firstSuspect() {
        return Math.max(2, (deliveryLimit + 1) / 2);
    }
}
