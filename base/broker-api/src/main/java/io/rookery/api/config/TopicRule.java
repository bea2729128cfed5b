package io.rookery.api.config;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Caller;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * A feature's say in what clients do to topics. It is asked once the request's own rights are checked. A refusal is an
 * {@link ApiException}, thrown or in the stage, and concerns that topic or partition alone. No method may wait, and the
 * request is held until the stage completes, so a rule must bound that time itself.
 *
 * <p>No rule sees the topics that brokers create for themselves or automatically, or what a tool writes to ZooKeeper.
 */
public interface TopicRule {
    /** Whether {@link #checkSettings} is to see a topic that has these overrides, before a change or after it. */
    boolean concerns(Map<String, String> overrides);

    /** Whether {@link #checkSettings} is to see each change of this topic, whatever its overrides. */
    default boolean concernsTopic(String topic) {
        return false;
    }

    /**
     * Called on a worker: for a creation on the controller, which has found nothing else wrong with it, and for a change
     * on whichever broker was asked. It may do work that must precede the change, but the change may still not happen,
     * and if another comes between, the rule is asked again. So that work must be safe to repeat and to leave unused.
     *
     * @return edits to store along with the change, such as those of {@linkplain Setting#setByBroker the broker's own
     *     settings}, which otherwise stay as they are
     */
    CompletionStage<List<ConfigEdit>> checkSettings(TopicChange change);

    /** Called once a change that the rule has checked is stored. The answer waits for the stage, which must not fail. */
    default CompletionStage<?> afterChange(String topic, Map<String, String> overrides) {
        return completedFuture(null);
    }

    /** Called for every topic, on any broker that is asked. It only decides: the topic may still stay, or not exist. */
    default CompletionStage<?> checkDeleteTopic(Caller caller, String topic) {
        return completedFuture(null);
    }

    /**
     * Called for every partition, on any broker that is asked, which may not lead it. It only decides. The client gets
     * only the code of a refusal, since that response has no place for a message.
     *
     * @param offset the first to keep, or -1 for the high watermark of another broker
     */
    default CompletionStage<?> checkDeleteRecords(Caller caller, TopicPartition partition, long offset) {
        return completedFuture(null);
    }
}
