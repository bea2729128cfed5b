package io.rookery.cli.scrub;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.healing.scrub.RepairState;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.protocol.message.DescribeDamageRequest;
import io.rookery.protocol.message.DescribeDamageResponse;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;

/** The damaged ranges that the running brokers know of. */
public record DamageListing(List<Item> items) {
    private static final int API_VERSIONS_VERSION = 3;

    /** A range of one broker's replica. */
    public record Item(Node broker, DescribeDamageResponse.Range range) {
        boolean isIn(RepairState state) {
            return range.state().equals(state.label());
        }

        String partition() {
            return range.topic() + "-" + range.partition();
        }
    }

    /** Brokers that do not tell, or do not let this user ask, are left out. */
    public static DamageListing of(Collection<Node> brokers, BrokerCalls calls) {
        return among(ask(able(greet(brokers, calls)), Optional.empty(), calls));
    }

    /** Fails unless all of these brokers tell. */
    static DamageListing ofAll(Collection<Node> able, Optional<String> topic, BrokerCalls calls) {
        Map<Node, DescribeDamageResponse> answers = ask(able, topic, calls);
        for (Node broker : able) {
            DescribeDamageResponse answer = answers.get(broker);
            if (answer == null || answer.errorCode() != ErrorCode.NONE) {
                throw new CommandException("Cannot list the damage on broker %d: %s"
                        .formatted(
                                broker.id(),
                                answer == null ? "it does not answer. Run the command again." : answer.errorMessage()));
            }
        }
        return among(answers);
    }

    static Map<Node, ApiVersionsResponse> greet(Collection<Node> brokers, BrokerCalls calls) {
        return calls.call(each(brokers, new ApiVersionsRequest("rookery", "0", null, -1, true)), API_VERSIONS_VERSION);
    }

    /** The others would hang up on a request about damage. */
    static List<Node> able(Map<Node, ApiVersionsResponse> greetings) {
        return greetings.keySet().stream()
                .filter(broker ->
                        requireNonNull(greetings.get(broker)).ownApiKeys().contains(Api.DESCRIBE_DAMAGE.key()))
                .toList();
    }

    public boolean isEmpty() {
        return items.isEmpty();
    }

    public Table table() {
        var table = new Table("TOPIC", "PARTITION", "BROKER", "FIRST-OFFSET", "LAST-OFFSET", "STATE", "REASON");
        items.forEach(item -> table.add(
                item.range().topic(),
                item.range().partition(),
                item.broker().id(),
                item.range().fromOffset(),
                item.range().toOffset() - 1,
                item.range().state(),
                Optional.of(item.range().reason()).filter(reason -> !reason.isEmpty())));
        return table;
    }

    /** Sentences, each after a space, that name the damage and the cure. */
    public String describe() {
        if (isEmpty()) {
            return "";
        }
        String damaged = " Damaged: "
                + Words.some(items.stream().map(Item::partition).distinct().toList()) + ".";
        return damaged
                + items.stream()
                        .filter(item -> item.isIn(RepairState.NO_GOOD_COPY))
                        .findFirst()
                        .map(item ->
                                " With no good copy, readers stop there until 'rookery scrub skip %s --partition %d' gives those records up."
                                        .formatted(
                                                item.range().topic(),
                                                item.range().partition()))
                        .orElse("");
    }

    boolean isMending() {
        return items.stream().anyMatch(item -> item.isIn(RepairState.MENDING));
    }

    static <T> Map<Node, T> each(Collection<Node> brokers, T request) {
        return brokers.stream().collect(Collectors.toMap(broker -> broker, broker -> request));
    }

    private static Map<Node, DescribeDamageResponse> ask(
            Collection<Node> able, Optional<String> topic, BrokerCalls calls) {
        return calls.call(each(able, new DescribeDamageRequest(topic.orElse(null))), 0);
    }

    private static DamageListing among(Map<Node, DescribeDamageResponse> answers) {
        return new DamageListing(answers.entrySet().stream()
                .flatMap(answer -> answer.getValue().ranges().stream().map(range -> new Item(answer.getKey(), range)))
                .sorted(Comparator.comparing((Item item) -> item.range().topic())
                        .thenComparingInt(item -> item.range().partition()))
                .toList());
    }
}
