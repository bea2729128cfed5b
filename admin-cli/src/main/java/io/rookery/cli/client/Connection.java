package io.rookery.cli.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;

/** An admin client whose cluster has answered. */
public record Connection(Admin admin) implements AutoCloseable {
    /** Waits for an answer. The action completes the sentence "Cannot ...", should it fail. */
    public <T> T await(KafkaFuture<T> answer, String action) {
        try {
            return answer.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw ClientFailures.cannot(action, e);
        }
    }

    public TopicDescription describe(String topic) {
        Map<String, TopicDescription> found =
                await(admin.describeTopics(List.of(topic)).allTopicNames(), "use topic '" + topic + "'");
        return requireNonNull(found.get(topic));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
