package io.rookery.console.http;

import io.rookery.api.metadata.Node;
import io.rookery.console.survey.BrokerQueries;
import io.rookery.network.http.AllowedHosts;
import io.rookery.protocol.Address;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds where the other brokers serve their pages, from their settings. A page has to know that before its own broker
 * stops answering. Any thread may ask.
 */
final class ConsoleLinks {
    private static final long FRESH_MILLIS = 60_000;
    private static final byte BROKER_RESOURCE = 4;
    private static final int VERSION = 1;
    private static final Pattern HOST_AND_PORT = Pattern.compile("\\[?(.*?)]?:([1-9]\\d{0,4})");
    private static final Set<String> EVERY_INTERFACE = Set.of("", "0.0.0.0", "::");

    private record Known(Optional<String> link, long atMillis) {}

    private final BrokerQueries queries;
    private final int self;
    private final Clock clock;
    private final Map<Integer, Known> known = new ConcurrentHashMap<>();

    ConsoleLinks(BrokerQueries queries, int self, Clock clock) {
        this.queries = queries;
        this.self = self;
        this.clock = clock;
    }

    /** A link that starts with two slashes takes the scheme of the page that shows it. */
    CompletionStage<Map<Integer, String>> all() {
        Set<Integer> live = queries.metadata().snapshot().brokers().keySet();
        known.keySet().retainAll(live);
        return Stages.all(live.stream()
                        .filter(broker -> broker != self && isDue(broker))
                        .map(this::ask)
                        .toList())
                .thenApply(asked -> {
                    Map<Integer, String> links = new HashMap<>();
                    known.forEach((broker, entry) -> entry.link().ifPresent(link -> links.put(broker, link)));
                    return links;
                });
    }

    private boolean isDue(int broker) {
        Known entry = known.get(broker);
        return entry == null || clock.monotonicMillis() - entry.atMillis() >= FRESH_MILLIS;
    }

    private CompletionStage<Void> ask(int broker) {
        var resource = new DescribeConfigsRequest.Resource(
                BROKER_RESOURCE,
                String.valueOf(broker),
                List.of(HttpSettings.ADVERTISED_URL.name(), HttpSettings.LISTENER.name()));
        return queries.ask(broker, new DescribeConfigsRequest(List.of(resource), false, false), VERSION)
                .thenAccept(answer -> answer.ifPresent(settings -> known.put(
                        broker,
                        new Known(
                                valueIn(settings, HttpSettings.ADVERTISED_URL.name())
                                        .or(() -> valueIn(settings, HttpSettings.LISTENER.name())
                                                .flatMap(listener -> linkTo(broker, listener))),
                                clock.monotonicMillis()))));
    }

    private Optional<String> linkTo(int broker, String listener) {
        Matcher parts = HOST_AND_PORT.matcher(listener);
        Optional<String> theirs = hostOf(broker);
        if (!parts.matches() || theirs.isEmpty()) {
            return Optional.empty();
        }
        String host = EVERY_INTERFACE.contains(parts.group(1)) ? theirs.get() : parts.group(1);
        // Another machine's loopback is out of reach.
        if (new AllowedHosts(List.of()).test(host) && !theirs.equals(hostOf(self))) {
            return Optional.empty();
        }
        return Optional.of("//" + new Address(host, Integer.parseInt(parts.group(2))) + "/");
    }

    private Optional<String> hostOf(int broker) {
        return queries.metadata().snapshot().node(broker, queries.listener()).map(Node::host);
    }

    private static Optional<String> valueIn(DescribeConfigsResponse answer, String key) {
        return answer.results().stream()
                .flatMap(result -> result.configs().stream())
                .filter(config -> config.name().equals(key))
                .flatMap(config -> Stream.ofNullable(config.value()))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
