package io.rookery.simulator.run;

import io.rookery.network.ClientSecurity;
import io.rookery.network.Transport;
import io.rookery.protocol.Address;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.Scheduler;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client process. Its callbacks are tasks of their own, so that what they throw ends the run. */
final class Client {
    private static final Logger LOG = LoggerFactory.getLogger(Client.class);
    private static final int TIMEOUT_MILLIS = 2000;

    private final RunContext stage;
    private final String name;
    private final Scheduler scheduler;
    private final Executor lane;
    private final Transport transport;
    private final Map<Integer, Connection> connections = new HashMap<>();
    private int lostRequests;
    private String lastTrouble = "none";

    Client(RunContext stage, String name) {
        this.stage = stage;
        this.name = name;
        scheduler = stage.simulation().newProcess(name);
        lane = scheduler.lane("client");
        transport = stage.cluster().network.transport(name, scheduler);
    }

    String name() {
        return name;
    }

    /** How many requests have gone unanswered. Each of them may still arrive, at any time. */
    int lostRequests() {
        return lostRequests;
    }

    int anyBroker() {
        return stage.choices().between(1, stage.machines().size());
    }

    void pause(int longestMillis, Runnable then) {
        scheduler.after(stage.choices().between(0, longestMillis), then);
    }

    void backOff(Runnable then) {
        pause(stage.choices().oneIn(3) ? 20 : 600, then);
    }

    /** Sends the request once. The answer is empty if the connection fails. */
    <R extends Response> void send(int broker, Request<R> request, int version, Consumer<Optional<R>> then) {
        Connection connection = connections.computeIfAbsent(broker, Connection::new);
        connection.whenOpen(() -> connection.channel.send(request, version).whenComplete((response, failure) -> {
            if (failure != null) {
                lostRequests++;
                lastTrouble = failure.getMessage();
                connection.close();
            }
            lane.execute(() -> then.accept(Optional.ofNullable(response)));
        }));
    }

    /** As when the process dies. */
    void disconnect() {
        List.copyOf(connections.values()).forEach(Connection::close);
    }

    /** Sends the request until it succeeds, or meets an error that a client would not retry. */
    <R extends Response> void insist(
            KnownBroker route,
            Supplier<Request<R>> request,
            int version,
            Function<R, ErrorCode> errorOf,
            Consumer<R> then) {
        route.find(broker -> {
            Request<R> attempt = request.get();
            send(broker, attempt, version, response -> {
                Optional<ErrorCode> error = response.map(errorOf);
                error.ifPresent(code -> note(attempt.api(), broker, code));
                if (error.filter(code -> !isPassing(code)).isPresent()) {
                    then.accept(response.orElseThrow());
                } else {
                    route.forget();
                    backOff(() -> insist(route, request, version, errorOf, then));
                }
            });
        });
    }

    void note(Api api, int broker, ErrorCode code) {
        LOG.debug("{} at broker {}: {}", api, broker, code);
        if (code == ErrorCode.UNKNOWN_SERVER_ERROR || code == ErrorCode.CORRUPT_MESSAGE) {
            throw new Violation("Broker %d answered %s of %s with %s", broker, api, name, code);
        }
        if (code != ErrorCode.NONE) {
            lastTrouble = code + " from broker " + broker;
        }
    }

    /** The answer of a request that nothing entitles a broker to refuse for good. */
    void require(ErrorCode code) {
        if (code != ErrorCode.NONE) {
            throw new Violation("%s was refused with %s", name, code);
        }
    }

    @Override
    public String toString() {
        return name + " (last trouble: " + lastTrouble + ")";
    }

    // A deposed leader lacks the producer's latest batches. If a sequence is refused for ever, the run never ends.
    private static boolean isPassing(ErrorCode code) {
        return code.isRetriable()
                || code == ErrorCode.CONCURRENT_TRANSACTIONS
                || code == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER;
    }

    /** As a real client's, it carries nothing until ApiVersions has been answered. */
    private final class Connection {
        private final int broker;
        private final RequestChannel channel;
        private final List<Runnable> waiting = new ArrayList<>();
        private boolean greeted;

        Connection(int broker) {
            this.broker = broker;
            channel = transport.connect(
                    new Address(SimulatedCluster.host(broker), SimulatedCluster.PORT),
                    ClientSecurity.NONE,
                    name,
                    TIMEOUT_MILLIS);
            channel.onBrokenWhileIdle(this::close);
            channel.send(ApiVersionsRequest.DEFAULT, 0).whenComplete((response, failure) -> {
                if (failure != null) {
                    close();
                }
                greeted = true;
                waiting.forEach(Runnable::run);
            });
        }

        void whenOpen(Runnable send) {
            if (greeted) {
                send.run();
            } else {
                waiting.add(send);
            }
        }

        void close() {
            connections.remove(broker, this);
            channel.close();
        }
    }
}
