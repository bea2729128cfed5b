package io.rookery.cli.trace;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.kafka.common.Node;

/** Sends the steps of a search, a story or an audit, each to the broker that the last one has named. */
final class TraceCalls {
    static final int ANY_BROKER = -1;
    private static final int MAX_REFUSALS = 40;
    private static final int MAX_SILENCES = 3;
    private static final long PAUSE_NANOS = 250_000_000;

    private final AdminConnection connection;
    private SortedMap<Integer, Node> brokers;

    TraceCalls(AdminConnection connection) {
        this.connection = connection;
        brokers = connection.brokers();
    }

    /** It outlasts a change of leader, as any broker names the new one. The action completes "Cannot ...". */
    <R extends Response> R step(int broker, Request<R> request, Function<R, ApiError> errorOf, String action) {
        var calls = new BrokerCalls(connection.cluster(), BrokerCalls.PATIENCE_MILLIS);
        int silences = 0;
        for (int attempt = 0; true; attempt++) {
            List<Node> all = List.copyOf(brokers.values());
            Node node =
                    attempt == 0 && brokers.containsKey(broker) ? brokers.get(broker) : all.get(attempt % all.size());
            R answer = calls.call(Map.of(node, request), 0).get(node);
            if (answer == null && ++silences == MAX_SILENCES) {
                throw new CommandException(
                        "Cannot %s: broker %d gave no answer. Kafka's brokers and older ones have no trace."
                                .formatted(action, node.id()));
            }
            if (answer != null) {
                ApiError error = errorOf.apply(answer);
                if (!error.isFailure()) {
                    return answer;
                }
                if (!error.code().isRetriable() || attempt >= MAX_REFUSALS) {
                    throw new CommandException("Cannot %s. %s"
                            .formatted(action, Objects.requireNonNullElse(error.message(), error.code())));
                }
            }
            LockSupport.parkNanos(PAUSE_NANOS);
            brokers = connection.brokers();
        }
    }
}
