package io.rookery.cli.cluster;

import io.rookery.cli.console.Words;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.DescribeLogDirsResponse.Coordination;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Node;

/**
 * Whether the brokers have ZooKeeper, and the cluster a working controller. Metadata cannot tell, as it stays as the
 * last controller left it, so each broker is asked.
 *
 * @param problems sentences, each of which makes the cluster unhealthy
 * @param faults why brokers have lately failed as the controller, which matters less once another has taken over
 * @param cutOff the brokers that cannot use ZooKeeper, and so cannot describe settings
 */
record CoordinationHealth(List<String> problems, List<String> faults, List<Integer> cutOff) {
    private static final String NO_CONTROLLER = "There is no controller, so no leader can be replaced.";

    /** The metadata's controller counts only if no broker tells more, as with Kafka or without the right to ask. */
    static CoordinationHealth of(Map<Node, DescribeLogDirsResponse> answers, boolean metadataHasController) {
        SortedMap<Integer, Coordination> told = new TreeMap<>();
        answers.forEach((broker, answer) -> {
            if (answer.coordination().isKnown()) {
                told.put(broker.id(), answer.coordination());
            }
        });
        List<String> problems = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        List<Integer> cutOff = new ArrayList<>();
        Map<String, List<Integer>> troubles = new TreeMap<>();
        told.forEach((id, state) -> {
            if (!state.isConnected()) {
                cutOff.add(id);
                String trouble = state.zooKeeperTrouble();
                troubles.computeIfAbsent(trouble == null ? "" : trouble, first -> new ArrayList<>())
                        .add(id);
            }
            if (state.controllerFault() != null) {
                faults.add(
                        "Broker %d has failed as the controller: %s".formatted(id, sentence(state.controllerFault())));
            }
        });
        troubles.forEach((reason, ids) -> problems.add(
                reason.isEmpty()
                        ? "Brokers with no connection to ZooKeeper: " + Words.some(ids) + "."
                        : "Brokers that refuse their ZooKeeper: " + Words.some(ids) + ". " + sentence(reason)));
        if (!told.isEmpty()) {
            Set<Integer> answered = answers.keySet().stream().map(Node::id).collect(Collectors.toSet());
            controllerProblem(told, answered).ifPresent(problems::add);
        } else if (!metadataHasController) {
            problems.add(NO_CONTROLLER);
        }
        return new CoordinationHealth(problems, faults, cutOff);
    }

    boolean isSound() {
        return problems.isEmpty();
    }

    /** Empty, or sentences that each follow a space. */
    String describe() {
        return Stream.concat(problems.stream(), faults.stream())
                .map(line -> " " + line)
                .collect(Collectors.joining());
    }

    private static Optional<String> controllerProblem(SortedMap<Integer, Coordination> told, Set<Integer> answered) {
        // What a broker without ZooKeeper says of the controller may be old.
        List<Coordination> current =
                told.values().stream().filter(Coordination::isConnected).toList();
        if (current.stream().anyMatch(Coordination::isWorkingController)) {
            return Optional.empty();
        }
        Optional<Integer> holder = current.stream()
                .map(Coordination::controllerId)
                .filter(id -> id >= 0)
                .findFirst();
        if (holder.isEmpty()) {
            // In a mixed cluster, one of Kafka's brokers may be the controller without these knowing it.
            return current.isEmpty() && answered.size() > told.size() ? Optional.empty() : Optional.of(NO_CONTROLLER);
        }
        int id = holder.get();
        if (!answered.contains(id)) {
            return Optional.of("The controller, broker %d, does not answer.".formatted(id));
        }
        return told.containsKey(id)
                ? Optional.of("Broker %d is the controller, but is not working.".formatted(id))
                : Optional.empty();
    }

    private static String sentence(String text) {
        return text.endsWith(".") ? text : text + ".";
    }
}
