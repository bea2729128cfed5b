package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.protocol.message.AuditTopicRequest;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.runtime.Quoting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step of a topic's audit. Steps cover different partitions, so their counts add up. */
public final class TopicAuditView {
    /**
     * @param since a time, or if it is negative, so long before now by the broker's clock
     * @param remaining empty in the first step
     */
    record Asked(String topic, long since, long periodMillis, List<Integer> remaining, NextStep next) {}

    /** The time is the one that later steps must ask for. */
    record Step(long since, long nowMillis, @Nullable NextStep next, AuditTopicResponse counts) {}

    private TopicAuditView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view("audit", Asked.class, (visit, asked) -> {
            long now = visit.client().context().environment().clock().wallMillis();
            long since = asked.since() < 0 ? Math.max(0, now + asked.since()) : asked.since();
            var request = new AuditTopicRequest(
                    asked.topic(),
                    null,
                    since,
                    asked.periodMillis(),
                    asked.remaining().isEmpty() ? null : asked.remaining(),
                    asked.next().number());
            return visit.client()
                    .sendPreferring(asked.next().broker(), request, 0)
                    .thenApply(step -> {
                        ConsoleException.check(
                                "audit topic " + Quoting.quote(asked.topic()), step.errorCode(), step.errorMessage());
                        return new Step(since, now, NextStep.of(step.nextBroker(), step.cursor()), step);
                    });
        });
    }
}
