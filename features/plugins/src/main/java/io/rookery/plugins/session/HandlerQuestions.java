package io.rookery.plugins.session;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.ShareAcknowledgeRequest;
import io.rookery.protocol.message.ShareFetchRequest;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Foresees what a connection's handlers will ask on the loop. A fetch session or a subscription pattern holds topics
 * that a request does not name, so the questions are remembered, and never their answers. Any thread may call it.
 */
final class HandlerQuestions {
    private static final int KEPT_FOR_REQUESTS = 64;

    private static final class Asked {
        final Map<Question, Long> lastRequest = new LinkedHashMap<>();
        long requests;
    }

    private final Map<Api, Asked> byApi = new HashMap<>();

    synchronized void note(Api api, Question question) {
        Asked asked = byApi.computeIfAbsent(api, any -> new Asked());
        asked.lastRequest.put(question, asked.requests);
    }

    /** Call it once for each request. */
    Set<Question> foresee(Request<?> request, ClusterSnapshot cluster) {
        Set<Question> questions = recent(request.api());
        topicsRead(request, cluster)
                .forEach(topic -> questions.add(new Question(AclOperation.READ, ResourceType.TOPIC, topic)));
        // A member sends its pattern when it joins, and again on a new connection.
        if (request instanceof ConsumerGroupHeartbeatRequest heartbeat
                && !Objects.toString(heartbeat.subscribedTopicRegex(), "").isEmpty()) {
            cluster.topics()
                    .keySet()
                    .forEach(topic -> questions.add(new Question(AclOperation.DESCRIBE, ResourceType.TOPIC, topic)));
        }
        return questions;
    }

    private synchronized Set<Question> recent(Api api) {
        Asked asked = byApi.get(api);
        if (asked == null) {
            return new LinkedHashSet<>();
        }
        asked.requests++;
        asked.lastRequest.values().removeIf(last -> asked.requests - last > KEPT_FOR_REQUESTS);
        return new LinkedHashSet<>(asked.lastRequest.keySet());
    }

    private static Stream<String> topicsRead(Request<?> request, ClusterSnapshot cluster) {
        Function<Uuid, Stream<String>> named =
                id -> Stream.ofNullable(cluster.topicNames().get(id));
        if (request instanceof FetchRequest fetch
                && fetch.replicaId() < 0
                && fetch.replicaState().replicaId() < 0) {
            return fetch.topics().stream()
                    .flatMap(
                            topic -> topic.topic().isEmpty() ? named.apply(topic.topicId()) : Stream.of(topic.topic()));
        }
        if (request instanceof ShareFetchRequest fetch) {
            return fetch.topics().stream().map(ShareFetchRequest.Topic::topicId).flatMap(named);
        }
        return request instanceof ShareAcknowledgeRequest acknowledgement
                ? acknowledgement.topics().stream()
                        .map(ShareAcknowledgeRequest.Topic::topicId)
                        .flatMap(named)
                : Stream.empty();
    }
}
