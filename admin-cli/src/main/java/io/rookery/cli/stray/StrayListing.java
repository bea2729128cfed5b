package io.rookery.cli.stray;

import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.Node;

/**
 * The stray logs of the running brokers.
 *
 * @param gaps for each broker that has not listed its own, the reason
 */
public record StrayListing(List<Stray> strays, Map<Integer, String> gaps) {

    public static StrayListing take(Collection<Node> brokers, BrokerCalls calls) {
        return of(brokers, calls.describeLogDirs(brokers));
    }

    public static StrayListing of(Collection<Node> brokers, Map<Node, DescribeLogDirsResponse> answers) {
        List<Stray> strays = new ArrayList<>();
        Map<Integer, String> gaps = new TreeMap<>();
        for (Node broker : brokers) {
            DescribeLogDirsResponse answer = answers.get(broker);
            List<DescribeLogDirsResponse.StrayLog> logs = answer == null ? null : answer.strayLogs();
            if (logs != null) {
                logs.forEach(log -> strays.add(new Stray(broker, log)));
            } else if (answer == null) {
                gaps.put(broker.id(), "it does not answer");
            } else if (answer.results().isEmpty()) {
                gaps.put(broker.id(), "you are not allowed DESCRIBE on the cluster");
            } else {
                gaps.put(broker.id(), "it runs Kafka, or a Rookery that cannot");
            }
        }
        strays.sort(Comparator.<Stray, String>comparing(stray -> stray.log().topic())
                .thenComparingInt(stray -> stray.log().partition()));
        return new StrayListing(strays, gaps);
    }

    /** Fails if no broker has listed its stray logs, and otherwise warns of each that has not. */
    static StrayListing takeOrExplain(Collection<Node> brokers, BrokerCalls calls, Console console) {
        StrayListing listing = take(brokers, calls);
        List<String> complaints = listing.gaps.entrySet().stream()
                .map(gap -> "Broker %d has not listed its stray logs: %s.".formatted(gap.getKey(), gap.getValue()))
                .toList();
        if (!complaints.isEmpty() && complaints.size() == brokers.size()) {
            throw new CommandException(complaints.get(0));
        }
        complaints.forEach(console::note);
        return listing;
    }
}
