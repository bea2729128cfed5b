package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.queues.state.AcknowledgeType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Every delivery that a worker has seen, and what the manual promises of them. A broker acts at some moment between a
 * request and its answer, so each check takes the bound that is kindest to the broker.
 */
final class QueueHistory {
    static final int LOCK_MILLIS = 1000;

    /** When a request was sent and answered. The term is there if the broker led in the same one at both times. */
    record Exchange(long sentMillis, long answeredMillis, Optional<?> term) {}

    /** One job in the hands of one worker. */
    static final class Delivery {
        final long offset;
        private final String member;
        private final int count;
        private final Exchange fetch;
        private long lockEndMillis;
        // A session's end frees its records, so a lock counts only up to a request that found the session alive.
        private long heldUntilMillis;
        private @Nullable AcknowledgeType confirmed;
        private @Nullable Exchange confirmation;
        private boolean mayBeAccepted;

        private Delivery(long offset, String member, int count, Exchange fetch) {
            this.offset = offset;
            this.member = member;
            this.count = count;
            this.fetch = fetch;
            lockEndMillis = fetch.sentMillis() + LOCK_MILLIS;
        }

        private boolean isFinal() {
            return confirmed == AcknowledgeType.ACCEPT || confirmed == AcknowledgeType.REJECT;
        }

        @Override
        public String toString() {
            return "delivery %d to %s at %d-%d ms".formatted(count, member, fetch.sentMillis(), fetch.answeredMillis());
        }
    }

    private final int deliveryLimit;
    private final List<Integer> backOffMillis;
    private final Map<Long, List<Delivery>> deliveries = new TreeMap<>();

    QueueHistory(int deliveryLimit, List<Integer> backOffMillis) {
        this.deliveryLimit = deliveryLimit;
        this.backOffMillis = backOffMillis;
    }

    Map<String, String> settings() {
        return Map.of(
                "share.record.lock.duration.ms", String.valueOf(LOCK_MILLIS),
                "share.delivery.count.limit", String.valueOf(deliveryLimit),
                "rookery.share.retry.backoff.ms",
                        backOffMillis.stream().map(String::valueOf).collect(Collectors.joining(",")));
    }

    Delivery noteDelivery(long offset, String member, int count, Exchange fetch) {
        var delivery = new Delivery(offset, member, count, fetch);
        if (count < 1 || count > deliveryLimit) {
            throw new Violation("Job %d has had %s, with a limit of %d", offset, delivery, deliveryLimit);
        }
        deliveries.computeIfAbsent(offset, first -> new ArrayList<>()).add(delivery);
        check(offset);
        return delivery;
    }

    /** From now on it may take effect, whether or not an answer comes. */
    void noteSent(Delivery delivery, AcknowledgeType type) {
        delivery.mayBeAccepted = type == AcknowledgeType.ACCEPT;
    }

    /** The broker had the worker's session still, and has answered the acknowledgement. */
    void noteAnswer(Delivery delivery, AcknowledgeType type, ErrorCode outcome, Exchange exchange) {
        if (exchange.term().equals(delivery.fetch.term())) {
            delivery.heldUntilMillis = Math.min(delivery.lockEndMillis, exchange.sentMillis());
        }
        if (outcome == ErrorCode.INVALID_RECORD_STATE) {
            delivery.mayBeAccepted = false;
        } else if (outcome == ErrorCode.NONE && type == AcknowledgeType.RENEW) {
            delivery.lockEndMillis = exchange.sentMillis() + LOCK_MILLIS;
        } else if (outcome == ErrorCode.NONE) {
            delivery.confirmed = type;
            delivery.confirmation = exchange;
        }
        check(delivery.offset);
    }

    void requireAllFinished(List<String> jobs, List<String> deadLetters) {
        for (int offset = 0; offset < jobs.size(); offset++) {
            List<Delivery> all = deliveries.getOrDefault((long) offset, List.of());
            boolean isDead = deadLetters.contains(jobs.get(offset));
            if (!isDead && all.stream().noneMatch(delivery -> delivery.mayBeAccepted)) {
                throw new Violation(
                        "Job %d is lost: it was not accepted, and has no dead letter. It had %s", offset, all);
            }
            for (Delivery delivery : all) {
                boolean isGivenUp = delivery.confirmed == AcknowledgeType.REJECT
                        || (delivery.confirmed == AcknowledgeType.RELEASE && delivery.count == deliveryLimit);
                if (isDead ? delivery.confirmed == AcknowledgeType.ACCEPT : isGivenUp) {
                    throw new Violation(
                            "Job %d has %s dead letter, after a confirmed %s of %s",
                            offset, isDead ? "a" : "no", delivery.confirmed, delivery);
                }
            }
        }
    }

    private void check(long offset) {
        List<Delivery> all = deliveries.get(offset);
        for (Delivery one : all) {
            all.stream().filter(other -> other != one).forEach(other -> {
                checkInOneTerm(one, other);
                checkAcrossTerms(one, other);
            });
        }
    }

    /** Locks are not stored, and neither is the delivery that a lock stands for. */
    private void checkInOneTerm(Delivery earlier, Delivery later) {
        if (earlier.fetch.term().isEmpty()
                || !earlier.fetch.term().equals(later.fetch.term())
                || later.count < earlier.count) {
            return;
        }
        if (later.count == earlier.count || later.fetch.answeredMillis() < earlier.heldUntilMillis) {
            throw new Violation("Job %d was held twice: %s came within the lock of %s", later.offset, later, earlier);
        }
        if (later.fetch.answeredMillis() < earlier.fetch.sentMillis() + backOffAfter(earlier)) {
            throw new Violation("Job %d came early: %s is within the back-off of %s", later.offset, later, earlier);
        }
    }

    /** What is confirmed is stored, and binds every fetch that is sent afterwards, to any broker. */
    private void checkAcrossTerms(Delivery answered, Delivery other) {
        if (answered.isFinal() && other.isFinal()) {
            throw new Violation("Job %d was finished twice, in %s and in %s", other.offset, answered, other);
        }
        if (answered.confirmation == null || other.fetch.sentMillis() <= answered.confirmation.answeredMillis()) {
            return;
        }
        if (answered.isFinal() || other.count <= answered.count) {
            throw new Violation(
                    "Job %d came back in %s, after a confirmed %s of %s",
                    other.offset, other, answered.confirmed, answered);
        }
        if (other.fetch.answeredMillis() < answered.confirmation.sentMillis() + backOffAfter(answered)) {
            throw new Violation(
                    "Job %d came early in %s, after the release of %s at %d ms",
                    other.offset, other, answered, answered.confirmation.sentMillis());
        }
    }

    private int backOffAfter(Delivery delivery) {
        return backOffMillis.get(Math.min(delivery.count, backOffMillis.size()) - 1);
    }
}
