package io.rookery.cli.client;

import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.DescribeTieringRequest;
import io.rookery.protocol.message.DescribeTieringResponse;
import io.rookery.protocol.message.DescribeTieringResponse.TieredPartition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Node;

/** What the brokers tell of remote storage. Those that cannot, or do not let this user ask, are left out. */
public record TieringListing(Map<Node, DescribeTieringResponse> answers) {
    private static final int API_VERSIONS_VERSION = 3;
    private static final int MOST_TOLD = 3;

    /** Of one topic's replicas, or else of all that are in trouble. */
    public static TieringListing of(Collection<Node> brokers, Optional<String> topic, BrokerCalls calls) {
        var greeting = new ApiVersionsRequest("rookery", "0", null, -1, true);
        Map<Node, DescribeTieringRequest> requests = new HashMap<>();
        // The others would hang up.
        calls.call(
                        brokers.stream().collect(Collectors.toMap(broker -> broker, broker -> greeting)),
                        API_VERSIONS_VERSION)
                .forEach((broker, answer) -> {
                    if (answer.ownApiKeys().contains(Api.DESCRIBE_TIERING.key())) {
                        requests.put(broker, new DescribeTieringRequest(topic.orElse(null)));
                    }
                });
        return new TieringListing(calls.call(requests, 0));
    }

    public boolean isEmpty() {
        return replicas().findAny().isEmpty();
    }

    /** By partition, as their leaders see them. */
    public Map<Integer, TieredPartition> leaders() {
        return replicas()
                .filter(TieredPartition::isLeader)
                .collect(Collectors.toMap(TieredPartition::partition, replica -> replica, (one, other) -> one));
    }

    public List<String> troubles() {
        List<String> troubles = new ArrayList<>();
        answers.forEach((broker, answer) -> Stream.concat(
                        Stream.ofNullable(answer.storeTrouble()),
                        answer.replicas().stream().flatMap(replica -> replica.troubles().stream()))
                .forEach(trouble -> troubles.add("Remote storage on broker %d: %s".formatted(broker.id(), trouble))));
        return troubles;
    }

    /** Sentences, each after a space, for the first few troubles. */
    public String describe() {
        List<String> all = troubles();
        return all.stream().limit(MOST_TOLD).map(trouble -> " " + trouble).collect(Collectors.joining())
                + (all.size() > MOST_TOLD ? " --json lists %d more.".formatted(all.size() - MOST_TOLD) : "");
    }

    private Stream<TieredPartition> replicas() {
        return answers.values().stream().flatMap(answer -> answer.replicas().stream());
    }
}
